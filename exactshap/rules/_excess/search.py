"""Lower the largest excess, settle the coalitions that keep it from going lower, and repeat.

Coalitions are bit masks, and `gains[S]` is v(S) − v(∅) as a whole number.
"""

from __future__ import annotations

import heapq
from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import gcd, lcm
from typing import TypeAlias

from exactshap.rules._excess.certificates import Stage
from exactshap.rules._excess.programs import Row, minimise_first

Direction: TypeAlias = list[int]
"""A change of the payoffs that leaves every settled coalition with what it has."""

_FEW_COALITIONS = 30  # up to here, one program with them all is quicker than several with some


def stages(gains: Sequence[int], *, floors: bool) -> Iterator[tuple[list[Fraction], Stage]]:
    """The payoffs after each stage, with the reason why its excess is the least.

    With `floors`, everyone gets at least their own gain. Each stage takes away at least one of the
    D − 1 directions in which the payoffs can move.
    """
    D = len(gains).bit_length() - 1
    x = equal_surplus(gains)
    directions = [[(d == e) - (d == 0) for d in range(D)] for e in range(1, D)]
    while directions:
        x, stage = _lower(gains, x, directions, floors)
        yield x, stage
        for S in [*stage.weights, *stage.floors]:
            directions = _keeping(S, directions)


def equal_surplus(gains: Sequence[int]) -> list[Fraction]:
    """The starting point: it shares out v(𝒟), and is above the floors if any point is."""
    own = [gains[1 << d] for d in range(len(gains).bit_length() - 1)]
    return [each + Fraction(gains[-1] - sum(own), len(own)) for each in own]


def _lower(
    gains: Sequence[int], x: list[Fraction], directions: list[Direction], floors: bool
) -> tuple[list[Fraction], Stage]:
    """Minimise ε, where no coalition that the directions affect has an excess above ε.

    The program starts with few coalitions, and those that object most to its answer are added until
    none does. The single players are always in it, since they keep it bounded.
    """
    scale = lcm(*(payoff.denominator for payoff in x))
    paid = _subset_sums([int(payoff * scale) for payoff in x])
    excess = [gain * scale - own for gain, own in zip(gains, paid, strict=True)]
    slopes = list(zip(*map(_subset_sums, directions), strict=True))
    # Of the coalitions that move alike, only the one with the largest excess matters.
    ascending = sorted(range(len(gains)), key=excess.__getitem__)
    moving = list({slopes[S]: S for S in ascending if any(slopes[S])}.values())
    singles = [1 << d for d in range(len(x)) if any(slopes[1 << d])]
    floored = singles if floors else []
    chosen = moving if len(moving) <= _FEW_COALITIONS else singles
    while True:
        (epsilon, *steps), multipliers = minimise_first(
            [Row((1, *slopes[S]), excess[S]) for S in chosen]
            + [Row((0, *slopes[S]), excess[S]) for S in floored]
        )
        change = [
            sum((t * each for t, each in zip(steps, own, strict=True)), Fraction(0))
            for own in zip(*directions, strict=True)
        ]
        objecting = _objecting(moving, excess, change, epsilon)
        if not objecting:
            break
        chosen = chosen + objecting
    return [payoff + each / scale for payoff, each in zip(x, change, strict=True)], Stage(
        weights={S: y for S, y in zip(chosen, multipliers, strict=False) if y},
        floors={S: y for S, y in zip(floored, multipliers[len(chosen) :], strict=True) if y},
    )


def _objecting(
    coalitions: list[int], excess: list[int], change: list[Fraction], epsilon: Fraction
) -> list[int]:
    """Those whose excess is furthest above ε after the change: as many as there are players."""
    scale = lcm(epsilon.denominator, *(each.denominator for each in change))
    received, allowed = _subset_sums([int(each * scale) for each in change]), int(epsilon * scale)
    above = {S: left for S in coalitions if (left := excess[S] * scale - received[S]) > allowed}
    return heapq.nlargest(len(change), above, key=above.__getitem__)


def _keeping(S: int, directions: list[Direction]) -> list[Direction]:
    """A basis of those directions that also leave S with what it has."""
    slopes = [sum(each for d, each in enumerate(own) if S >> d & 1) for own in directions]
    if not any(slopes):
        return directions
    pivot_slope, pivot = min(
        (pair for pair in zip(slopes, directions, strict=True) if pair[0]),
        key=lambda pair: abs(pair[0]),
    )
    combined = (
        [pivot_slope * a - slope * b for a, b in zip(own, pivot, strict=True)]
        for slope, own in zip(slopes, directions, strict=True)
    )
    return [[each // common for each in own] for own in combined if (common := gcd(*own))]


def _subset_sums(amounts: list[int]) -> list[int]:
    """What each coalition's members have together, in binary order."""
    sums = [0]
    for amount in amounts:
        sums += [each + amount for each in sums]
    return sums
