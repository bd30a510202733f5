"""The tidy form of an expression: a sum of distinct terms, each times a fraction.

Products of sums are multiplied out, and rational factors are kept outside denominators. Adding
and scaling tidy numbers therefore changes only the fractions, and so two routes to the same
linear combination of worths end in expressions that are equal under SymPy's structural `==`.
`sympy.expand` would not do: it moves the 2 of x/(2(k+1)) into the denominator.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import lru_cache, reduce
from math import comb, prod

import sympy

from exactshap._numbers.kinds import Expr, Number, to_sympy

Terms = Mapping[Expr, Fraction]

ONE = sympy.S.One

MAX_TERMS = 5_000
"""A product that would multiply out to more terms than this is kept as it stands."""


def terms_of(number: Number) -> Terms:
    """The terms of a number and their coefficients. The rational part is the term 1."""
    if isinstance(number, Fraction | int):
        return {ONE: Fraction(number)} if number else {}
    if number.is_Symbol:
        return {number: Fraction(1)}
    if number.is_Rational:
        return terms_of(Fraction(int(number.p), int(number.q)))
    if number.is_Add:
        return add_terms((1, terms_of(part)) for part in number.args)
    if number.is_Mul:
        coefficient, rest = number.as_coeff_Mul(rational=True)
        factor = Fraction(int(coefficient.p), int(coefficient.q))
        inner = _product_terms(rest) if rest.is_Mul else terms_of(rest)
        return {term: factor * value for term, value in inner.items()}
    if number.is_Pow and number.base.is_Add and number.exp.is_Integer:
        return _power_terms(number.base, int(number.exp))
    return {number: Fraction(1)}


def add_terms(scaled: Iterable[tuple[Fraction | int, Terms]]) -> Terms:
    """The terms of Σ factor × number."""
    sums: dict[Expr, Fraction] = {}
    for factor, terms in scaled:
        for term, coefficient in terms.items():
            share = coefficient if factor == 1 else coefficient * factor
            sums[term] = sums[term] + share if term in sums else share
    return {term: coefficient for term, coefficient in sums.items() if coefficient}


def from_terms(terms: Terms) -> Number:
    """The number with these terms: a `Fraction` if nothing but the rational part is left."""
    if all(term is ONE for term in terms):
        return terms.get(ONE, Fraction(0))
    return sympy.Add(*(_scaled(coefficient, term) for term, coefficient in terms.items()))


def _scaled(coefficient: Fraction, term: Expr) -> Expr:
    if term.is_Symbol and coefficient != 1:
        # Already in SymPy's own order, and evaluating it is most of the cost of a generic game.
        return sympy.Mul(to_sympy(coefficient), term, evaluate=False)
    return to_sympy(coefficient) * term


@lru_cache(maxsize=4096)
def _product_terms(product: Expr) -> Terms:
    factors = [terms_of(factor) for factor in product.args]
    unchanged = all(
        terms == {factor: 1} for factor, terms in zip(product.args, factors, strict=True)
    )
    if unchanged or prod(map(len, factors)) > MAX_TERMS:
        return {product: Fraction(1)}
    return reduce(_multiply, factors)


@lru_cache(maxsize=256)
def _power_terms(base: Expr, exponent: int) -> Terms:
    terms = terms_of(base)
    if len(terms) <= 1:  # the sum collapsed, so SymPy can take the power itself
        return terms_of(to_sympy(from_terms(terms)) ** exponent)
    if exponent < 0:
        content, primitive = to_sympy(from_terms(terms)).primitive()
        if primitive.could_extract_minus_sign():
            content, primitive = -content, -primitive
        return {primitive**exponent: Fraction(int(content.p), int(content.q)) ** exponent}
    if exponent * comb(exponent + len(terms) - 1, len(terms) - 1) > 4 * MAX_TERMS:
        return {base**exponent: Fraction(1)}
    return reduce(_multiply, [terms] * exponent, {ONE: Fraction(1)})


def _multiply(left: Terms, right: Terms) -> Terms:
    # A product of two terms need not be one: √2 · √6 is 2√3.
    return add_terms((a * b, terms_of(s * t)) for s, a in left.items() for t, b in right.items())
