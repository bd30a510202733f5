"""One player's payoff as a sum over the numbers of other players present, and in closed form.

Types of known size are summed term by term. Of a type with K other players, x are present, and the
sum over x is closed by two identities, never by fitting values:

- a polynomial combines the x(x − 1)…(x − r + 1), whose mean is K(K − 1)…(K − r + 1) · t^r;
- where a contribution differs from a polynomial at only a few x, each of those adds one term.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count, product
from math import prod
from typing import NamedTuple

import sympy
from sympy.functions.combinatorial.numbers import stirling

from exactshap._numbers.kinds import Expr, to_sympy
from exactshap._numbers.terms import terms_of
from exactshap.rules._by_type.chances import Chances
from exactshap.rules._by_type.tails import polynomial_tail

MAX_EXCEPTIONS = 200
"""A contribution that becomes a polynomial only later than this is left as a sum."""

MAX_DEGREE = 50


class Case(NamedTuple):
    """So many of the other players of the known types are present and absent, in so many ways."""

    ways: int
    present: int
    absent: int
    contribution: Expr
    """An expression in the numbers present of the other types."""


class Unknown(NamedTuple):
    """A type of symbolic size: x of its K other players are present."""

    x: Expr
    K: Expr
    is_own: bool
    """Whether the player who is being paid is of this type."""


def as_sum(cases: Sequence[Case], unknowns: Sequence[Unknown], chances: Chances) -> Expr:
    """The definition, with the coalitions that hold equally many of each type taken together."""
    held = sympy.Add(*(each.x for each in unknowns))
    all_of_them = sympy.Add(*(each.K for each in unknowns))
    term = sympy.Mul(*(sympy.binomial(K, x) for x, K, _ in unknowns)) * sympy.Add(
        *(
            ways * chances.exactly(present + held, absent + all_of_them - held) * contribution
            for ways, present, absent, contribution in cases
        )
    )
    taken = {str(s) for each in (term, all_of_them) for s in each.free_symbols}
    names = (name for n in count() for letter in "ij" if (name := letter + "'" * n) not in taken)
    # An index counts the player too. So no sum runs from 0 to 0, where the `doit` of SymPy 1.14
    # can get floors and ceilings wrong.
    index = {x: sympy.Symbol(next(names), integer=True, nonnegative=True) for x, *_ in unknowns}
    return sympy.Sum(
        term.xreplace({x: index[x] - int(own) for x, _, own in unknowns}),
        *((index[x], int(own), K + int(own)) for x, K, own in unknowns),
    )


def in_closed_form(
    cases: Sequence[Case], unknowns: Sequence[Unknown], chances: Chances
) -> tuple[Expr, int] | None:
    """`payoff, least`: the sum in closed form, which is right wherever each K is at least that."""
    variables = [each.x for each in unknowns]
    means: list[Expr] = []
    exceptions = defaultdict(list)
    for case in cases:
        found = polynomial_tail(case.contribution, variables)
        if found is None or found[1] > MAX_EXCEPTIONS:
            return None
        tail, start = sympy.Poly(found[0], *variables), found[1]
        if tail.total_degree() > MAX_DEGREE:
            return None
        means.extend(_mean_of_polynomial(tail, case, unknowns, chances))
        for x in range(start):
            gap = (case.contribution - found[0]).xreplace({variables[0]: sympy.Integer(x)})
            for term, factor in terms_of(gap).items():
                exceptions[x].append((case, term, to_sympy(factor)))
    extra, least = _of_exceptions(exceptions, chances, unknowns[0].K)
    return sympy.Add(*means, extra), least


def _mean_of_polynomial(
    polynomial: Expr, case: Case, unknowns: Sequence[Unknown], chances: Chances
) -> Iterator[Expr]:
    """The terms of the mean, by x^n = Σ S(n, r) · x(x − 1)…(x − r + 1) with Stirling's S."""
    for powers, coefficient in polynomial.terms():
        for orders in product(*(range(n + 1) for n in powers)):
            factors = (
                stirling(n, r) * sympy.Mul(*(K - i for i in range(r)))
                for n, r, (_, K, _) in zip(powers, orders, unknowns, strict=True)
            )
            chance = chances.exactly(case.present + sum(orders), case.absent)
            yield case.ways * chance * coefficient * prod(factors)


def _of_exceptions(
    exceptions: dict[int, list[tuple[Case, Expr, Expr]]], chances: Chances, size: Expr
) -> tuple[Expr, int]:
    """What the exceptions add, and the least K from which on that is right.

    With K others there is no term for an x above K. The formula has them all the same, so it is
    right from the last exception on, and below that for as long as those terms add up to 0.
    """
    K = sympy.Dummy("K")
    sums: dict[Expr, Expr] = defaultdict(lambda: sympy.Poly(0, K))
    least = others = 0
    for x in sorted(range(max(exceptions, default=-1) + 1), reverse=True):
        if not least and any(each.eval(x) for each in sums.values()):
            least = x + 1
        for case, term, factor in exceptions.get(x, []):
            sums[term] += chances.of_count(case.present, case.absent, x, K) * (case.ways * factor)
            others = case.present + case.absent
    above = sympy.Add(*(term * each.as_expr() for term, each in sums.items()))
    return (above / chances.scale(others, K)).xreplace({K: size}), least
