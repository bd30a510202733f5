"""Numbers that can be added, multiplied and divided, and that tell nothing about themselves.

A rule that runs on them to the end took a path that no worth influenced, so what it returns is
its formula for every game. SymPy's symbols would not do: `==` on them answers False, and a rule
that branches on a tie would quietly take one branch. Every other use is refused and remembered,
since the rule may catch the error.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from fractions import Fraction
from numbers import Integral
from typing import Any, NoReturn

from exactshap._numbers.kinds import Number, Opaque
from exactshap.checker._polynomials import Polynomial

_ASKED_BY_LIBRARIES = {
    "_op_priority": "mixes worths with SymPy's numbers, not with ints or Fractions",
    "_sympy_": "hands a worth to SymPy",
    "dtype": "hands a worth to a function of NumPy that needs its type, such as mean",
}


class Refused(Exception):
    """A rule did something with a worth that is not arithmetic."""


class Unknowns:
    """The variables of one symbolic run, and what was done with them."""

    def __init__(self) -> None:
        self.count = 0
        self.divisors: dict[int, Polynomial] = {}
        """Each of these variables stands for 1 over its polynomial, which must never be 0."""
        self.refusal = ""
        self.in_use = False
        """Whether the rule is running on them now."""
        self._reciprocals: dict[object, int] = {}

    def variable(self) -> Polynomial:
        self.count += 1
        return Polynomial({(self.count - 1,): 1})

    def reciprocal(self, divisor: Polynomial) -> Polynomial:
        if (constant := divisor.as_constant()) is not None:
            return Polynomial.constant(1 / constant)
        key = frozenset(divisor.coefficients())
        if key not in self._reciprocals:
            self._reciprocals[key] = self.count
            self.divisors[self.count] = divisor
            self.count += 1
        return Polynomial({(self._reciprocals[key],): 1})

    def evaluate(self, polynomial: Polynomial, value: Callable[[int], Number]) -> Number:
        """Its value, given those of the variables that are not reciprocals."""
        reciprocals: dict[int, Number] = {}

        def any_value(variable: int) -> Number:
            if variable not in self.divisors:
                return value(variable)
            if variable not in reciprocals:
                reciprocals[variable] = 1 / self.divisors[variable].at(any_value)
            return reciprocals[variable]

        return polynomial.at(any_value)

    def refuse(self, action: str) -> NoReturn:
        self.refusal = self.refusal or action
        raise Refused(action)


def polynomial_of(number: Number) -> Polynomial:
    """What an unknown or a fraction stands for. Rules have no business calling this."""
    return number._polynomial if type(number) is Unknown else Polynomial.constant(number)


def _refusing(action: str) -> Any:
    return lambda self, *_, **__: self._unknowns.refuse(action)


class Unknown(Opaque):
    """A worth, or something computed from worths."""

    __slots__ = ("_polynomial", "_unknowns")

    def __init__(self, polynomial: Polynomial, unknowns: Unknowns) -> None:
        self._polynomial, self._unknowns = polynomial, unknowns

    def _apply(self, other: Any, operation: Callable[[Polynomial, Polynomial], Polynomial]) -> Any:
        kind = type(other)
        if kind is Unknown:
            if other._unknowns is not self._unknowns:
                self._unknowns.refuse("keeps worths from an earlier call")
            operand = other._polynomial
        elif kind is Fraction or kind is int:
            operand = Polynomial.constant(other)
        elif isinstance(other, Integral):
            operand = Polynomial.constant(int(other))
        elif getattr(other, "ndim", 0):
            return NotImplemented  # an array comes back with each of its entries
        else:
            self._unknowns.refuse(f"mixes worths with a {kind.__name__}, not an int or a Fraction")
        return Unknown(operation(self._polynomial, operand), self._unknowns)

    def __add__(self, other: Any) -> Any:
        return self._apply(other, Polynomial.__add__)

    def __sub__(self, other: Any) -> Any:
        return self._apply(other, Polynomial.__sub__)

    def __rsub__(self, other: Any) -> Any:
        return self._apply(other, lambda mine, theirs: theirs - mine)

    def __mul__(self, other: Any) -> Any:
        if type(other) is Fraction or type(other) is int:
            return Unknown(self._polynomial.scaled(other), self._unknowns)
        return self._apply(other, Polynomial.__mul__)

    def __truediv__(self, other: Any) -> Any:
        return self._apply(other, lambda mine, theirs: mine * self._unknowns.reciprocal(theirs))

    def __rtruediv__(self, other: Any) -> Any:
        return self._apply(other, lambda mine, theirs: theirs * self._unknowns.reciprocal(mine))

    def __pow__(self, exponent: Any) -> Any:
        if type(exponent) is not int or abs(exponent) > 64:
            self._unknowns.refuse("raises a worth to a power that is not a small whole number")
        power = self * 0 + 1
        for _ in range(abs(exponent)):
            power *= self
        return power if exponent >= 0 else 1 / power

    def __neg__(self) -> Any:
        return self * -1

    def __pos__(self) -> Any:
        return self

    __radd__, __rmul__ = __add__, __mul__

    def __eq__(self, other: object) -> Any:
        # One that is left behind in a rule's cache must not spoil the rule's later calls.
        return self._unknowns.refuse("compares worths") if self._unknowns.in_use else NotImplemented

    __lt__ = __le__ = __gt__ = __ge__ = _refusing("compares worths")
    __bool__ = _refusing("tests whether a worth is 0")
    __abs__ = _refusing("takes the absolute value of a worth")
    __hash__ = _refusing("uses a worth as a key")
    __float__ = __complex__ = _refusing("turns a worth into a float")
    __int__ = __index__ = __round__ = __trunc__ = __floor__ = __ceil__ = _refusing("rounds a worth")
    __floordiv__ = __rfloordiv__ = __mod__ = __rmod__ = _refusing("divides with a remainder")
    __divmod__ = __rdivmod__ = _refusing("divides with a remainder")
    __rpow__ = _refusing("uses a worth as an exponent")
    __str__ = __repr__ = __format__ = _refusing("turns a worth into text")
    __reduce__ = __reduce_ex__ = __getstate__ = _refusing("copies or pickles a worth")
    __dir__ = __sizeof__ = _refusing("inspects a worth")

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__array"):  # NumPy asks this of whatever is put in an array
            raise AttributeError(name)
        self._unknowns.refuse(_ASKED_BY_LIBRARIES.get(name, f"asks a worth for its .{name}"))

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        """`isinstance` looks here whenever its answer is about to be no."""
        frame: Any = sys._getframe(1)
        if frame.f_code.co_name == "__instancecheck__":
            frame = frame.f_back
        module = frame.f_globals.get("__name__", "")
        is_operator = module == "fractions" and frame.f_code.co_name != "__new__"
        if not (is_operator or module.startswith(("exactshap.", "numpy."))):
            converts = module == "fractions"
            self._unknowns.refuse(
                "calls Fraction() on a worth" if converts else "asks for the type of a worth"
            )
        return Unknown
