"""The sign of a constant. An interval can show that it is not 0, and only algebra that it is."""

from __future__ import annotations

from fractions import Fraction
from functools import lru_cache

import sympy

from exactshap._numbers.arithmetic import tidy
from exactshap._numbers.kinds import Expr, Number
from exactshap._numbers.reasoning.identities import vanishes
from exactshap._numbers.reasoning.intervals import bounds


def sign_and_method(constant: Number) -> tuple[int | None, str]:
    """−1, 0, 1 or None, and how it was found. The constant must be defined."""
    number = tidy(constant)
    if isinstance(number, Fraction):
        return (number > 0) - (number < 0), "arithmetic"
    return _irrational_sign(number)


@lru_cache(maxsize=4096)
def _irrational_sign(constant: Expr) -> tuple[int | None, str]:
    if sign := _sign_by_intervals(constant, 64, 256):
        return sign, "intervals"
    if vanishes(constant):
        return 0, "normal form"
    if sign := _sign_by_intervals(constant, 1024, 8192):
        return sign, "intervals"
    from exactshap._numbers.reasoning.solver import solve

    if solve([sympy.Ne(constant, 0, evaluate=False)]).impossible:
        return 0, "z3"
    return None, "none"


def _sign_by_intervals(constant: Expr, *precisions: int) -> int | None:
    for bits in precisions:
        low, high = bounds(constant, bits) or (0, 0)
        if low > 0 or high < 0:
            return 1 if low > 0 else -1
    return None
