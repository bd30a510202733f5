"""The polynomial that an expression equals from some whole number on."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

import sympy

from exactshap._numbers.kinds import Expr


class _NoTailError(Exception):
    """The expression is not known to end in a polynomial."""


def polynomial_tail(expression: Expr, variables: Sequence[Expr]) -> tuple[Expr, int] | None:
    """`polynomial, start`: the two are equal wherever the variable is at least `start`.

    Past its last root a polynomial has the sign of its leading coefficient, which settles each
    Min, Max, Abs and condition for good. With several variables, only a polynomial is its own tail.
    """
    if expression.is_polynomial(*variables):
        return expression, 0
    if len(variables) > 1:
        return None
    far = _FarOut(variables[0])
    try:
        tail = far.value(expression)
    except _NoTailError:
        return None
    return (tail, far.start) if tail.is_polynomial(*variables) else None


class _FarOut:
    """Evaluates for large x, and notes how large that has to be."""

    def __init__(self, x: Expr) -> None:
        self.x, self.start = x, 0

    def value(self, part: Expr) -> Expr:
        if not part.args or not part.has(self.x):
            return part
        if isinstance(part, sympy.Piecewise):
            return self._branch(part.args)
        args = list(map(self.value, part.args))
        if part.is_Relational:
            return part.func(self._sign(args[0] - args[1]), 0)
        if isinstance(part, sympy.Min | sympy.Max):
            wanted = 1 if isinstance(part, sympy.Max) else -1
            return reduce(lambda a, b: a if self._sign(a - b) == wanted else b, args)
        if isinstance(part, sympy.Abs):
            return self._sign(args[0]) * args[0]
        return part.func(*args)

    def _branch(self, pairs: Sequence[tuple[Expr, Expr]]) -> Expr:
        for result, condition in pairs:
            holds = self.value(condition)
            if holds is sympy.true:
                return self.value(result)
            if holds is not sympy.false:
                break
        raise _NoTailError

    def _sign(self, part: Expr) -> int:
        polynomial = part.as_poly(self.x)
        if polynomial is None or not (polynomial.domain.is_ZZ or polynomial.domain.is_QQ):
            raise _NoTailError
        for (_, high), _ in polynomial.intervals(eps=1):
            self.start = max(self.start, int(sympy.floor(high)) + 1)
        return int(sympy.sign(polynomial.LC()))
