"""Ever closer fractions on either side of a constant, for printing its digits."""

from __future__ import annotations

from collections.abc import Iterator
from decimal import Context, Decimal
from fractions import Fraction

import sympy

from exactshap._numbers.arithmetic import difference
from exactshap._numbers.decide import sign
from exactshap._numbers.kinds import Expr
from exactshap._numbers.reasoning.intervals import MAX_MAGNITUDE, bounds

_EXTRA_DIGITS = (15, 100, 1_000, 12_000)
_MAX_EVALF_DIGITS = 5_000  # special functions are too slow from here on


def enclosures(constant: Expr, digits: int) -> Iterator[tuple[Fraction, Fraction]]:
    """Bounds low ≤ constant ≤ high, from about so many digits on.

    No interval settles how to round a zero or a tie in disguise, such as log 6 − log 2 − log 3.
    So once the first bounds have not been enough, the decimal that they point to is put to a proof.
    """
    for extra in _EXTRA_DIGITS:
        ends = bounds(constant, (digits + extra) * 10 // 3) or _by_evalf(constant, digits + extra)
        if ends:
            yield ends
        if extra == _EXTRA_DIGITS[1]:
            suspect = _nearest_decimal(*ends, digits + 1) if ends else Fraction(0)
            if sign(difference(constant, suspect)) == 0:
                yield suspect, suspect


def _nearest_decimal(low: Fraction, high: Fraction, digits: int) -> Fraction:
    if low <= 0 <= high:
        return Fraction(0)
    return Fraction(Context(prec=digits).divide(Decimal(low.numerator), Decimal(low.denominator)))


def _by_evalf(constant: Expr, digits: int) -> tuple[Fraction, Fraction] | None:
    """For functions that have no interval form: SymPy's strict value at twice the digits needed.

    It must agree with the value at fewer digits, since SymPy does not track the error through
    every function.
    """
    if digits > _MAX_EVALF_DIGITS or any(_is_vast(each) for each in constant.atoms(sympy.exp)):
        return None
    try:
        values = [constant.evalf(n * digits, maxn=8 * digits, strict=True) for n in (1, 2)]
    except (ArithmeticError, ValueError):
        return None
    if not all(value.is_Float and abs(value._mpf_[2]) < MAX_MAGNITUDE for value in values):
        return None
    rough, fine = (Fraction(int(each.p), int(each.q)) for each in map(sympy.Rational, values))
    error = abs(fine) / 10 ** (digits - 3)
    return (fine - error, fine + error) if error and abs(rough - fine) <= error else None


def _is_vast(power: Expr) -> bool:
    ends = bounds(power.exp, 64)
    return ends is not None and max(map(abs, ends)) > MAX_MAGNITUDE
