"""A formula as a sum of monomials in its features, each with a coefficient that has none.

Whatever is not polynomial, such as exp(x₁·x₂), is kept whole as an atom, like a feature.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from math import comb, prod
from typing import Protocol, TypeAlias

from exactshap._numbers.arithmetic import combine, tidy
from exactshap._numbers.kinds import Expr, Number

MAX_PRODUCTS = 500_000
"""A product or power of sums that takes more multiplications than this is kept as an atom."""


@dataclass(frozen=True)
class Atom:
    expression: Expr
    features: frozenset[int] = field(compare=False)
    """The positions of the features that occur in it."""


Monomial: TypeAlias = frozenset[tuple[Atom, int]]
"""Atoms with their powers."""

Polynomial: TypeAlias = Mapping[Monomial, Number]

ONE: Monomial = frozenset()


class Removal(Protocol):
    """What becomes of a monomial when only the features at the `known` positions are x's."""

    def mean(self, monomial: Monomial, known: frozenset[int]) -> Number:
        """Its expected value."""

    def reach(self, monomial: Monomial) -> frozenset[int]:
        """The features whose being known can change that."""

    def cost(self, monomial: Monomial) -> int:
        """The operations for one mean."""

    def independent_cases(self, monomial: Monomial) -> Iterable[tuple[Number, Removal]] | None:
        """Probabilities and removals in which its features are independent, that mix to this."""


def features_of(monomial: Monomial) -> frozenset[int]:
    return frozenset().union(*(atom.features for atom, _ in monomial))


def product(numbers: Iterable[Number]) -> Number:
    return tidy(prod(numbers))


def polynomial_of(
    expression: Number, positions: Mapping[str, int], *, fully: bool = False
) -> Polynomial:
    """The monomials of an expression. `positions` gives each feature's by its name.

    Unless told to multiply out `fully`, this keeps a high power of a few features as an atom,
    since evaluating it for each of their coalitions is less work.

    >>> from sympy.abc import a, x, y
    >>> sorted(map(str, polynomial_of((x + a * y) ** 2, {"x": 0, "y": 1}).values()))
    ['1', '2*a', 'a**2']
    """
    if isinstance(expression, Fraction):
        return {ONE: expression}
    if expression.is_Add:
        parts = (polynomial_of(part, positions, fully=fully) for part in expression.args)
        return _collected((m, 1, c) for part in parts for m, c in part.items())
    features = frozenset(positions[s.name] for s in expression.free_symbols if s.name in positions)
    if not features:
        return {ONE: tidy(expression)}
    most = MAX_PRODUCTS if fully else min(MAX_PRODUCTS, 100 << len(features))
    if expression.is_Mul:
        factors = [polynomial_of(factor, positions, fully=fully) for factor in expression.args]
        if (found := _product(factors, most)) is not None:
            return found
    elif expression.is_Pow and expression.exp.is_Integer and expression.exp > 0:
        base, power = polynomial_of(expression.base, positions, fully=fully), int(expression.exp)
        if len(base) == 1:
            [(monomial, coefficient)] = base.items()
            return {frozenset((a, n * power) for a, n in monomial): tidy(coefficient**power)}
        if power * comb(power + len(base) - 1, power) <= most:
            return _product([base] * power, most=float("inf")) or {}
    return {frozenset([(Atom(expression, features), 1)]): Fraction(1)}


def _product(factors: list[Polynomial], most: float) -> Polynomial | None:
    found, *others = factors
    for factor in others:
        if len(found) * len(factor) > most:
            return None
        found = _collected(
            (_times(m, n), a, b) for m, a in found.items() for n, b in factor.items()
        )
    return found


def _times(one: Monomial, other: Monomial) -> Monomial:
    powers = dict(one)
    for atom, power in other:
        powers[atom] = powers.get(atom, 0) + power
    return frozenset(powers.items())


def _collected(terms: Iterable[tuple[Monomial, Number, Number]]) -> Polynomial:
    """Σ a · b · monomial, with like monomials together."""
    like = defaultdict(list)
    for monomial, a, b in terms:
        like[monomial].append((a, b))
    return {monomial: c for monomial, pairs in like.items() if (c := combine(pairs)) != 0}
