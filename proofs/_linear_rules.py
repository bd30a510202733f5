"""The axioms as linear equations on the coefficients of a rule, ψ_d(v) = Σ a(d, S) · v(S).

An axiom speaks of all the games that meet a premise. These form a vector space, so a linear rule
obeys the axiom if it does so on a basis. δ_S is the game worth 1 on S and 0 elsewhere. A coalition
is a bit mask, players count from 0, and an equation is ({(d, S): factor}, right side).
"""

from fractions import Fraction
from itertools import combinations

from sympy import QQ
from sympy.polys.matrices import DomainMatrix

from proofs._steps import require


def efficiency(D):
    """On δ_S the payoffs add up to δ_S(𝒟) − δ_S(∅)."""
    for S in range(2**D):
        yield {(d, S): 1 for d in range(D)}, (S == 2**D - 1) - (S == 0)


def null_player(D):
    """The games in which d is null are spanned by δ_S + δ_{S∪d}, for the S without d."""
    for d in range(D):
        for S in range(2**D):
            if not S >> d & 1:
                yield {(d, S): 1, (d, S | 1 << d): 1}, 0


def symmetry(D):
    """Those with i and j symmetric by δ_S, δ_{S∪i∪j} and δ_{S∪i} + δ_{S∪j}, for S with neither."""
    for i, j in combinations(range(D), 2):
        for S in range(2**D):
            if not S >> i & 1 and not S >> j & 1:
                for game in [S], [S | 1 << i | 1 << j], [S | 1 << i, S | 1 << j]:
                    yield {(d, T): sign for T in game for d, sign in [(i, 1), (j, -1)]}, 0


TEXTBOOK = (null_player, symmetry, efficiency)


def eliminate(D, axioms):
    """How many coefficients the axioms leave free, and a(d, S) where the free ones are all 0."""
    unknowns = [(d, S) for S in range(2**D) for d in range(D)]
    column = {unknown: place for place, unknown in enumerate(unknowns)}
    last = len(unknowns)
    rows = [
        {column[unknown]: QQ(factor) for unknown, factor in left.items()}
        | ({last: QQ(right)} if right else {})
        for axiom in axioms
        for left, right in axiom(D)
    ]
    matrix = DomainMatrix(dict(enumerate(rows)), (len(rows), last + 1), QQ)
    reduced, pivots = matrix.rref(method="GJ")
    require(last not in pivots, f"D = {D}: no linear rule meets these axioms")
    entries = reduced.to_dod()
    solution = dict.fromkeys(unknowns, Fraction(0))
    for row, pivot in enumerate(pivots):
        value = entries[row].get(last, QQ(0))
        solution[unknowns[pivot]] = Fraction(int(value.numerator), int(value.denominator))
    return last - len(pivots), solution
