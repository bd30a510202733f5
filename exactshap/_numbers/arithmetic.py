"""Sums and multiples of exact numbers, in tidy form and in linear time."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction

from exactshap._numbers.kinds import Number, Opaque, to_sympy


def tidy(number: Number) -> Number:
    """The standard form of a number that arithmetic produced: see `terms`."""
    if isinstance(number, Fraction | Opaque):
        return number
    if isinstance(number, int):
        return Fraction(number)
    from exactshap._numbers.terms import from_terms, terms_of

    return from_terms(terms_of(number))


def combine(pairs: Iterable[tuple[Number, Number]]) -> Number:
    """Σ factor × number. Use this and not `sum`, which is quadratic on SymPy expressions."""
    numerators: dict[int, int] = {}  # by denominator, so that each is reduced only once
    symbolic = []
    opaque = []
    for factor, number in pairs:
        if isinstance(factor, Fraction | int) and isinstance(number, Fraction | int):
            below = factor.denominator * number.denominator
            numerators[below] = numerators.get(below, 0) + factor.numerator * number.numerator
        elif isinstance(number, Opaque):
            opaque.append(number * factor)
        elif isinstance(factor, Opaque):
            opaque.append(factor * number)
        else:
            symbolic.append(
                (factor, number) if isinstance(factor, Fraction | int) else (1, factor * number)
            )
    result = _add_in_pairs([Fraction(above, below) for below, above in numerators.items()])
    if symbolic:
        from exactshap._numbers.terms import add_terms, from_terms, terms_of

        symbolic.append((1, result))
        result = from_terms(add_terms((factor, terms_of(number)) for factor, number in symbolic))
    return _add_in_pairs([*opaque, result]) if opaque else result


def total(numbers: Iterable[Number]) -> Number:
    """Σ number."""
    return combine((1, number) for number in numbers)


def difference(left: Number, right: Number) -> Number:
    """left − right."""
    if isinstance(left, Fraction) and isinstance(right, Fraction):
        return left - right
    return combine([(1, left), (-1, right)])


def maximum(numbers: Iterable[Number]) -> Number:
    """The largest of some numbers: SymPy's `Max` where that depends on a symbol."""
    distinct = list(numbers)
    if all(isinstance(number, Fraction | int | Opaque) for number in distinct):
        return tidy(max(distinct))
    import sympy

    return tidy(sympy.Max(*map(to_sympy, distinct)))


def _add_in_pairs(numbers: list[Number]) -> Number:
    """Add neighbours, then their sums, and so on: the operands stay small until the end."""
    while len(numbers) > 1:
        odd_one = numbers[-1:] if len(numbers) % 2 else []
        numbers = [a + b for a, b in zip(numbers[::2], numbers[1::2], strict=False)] + odd_one
    return numbers[0] if numbers else Fraction(0)
