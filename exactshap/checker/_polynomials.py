"""Polynomials with rational coefficients, in numbered variables.

SymPy could do this, but takes minutes where a rule adds up the 256 worths of eight players one at
a time. Coefficients are integers over one denominator, so that a sum needs no reducing.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from math import lcm, prod
from typing import TypeAlias

from exactshap._errors import TooLargeError
from exactshap._numbers.arithmetic import combine
from exactshap._numbers.kinds import Number

Monomial: TypeAlias = tuple[int, ...]
"""Its variables in increasing order, each as often as its power."""

MAX_TERMS = 100_000


class Polynomial:
    """Σ terms[m] · m / below. No coefficient is 0, so the zero polynomial has no terms."""

    __slots__ = ("below", "terms")

    def __init__(self, terms: dict[Monomial, int], below: int = 1) -> None:
        self.terms, self.below = terms, below

    @classmethod
    def constant(cls, number: Fraction | int) -> Polynomial:
        return cls({(): number.numerator} if number else {}, number.denominator)

    def as_constant(self) -> Fraction | None:
        """Its value, if it has no variable."""
        if any(self.terms):
            return None
        return Fraction(self.terms.get((), 0), self.below)

    def coefficients(self) -> Iterator[tuple[Monomial, Fraction]]:
        return ((monomial, Fraction(above, self.below)) for monomial, above in self.terms.items())

    def at(self, value: Callable[[int], Number]) -> Number:
        """The number that it becomes with a value for each variable."""
        return combine(
            (c, value(m[0]) if len(m) == 1 else prod(map(value, m))) for m, c in self.coefficients()
        )

    def scaled(self, factor: Fraction | int) -> Polynomial:
        if not factor:
            return Polynomial({})
        return Polynomial(self._times(factor.numerator), self.below * factor.denominator)

    def __add__(self, other: Polynomial) -> Polynomial:
        long, short = (self, other) if len(self.terms) >= len(other.terms) else (other, self)
        below = lcm(long.below, short.below)
        terms, factor = long._times(below // long.below), below // short.below
        for monomial, above in short.terms.items():
            if coefficient := terms.get(monomial, 0) + above * factor:
                terms[monomial] = coefficient
            else:
                del terms[monomial]
        return Polynomial(terms, below)

    def __sub__(self, other: Polynomial) -> Polynomial:
        return self + other.scaled(-1)

    def __mul__(self, other: Polynomial) -> Polynomial:
        if len(self.terms) * len(other.terms) > MAX_TERMS:
            raise TooLargeError(f"a product of worths has more than {MAX_TERMS:,} terms")
        terms: dict[Monomial, int] = {}
        for m, a in self.terms.items():
            for n, b in other.terms.items():
                monomial = tuple(sorted(m + n))
                terms[monomial] = terms.get(monomial, 0) + a * b
        return Polynomial({m: c for m, c in terms.items() if c}, self.below * other.below)

    def _times(self, factor: int) -> dict[Monomial, int]:
        if factor == 1:
            return self.terms.copy()
        return {monomial: above * factor for monomial, above in self.terms.items()}
