"""The mistakes that students are known to make, and the answer that each would give."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from fractions import Fraction
from math import comb, factorial
from typing import TypeAlias

from exactshap._base.game import Game
from exactshap._base.players import EMPTY
from exactshap._numbers.arithmetic import combine, difference, tidy, total
from exactshap._numbers.kinds import Number, to_sympy
from exactshap.rules._banzhaf import banzhaf
from exactshap.rules._semivalue import semivalue
from exactshap.rules._shapley import shapley
from exactshap.rules._weight import weight

MISTAKES = {
    "equal_weights": "giving all coalitions equal weights, whatever their size",
    "empty_coalition": "leaving the empty coalition out of the sum",
    "wrong_binomial": "using binom(D, s) for binom(D−1, s) in the weights",
    "no_s_factorial": "leaving s! out of the weights",
    "by_position": "giving credit to a position in the ordering, in place of a player",
    "equal_split": "an equal split of the total",
    "stand_alone": "taking stand-alone worths, as if nobody cooperated",
    "not_divided": "not dividing by D!, the number of orderings",
    "zero_base": "taking v(∅) to be 0",
}
"""Each name, and the words that finish "Your answer is what comes of ..."."""

Mistaken: TypeAlias = Mapping[str, tuple[Number, ...]]
"""For each mistake, the entries of the answer that it gives."""

MAX_PLAYERS = 100
_STEPS = 2e6  # for each of the five sums over coalitions


def mistaken_values(game: Game) -> Mistaken:
    """What each mistake makes of the Shapley value, in the players' order.

    >>> from exactshap import games
    >>> [str(value) for value in mistaken_values(games.glove(1, 2))["equal_weights"]]
    ['3/4', '1/4', '1/4']
    """
    D, base = len(game.players), game(EMPTY)

    def weighted(w: Callable[[int], Number]) -> tuple[Number, ...]:
        return tuple(semivalue(game, list(map(w, range(D))), limit=_STEPS).values())

    right = weighted(lambda s: weight(D, s))
    alone = tuple(game.contribution(d, EMPTY) for d in game.players)
    # The player in position s + 1 is equally likely to be anyone, and to join any s others.
    by_position = tuple(
        combine(
            (Fraction(1, D * comb(D - 1, s)), paid)
            for paid in weighted(lambda size, s=s: Fraction(size == s))  # type: ignore[misc]
        )
        for s in range(D)
    )
    values = {
        "equal_weights": weighted(lambda s: Fraction(1, 2 ** (D - 1))),
        "empty_coalition": weighted(lambda s: weight(D, s) if s else 0),
        "wrong_binomial": weighted(lambda s: Fraction(1, D * comb(D, s))),
        "no_s_factorial": weighted(lambda s: Fraction(factorial(D - s - 1), factorial(D))),
        "by_position": by_position,
        "equal_split": (tidy(total(right) / D),) * D,
        "stand_alone": alone,
        "not_divided": tuple(tidy(value * factorial(D)) for value in right),
    }
    if base != 0:
        values["zero_base"] = tuple(total([value, tidy(base / D)]) for value in right)
    return values


def mistaken_by_type(game: Game, counts: tuple[Number, ...]) -> Mistaken:
    """The mistakes that have a closed form when the numbers of players are symbols."""
    import sympy

    D, right = to_sympy(total(counts)), shapley(game)
    return {
        "equal_weights": tuple(banzhaf(game).values()),
        "equal_split": (tidy(right.total / D),) * len(counts),
        "not_divided": tuple(tidy(value * sympy.factorial(D)) for value in right.values()),
    }


def mistaken_weights(D: Number, s: Number) -> Mistaken:
    """What each mistake makes of w(D, s)."""
    import sympy

    others, orderings = to_sympy(difference(D, s)) - 1, sympy.factorial(D)
    weights = {
        "equal_weights": 1 / 2 ** (to_sympy(D) - 1),
        "wrong_binomial": 1 / (to_sympy(D) * sympy.binomial(D, s)),
        "no_s_factorial": sympy.factorial(others) / orderings,
        "not_divided": sympy.factorial(s) * sympy.factorial(others),
    }
    return {name: (tidy(value),) for name, value in weights.items()}
