"""From the polynomials that the two tree algorithms find, to the numbers that rules need.

Let every player join with probability p, and stay out with u = 1 − p. For a set K of players, the
mean joint contribution of K is then a polynomial

    P_K = Σ dividend(T) · p^(|T| − |K|), over the coalitions T ⊇ K.

It is the derivative in K of the game's multilinear extension. Its degree is less than the depth of
the trees, however many features there are, and the Shapley value of d is the integral of P_{d} from
0 to 1. It is kept in powers of u, in which about half of the coefficients along the way are 0.
"""

from __future__ import annotations

import numbers
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from math import lcm
from typing import Any, NamedTuple, TypeAlias, cast

from flint import fmpq, fmpz, fmpz_poly

Key: TypeAlias = tuple[int, ...]
"""A set K of players, as their positions in ascending order."""

Polynomial: TypeAlias = Any
"""A polynomial in u with integer coefficients. FLINT ships no types."""


class Part(NamedTuple):
    """A summand of every P_K: a numerator for each K, over one denominator."""

    denominator: Any
    numerators: dict[Key, Any]


def shares_of_powers(shares: Sequence[Fraction]) -> tuple[list[int], int]:
    """From the shares of 1, p, p², … to those of 1, u, u², …, and their common denominator."""
    unit = lcm(*(share.denominator for share in shares))
    # The share of u · f is the share of f less the share of p · f.
    row, of_powers = [int(share * unit) for share in shares], []
    while row:
        of_powers.append(row[0])
        row = [a - b for a, b in pairwise(row)]
    return of_powers, unit


def shared(parts: Iterable[Part], shares: Sequence[Fraction]) -> dict[Key, Fraction]:
    """For each K, Σ dividend(T) · shares[|T| − |K|]."""
    of_powers, unit = shares_of_powers(shares)
    # Times those in reverse, one coefficient of a polynomial is the weighted sum of them all.
    reverse, last = fmpz_poly(of_powers[::-1]), len(shares) - 1
    denominator, numerators = _total(
        Part(below, {K: (P * reverse)[last] for K, P in above.items()}) for below, above in parts
    )
    return {K: fraction_of(above, denominator * unit) for K, above in numerators.items()}


def by_size(parts: Iterable[Part], others: int) -> dict[Key, list[Fraction]]:
    """For each K and s, the sum of K's joint contributions to the coalitions of s other players.

    A term u^k stands for the coalitions that leave out k given players. Those are counted, by size,
    by the coefficients of (1 + t)^(others − k).
    """
    denominator, numerators = _total(parts)
    degree = max((P.degree() for P in numerators.values()), default=0)
    counts = [fmpz_poly([1, 1]) ** (others - k) for k in range(degree + 1)]
    found = {}
    for K, P in numerators.items():
        sums = sum((P[k] * count for k, count in enumerate(counts)), fmpz_poly())
        found[K] = [fraction_of(sums[s], denominator) for s in range(others + 1)]
    return found


def _total(parts: Iterable[Part]) -> Part:
    """Add parts of like size to each other, so that the numbers stay small until the end."""
    stack: list[Part] = []
    for count, part in enumerate(parts, 1):
        stack.append(part)
        for _ in range((count & -count).bit_length() - 1):  # as a binary counter carries
            stack.append(_add(stack.pop(), stack.pop()))
    while len(stack) > 1:
        stack.append(_add(stack.pop(), stack.pop()))
    return stack[0] if stack else Part(fmpz(1), {})


def _add(one: Part, other: Part) -> Part:
    common = one.denominator.gcd(other.denominator)
    factor, other_factor = other.denominator // common, one.denominator // common
    sums = {K: above * factor for K, above in one.numerators.items()}
    for K, above in other.numerators.items():
        sums[K] = sums.get(K, 0) + above * other_factor
    return Part(one.denominator * factor, sums)


@numbers.Rational.register
@dataclass
class _InLowestTerms:
    """`Fraction` trusts a rational to be reduced, and Python's gcd is slow on numbers this long."""

    numerator: int
    denominator: int


def fraction_of(above: Any, below: Any) -> Fraction:
    reduced = fmpq(above, below)
    return Fraction(cast(numbers.Rational, _InLowestTerms(int(reduced.p), int(reduced.q))))
