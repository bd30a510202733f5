"""Typed games, with counts that are numbers or symbols."""

import collections
import functools
import math
import types
from fractions import Fraction

import pytest
import sympy
from sympy import Max, Min
from sympy.abc import c, k, n, p

from exactshap import ExactShapError, Game, games, rules, shapley


def written_out(sizes, worth, rule=shapley):
    """The payoff of each type's first player, in a game that knows nothing of types."""
    players = [(t, i) for t, size in enumerate(sizes, 1) for i in range(size)]
    types = range(1, len(sizes) + 1)
    phi = rule(Game(players, lambda S: worth(*(sum(d[0] == t for d in S) for t in types))))
    return {t: phi[t, 0] for t in types if sizes[t - 1]}


def at(phi, **values):
    """The formulas themselves at some values, by SymPy alone."""
    return {t: sympy.S(payoff).subs(values).doit() for t, payoff in phi.items()}


@pytest.mark.parametrize(
    "worth",
    [
        lambda a, b: 10 * a + b,
        lambda workers, owner: 10 * owner + workers,
        lambda counts: 10 * counts[0] + counts[1],
        lambda counts: 10 * counts["owner"] + counts["workers"],
        lambda *counts: 10 * counts[0] + counts[1],
    ],
)
def test_the_ways_to_take_the_counts(worth):
    phi = shapley(games.typed({"owner": 1, "workers": 2}, worth))
    assert phi == {"owner": 10, "workers_1": 1, "workers_2": 1}


def test_dividing_counts_is_exact():
    assert shapley(games.typed([2, 1], lambda a, b: (a + b) / 3))[3] == Fraction(1, 3)


def test_dividing_exactly_never_changes_the_branch():
    """1/10 is less than the float 0.1, which is what Python makes of 1 / 10."""
    assert games.typed([3], lambda n: n / 10 if n / 10 >= 0.1 else 0)({1}) == Fraction(0.1)


def test_a_third_stays_exact_beside_a_parameter():
    game = games.typed([1, k], lambda a, b: p if b else a / 3)
    assert game.subs(k=2)({1}) == Fraction(1, 3)
    assert at(shapley(game), k=1, p=1)[1] == Fraction(1, 6)


def test_the_security_council_and_a_large_firm():
    council = shapley(games.typed([5, 10], lambda vetoes, others: vetoes == 5 and others >= 4))
    assert (council[1], council[6]) == (Fraction(421, 2145), Fraction(4, 2145))
    firm = shapley(games.typed([1, 999], lambda owner, workers: 3 * workers * owner))
    assert (firm[1], firm[2], firm.method) == (Fraction(2997, 2), Fraction(3, 2), "types")


@pytest.mark.parametrize(
    ("counts", "worth", "cause"),
    [
        ([1, -1], min, "no number of players"),
        ([1, "1/2"], min, "no number of players"),
        ([1, sympy.pi], min, "no number of players"),
        (3, min, "sequence or a mapping"),
        ([1, 2], lambda a, b, c: 0, "each of the 2 types"),
        ([1, 2], 5, "must be a function"),
        ([1, k], lambda a, b: sympy.Symbol("k") == b, "plain variable"),
    ],
)
def test_bad_input(counts, worth, cause):
    with pytest.raises(ExactShapError, match=cause):
        games.typed(counts, worth)


@pytest.mark.parametrize(
    "worth",
    [
        lambda owner, workers: p * workers * owner,
        lambda owner, workers: p * workers if owner else 0,
        lambda owner, workers: 0 if owner == 0 else workers * p,
        lambda owner, workers: sympy.Symbol("p") * workers if owner else 0,
        lambda counts: counts["owner"] * counts["workers"] * p,
    ],
)
def test_one_owner_with_k_workers(worth):
    phi = shapley(games.typed({"owner": 1, "workers": k}, worth))
    assert phi == {"owner": k * p / 2, "workers": p / 2}
    assert (phi.method, phi.valid_for, phi.total) == ("closed form", k >= 1, k * p)
    assert phi.subs(k=3) == {"owner": 3 * p / 2, "workers": p / 2}
    assert phi.subs(k=10**9, p=2).total == 2 * 10**9
    assert phi.subs(k=0) == {"owner": 0}


@pytest.mark.parametrize(
    "game",
    [
        games.glove(1, k),
        games.glove(1, "k"),
        games.typed([1, k], Min),
        games.typed([1, k], lambda left, right: min(left, right)),
        games.typed([1, k], lambda left, right: sympy.Min(left, right)),
        games.typed([1, k], lambda left, right: 1 if left and right else 0),
    ],
)
def test_one_left_glove_with_k_right_ones(game):
    phi = shapley(game)
    assert list(phi.values()) == [k / (k + 1), 1 / (k * (k + 1))]
    assert (phi.valid_for, phi.total) == (k >= 1, 1)
    assert "k >= 1" in str(phi)
    assert shapley(game.subs(k=2)) == shapley(games.glove(1, 2))


def catching(a, b):
    try:
        return a * [0, 5, 1, 7, 2, 2, 9][b]
    except Exception:
        return 0


def dividing(a, b):
    try:
        return Fraction(a * (b - 4), b - 4)
    except ZeroDivisionError:
        return 0


class Doubled:
    def __init__(self, function):
        functools.update_wrapper(self, function)

    def __call__(self, a, b):
        return 2 * self.__wrapped__(a, b)


CLOSED = {
    "gloves": min,
    "cubic": lambda a, b: 4 + a * b**3 - Fraction(b, 3),
    "exactly three": lambda a, b: a * p if b == 3 else b,
    "at least four": lambda a, b: (a + b >= 4) * 5,
    "in a tuple": lambda a, b: a if b in (1, 4) else 0,
    "kinks": lambda a, b: Max(b - 2 * a, 1) * 2 if a else abs(b - 3),
    "binomial": lambda a, b: math.comb(b, a) * p,
    "== on SymPy": lambda a, b: a if Min(b, 4) == 4 else 0,
    "truth of SymPy": lambda a, b: a * bool(sympy.Abs(b - 4)),
    "piecewise": lambda a, b: sympy.Piecewise((a * p, sympy.Eq(b, 4)), (b, True)),
    "decorated": Doubled(lambda a, b: p * a * b),
}
SUMS = {
    "root": lambda a, b: a * sympy.sqrt(b),
    "pairs": lambda a, b: a * (b // 2),
    "in a set": lambda a, b: a if b in {1, 4} else 0,
    "remainders": lambda a, b: a * (b % 7 * 2 % 9),
    "ceiling": lambda a, b: a * math.ceil(b / 3),
    "rounding": lambda a, b: 0.1 * b * a,
    "a rounded tie": lambda a, b: a * (b / 3 >= Fraction(4, 3)),
    "caught": catching,
    "caught division": dividing,
    "asks for int": lambda a, b: a * b if isinstance(b, int) and b == 4 else 0,
    "method of SymPy": lambda a, b: a * sympy.Abs(b - 4).count(0),
    "SymPy at large": lambda a, b: a * (sympy.expand(b - 4) == 0),
}


@pytest.mark.parametrize("sizes", [[1, 4], pytest.param(range(6), marks=pytest.mark.slow)])
@pytest.mark.parametrize("name", [*CLOSED, *SUMS])
def test_a_formula_is_right_on_all_of_its_range(name, sizes):
    worth = (CLOSED | SUMS)[name]
    for rule in [shapley, rules.banzhaf] if name in [*CLOSED, "pairs"] else [shapley]:
        phi = rule(games.typed([2, k], worth))
        assert phi.method == ("closed form" if name in CLOSED else "sum")
        assert phi.valid_for.subs(k, 5)
        for size in sizes:
            expected = written_out([2, size], worth, rule)
            assert phi.subs(k=size) == expected
            if phi.valid_for.subs(k, size):
                found = at(phi, k=size)
                assert all(sympy.expand(found[t] - expected[t]) == 0 for t in found)


def test_the_range_leaves_out_where_the_formula_is_wrong():
    phi = shapley(games.typed([1, k], lambda owner, workers: owner * (workers >= 40)))
    assert phi.valid_for == (k >= 40)
    assert sympy.cancel(phi[1] - (k - 39) / (k + 1)) == 0
    assert phi.subs(k=10) == {1: 0, 2: 0}


def is_everyone(workers):
    return workers == k


FIRM = types.SimpleNamespace(size=k)


@pytest.mark.parametrize(
    "worth",
    [
        lambda owner, workers: owner * (workers == k),
        lambda owner, workers: owner * (k == workers),
        lambda owner, workers: owner * (k - workers == 0),
        lambda owner, workers: owner * is_everyone(workers),
        lambda owner, workers: owner * (FIRM.size == workers),
        lambda owner, workers, size=k: owner * (len(range(workers)) == size),
    ],
)
def test_a_worth_that_compares_with_the_symbolic_count(worth):
    """Everybody is needed, so all four share equally."""
    game = games.typed([1, k], worth)
    phi, quarter = shapley(game), Fraction(1, 4)
    assert at(phi, k=3) == phi.subs(k=3) == phi.subs(k=n + 1).subs(n=2) == {1: quarter, 2: quarter}
    assert set(shapley(game.subs(k=3)).values()) == {quarter}


@pytest.mark.parametrize("prize", [1, p])
def test_a_majority_of_the_symbolic_count(prize):
    game = games.typed([1, k], lambda chair, others: chair * (others > k / 2) * prize)
    expected = written_out([1, 4], lambda chair, others: chair * (others > 2) * prize)
    assert at(shapley(game), k=4) == shapley(game).subs(k=4) == expected


class Firm:
    size = k

    def __call__(self, owner, workers):
        return owner * (workers == k)

    def worth(self, owner, workers):
        return owner * (workers == self.size)


SIZES = collections.namedtuple("Sizes", "workers")(k)
FULL = {k}


@pytest.mark.parametrize(
    "worth",
    [
        Firm(),
        Firm().worth,
        lambda owner, workers: owner * (workers == Firm.size),
        lambda owner, workers: owner * (workers == SIZES.workers),
        lambda owner, workers: owner * (workers in FULL),
        lambda owner, workers: owner * (workers == sympy.abc.k),
        lambda owner, workers: owner * (workers == sympy.sympify("k-1") + 1),
    ],
)
def test_a_count_that_could_not_be_put_in_is_refused(worth):
    """Left as a symbol, k would equal no number, and every payoff would be 0."""
    with pytest.raises(ExactShapError, match="plain variable"):
        games.typed([1, k], worth)


def test_a_comparison_with_a_parameter_survives_substitution_in_steps():
    phi = shapley(games.typed([1, k], lambda a, b: a * (b == c)))
    assert phi.subs(k=3).subs(c=2) == written_out([1, 3], lambda a, b: a * (b == 2))


def test_several_symbolic_counts():
    def worth(a, b):
        return a * b**2

    phi = shapley(games.typed([n - 1, k], worth))
    assert at(phi, n=4, k=2) == written_out([3, 2], worth)
    assert sympy.expand(phi.total - (n - 1) * k**2) == 0
    gloves = shapley(games.glove(n, k))
    assert gloves["left"].has(sympy.Sum)
    assert list(at(gloves, n=3, k=2).values()) == list(written_out([3, 2], min).values())
    assert gloves.total.subs({n: 3, k: 2}).doit() == 2
    assert gloves.subs(n=1)["left"] == k / (k + 1)


def test_what_needs_a_list_of_players_says_so():
    game = games.glove(1, k)
    for use in (lambda: game.players, lambda: game({1}), lambda: rules.nucleolus(game), game.dual):
        with pytest.raises(ExactShapError, match=r"subs\(k=3\)"):
            use()
    with pytest.raises(ExactShapError, match="no number of players"):
        shapley(game).subs(k="5/2")
    with pytest.raises(ExactShapError, match="steps"):
        shapley(games.glove(10**4, k))
