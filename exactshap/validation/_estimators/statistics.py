"""The two tests. Each takes independent runs, and a chance of a false alarm that it may spend."""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

FALLS = Fraction(3, 4)
"""How often, at least, a run with eight times the budget should beat one without.

An error that goes as 1/√budget, and is one normal number, does so with the chance
(2/π) arctan √8 = 0.78. An error that is spread over several players does so more often.
"""


class Mean(NamedTuple):
    """A mean error, and how large chance alone could make it."""

    value: float
    margin: float

    @property
    def is_biased(self) -> bool:
        return abs(self.value) > self.margin


def mean_error(errors: Sequence[float], level: float, rounding: float, least: float = 0) -> Mean:
    """Errors that are symmetric about 0 have |Σe| > t √Σe² with a chance of at most 2 exp(−t²/2).

    That is Hoeffding's inequality for their signs, given their sizes, so it holds however heavy
    the tails (Efron, 1969). No test of a mean holds for every skewed distribution. But at our
    levels the bound is ten times the normal tail, which leaves room for the skew of an average.
    `least` is a standard deviation that the errors are taken to have, if they show less.
    """
    n, t = len(errors), math.sqrt(2 * math.log(2 / level))
    size = max(math.hypot(*errors), least * math.sqrt(n))
    return Mean(math.fsum(e / n for e in errors), t * size / n + rounding)


def spread(errors: Sequence[float]) -> float:
    """The standard deviation."""
    mean = math.fsum(e / len(errors) for e in errors)
    return math.hypot(*(e - mean for e in errors)) / math.sqrt(len(errors))


def error_falls(wins: int, pairs: int, level: float) -> bool | None:
    """Two exact sign tests on how often the larger budget won. None if neither decides."""
    if _at_most(wins, pairs, FALLS) <= level:
        return False
    return True if _at_most(pairs - wins, pairs, Fraction(1, 2)) <= level else None


def _at_most(k: int, n: int, chance: Fraction) -> Fraction:
    """The chance of at most k successes in n trials."""
    hit, miss = chance.numerator, chance.denominator - chance.numerator
    term, ways = miss**n, 0
    for j in range(k + 1):
        ways += term
        term = term * (n - j) * hit // ((j + 1) * miss)
    return Fraction(ways, chance.denominator**n)
