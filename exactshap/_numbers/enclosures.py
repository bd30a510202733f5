"""Fractions on either side of a constant, from interval arithmetic."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from math import prod
from typing import Any

import sympy
from mpmath.ctx_iv import MPIntervalContext
from mpmath.libmp import ComplexResult, to_rational

from exactshap._numbers.kinds import Expr

MAX_MAGNITUDE_BITS = 1_000_000

_EXTRA_DIGITS = (15, 100, 1_000, 12_000)


def enclosures(constant: Expr, digits: int) -> Iterator[tuple[Fraction, Fraction]]:
    """Ever closer bounds, low ≤ constant ≤ high, starting at about so many digits.

    No interval settles the sign of a zero in disguise, such as log 6 − log 2 − log 3. So once the
    first bounds have not been enough, the constant is given the chance to turn out rational.
    """
    context = MPIntervalContext()
    for attempt, extra in enumerate(_EXTRA_DIGITS):
        if attempt == 2 and (exact := _as_rational(constant)) is not None:
            yield exact, exact
            return
        context.dps = digits + extra
        try:
            ends = _enclose(constant, context)._mpi_
        except (ArithmeticError, ComplexResult, ValueError):
            continue
        if all(map(_is_moderate, ends)):
            low, high = (Fraction(*map(int, to_rational(end))) for end in ends)
            yield low, high


def _is_moderate(end: tuple[int, int, int, int]) -> bool:
    _, mantissa, exponent, bits = end
    is_infinite = not mantissa and exponent != 0
    return not is_infinite and abs(exponent + bits) < MAX_MAGNITUDE_BITS


def _as_rational(constant: Expr) -> Fraction | None:
    form = sympy.expand(sympy.expand_log(constant.doit(), factor=True))
    if not form.is_Rational and sympy.count_ops(form) < 60:
        form = sympy.simplify(sympy.sqrtdenest(form))
    if form.is_Rational:
        return Fraction(int(form.p), int(form.q))
    if form.is_algebraic and len(form.atoms(sympy.Pow)) < 6:
        polynomial = sympy.minimal_polynomial(form, polys=True)
        if polynomial.degree() == 1:
            return Fraction(-int(polynomial.TC()), int(polynomial.LC()))
    return None


def _enclose(constant: Expr, context: Any) -> Any:
    if constant.is_Rational:
        return context.mpf(int(constant.p)) / int(constant.q)
    if constant in (sympy.pi, sympy.E):
        return +(context.pi if constant is sympy.pi else context.e)
    name = type(constant).__name__
    if name in ("sinh", "cosh", "tanh"):
        return _enclose(constant.rewrite(sympy.exp), context)
    if name not in ("Add", "Mul", "Pow", "Max", "Min", "Abs", "exp", "log", "sin", "cos", "tan"):
        return _from_evalf(constant, context)
    parts = [_enclose(part, context) for part in constant.args]
    match name:
        case "Add":
            return sum(parts)
        case "Mul":
            return prod(parts)
        case "Pow" if constant.exp.is_Integer:
            return parts[0] ** int(constant.exp)
        case "Pow":
            return _exp(parts[1] * context.log(parts[0]), context)
        case "exp":
            return _exp(parts[0], context)
        case "Abs":
            return abs(parts[0])
        case "Max" | "Min":
            pick = max if name == "Max" else min
            return context.mpf([pick(part.a for part in parts), pick(part.b for part in parts)])
    return getattr(context, name)(*parts)


def _exp(exponent: Any, context: Any) -> Any:
    if not abs(exponent).b < MAX_MAGNITUDE_BITS:
        raise OverflowError
    return context.exp(exponent)


def _from_evalf(constant: Expr, context: Any) -> Any:
    """For functions that mpmath has no intervals for: SymPy's value at twice the digits needed.

    It must agree with the value at fewer digits, since SymPy does not track the error through
    every function.
    """
    if context.dps > 5_000:  # special functions are too slow from here on
        raise OverflowError
    rough, fine = (constant.evalf(n * context.dps, strict=True) for n in (1, 2))
    if not (rough.is_Float and fine.is_Float) or abs(rough / fine - 1) * 10**context.dps > 1_000:
        raise ArithmeticError
    error = context.mpf([-1, 1]) * context.mpf(10) ** (3 - context.dps)
    return context.make_mpf((fine._mpf_, fine._mpf_)) * (1 + error)
