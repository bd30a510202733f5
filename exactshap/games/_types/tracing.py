"""Read a Python function of counts as a SymPy expression, or find that this cannot be trusted.

The function is run on stand-ins, which record arithmetic. Each comparison of one is answered both
ways, in separate runs, so `if`, `min` and `==` become a Piecewise. Any other use of a stand-in is
remembered even if the function catches the error, and then there is no expression.
"""

from __future__ import annotations

import builtins
import dis
import operator
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from types import FrameType
from typing import Any, NoReturn

import sympy

from exactshap._numbers.coerce import Floats, to_number
from exactshap._numbers.kinds import Expr, is_sympy, to_sympy
from exactshap.games._types.rebinding import Rebinding

MAX_BRANCHES = 64
_SEE_THROUGH = {"isinstance", "type", "hasattr", "getattr", "id"}  # tell a stand-in from an int


class UntraceableError(Exception):
    """The function does something with a count that no expression records."""


def trace(call: Callable[[Callable[[Any], Any]], object], floats: Floats) -> Expr:
    """The expression for `call(stand_in)`, where `stand_in` disguises the symbols in a value."""
    budget = iter(range(2 * MAX_BRANCHES))

    def explore(answers: Sequence[bool]) -> Expr:
        if next(budget, None) is None:
            raise UntraceableError
        run = _Run(answers)
        result = run.result_of(call, floats)
        if run.question is None:
            return result
        yes, no = explore([*answers, True]), explore([*answers, False])
        return sympy.Piecewise((yes, run.question), (no, True))

    try:
        return explore([])
    except Exception as error:  # whole numbers will show whether the function itself is at fault
        raise UntraceableError from error


class _Stop(BaseException):
    """Ends a run at a comparison that has no answer yet."""


class _Run:
    """One path through the function: its first comparisons have the given answers."""

    def __init__(self, answers: Sequence[bool]) -> None:
        self._answers = list(answers)
        self._settled: dict[Expr, bool] = {}
        self.question: Expr = None
        self.spoiled = False

    def result_of(self, call: Callable[[Callable[[Any], Any]], object], floats: Floats) -> Expr:
        result: object = 0
        disguised = Rebinding(self._disguised)
        with suppress(_Stop):
            result = call(disguised)
        if self.spoiled or disguised.names & _SEE_THROUGH:
            raise UntraceableError
        if self.question is not None:
            return None
        if isinstance(result, _StandIn):
            return result.expression
        return to_sympy(to_number(result, floats=floats))

    def answer(self, condition: Expr) -> bool:
        if condition in (sympy.true, sympy.false):
            return bool(condition)
        if condition not in self._settled:
            if not self._answers:
                self.question = condition if self.question is None else self.question
                raise _Stop
            self._settled[condition] = self._answers.pop(0)
        return self._settled[condition]

    def _disguised(self, value: Any) -> Any:
        if value is Fraction or value is sympy.Rational:
            return _Ratio(value)
        is_symbolic = isinstance(value, sympy.Expr) and value.free_symbols
        return _StandIn(self, value) if is_symbolic else value


class _Ratio:
    """Fraction(a, b), which would not take a stand-in."""

    def __init__(self, kind: Callable[..., object]) -> None:
        self._kind = kind

    def __call__(self, above: Any, *below: Any) -> Any:
        if not any(isinstance(each, _StandIn) for each in (above, *below)):
            return self._kind(above, *below)
        return above / below[0] if below else above


def _arithmetic(operation: Callable[..., Expr], *, reflected: bool = False) -> Any:
    def method(self: _StandIn, *others: object) -> _StandIn:
        operands = [self.expression, *map(self.operand, others)]
        return _StandIn(self.run, operation(*(operands[::-1] if reflected else operands)))

    return method


def _both_ways(operation: Callable[..., Expr]) -> tuple[Any, Any]:
    return _arithmetic(operation), _arithmetic(operation, reflected=True)


def _comparison(relation: Callable[..., Expr]) -> Any:
    return lambda self, other: self.run.answer(relation(self.expression, self.operand(other)))


class _StandIn:
    """An expression that Python can compare only by asking its run."""

    __slots__ = ("expression", "run")

    def __init__(self, run: _Run, expression: Expr) -> None:
        self.run, self.expression = run, expression

    __add__, __radd__ = _both_ways(operator.add)
    __sub__, __rsub__ = _both_ways(operator.sub)
    __mul__, __rmul__ = _both_ways(operator.mul)
    __truediv__, __rtruediv__ = _both_ways(operator.truediv)
    __floordiv__, __rfloordiv__ = _both_ways(lambda a, b: sympy.floor(a / b))
    __mod__, __rmod__ = _both_ways(sympy.Mod)
    __pow__, __rpow__ = _both_ways(operator.pow)
    __neg__, __pos__ = _arithmetic(operator.neg), _arithmetic(operator.pos)
    __abs__ = _arithmetic(sympy.Abs)
    __floor__, __ceil__ = map(_arithmetic, [sympy.floor, sympy.ceiling])
    __eq__, __ne__ = map(_comparison, [sympy.Eq, sympy.Ne])
    __lt__, __le__, __gt__, __ge__ = map(_comparison, [sympy.Lt, sympy.Le, sympy.Gt, sympy.Ge])

    def __bool__(self) -> bool:
        return self.run.answer(sympy.Ne(self.expression, 0))

    def refuse(self, *_: object) -> NoReturn:
        self.run.spoiled = True
        raise UntraceableError

    __hash__ = __index__ = __int__ = __float__ = __round__ = __repr__ = __format__ = refuse

    def operand(self, other: object) -> Expr:
        if isinstance(other, _StandIn):
            return other.expression
        if isinstance(other, float) and (other * 1024).is_integer() and abs(other) < 2**20:
            return sympy.Rational(other)  # such as 0.5, with which Python does not round
        if isinstance(other, int | Fraction) or (is_sympy(other) and isinstance(other, sympy.Expr)):
            return to_sympy(other)
        return self.refuse()

    def _sympy_(self) -> Expr:
        """SymPy takes the bare expression, as in Min(a, b), and no stand-in sees what follows."""
        frame: FrameType | None = sys._getframe(1)
        while frame and frame.f_code is not _Run.result_of.__code__:
            package = frame.f_globals.get("__name__", "").partition(".")[0]
            if package not in ("sympy", "exactshap") and not _cannot_branch(frame):
                self.refuse()
            frame = frame.f_back
        return self.expression


_BRANCHING = ("_IF_", "JUMP_BACKWARD", "FOR_ITER", "YIELD", "MAKE_FUNCTION", "FORMAT")
_TESTS = ("CONTAINS_OP", "IS_OP", "UNARY_NOT", "TO_BOOL")
_PLAIN_FUNCTIONS = (
    *(min, max, abs, sum, pow),
    *(sympy.Min, sympy.Max, sympy.sqrt, sympy.Rational, sympy.Integer, sympy.S, sympy.Symbol),
    *(sympy.Eq, sympy.Ne, sympy.And, sympy.Or),
)


def _cannot_branch(frame: FrameType) -> bool:
    """Whether the rest of this call is arithmetic and mathematical functions, and nothing else."""
    code = frame.f_code
    steps = list(dis.get_instructions(code))
    scope = vars(builtins) | frame.f_globals
    used = [
        scope.get(step.argval, ...) if "GLOBAL" in step.opname else getattr(sympy, step.argval, ...)
        for step in steps
        if step.opcode in dis.hasname
    ]
    if code.co_exceptiontable or not all(map(_is_plain, [*used, *frame.f_locals.values()])):
        return False
    resume = max(step.offset for step in steps if step.offset <= frame.f_lasti)
    for step in steps:
        if step.offset < resume:
            continue
        if step.opname.startswith("RETURN"):
            return True
        if step.opname == "JUMP_FORWARD":
            resume = step.argval
        is_equality = step.opname == "COMPARE_OP" and step.argval in ("==", "!=")
        if is_equality or step.opname in _TESTS or any(part in step.opname for part in _BRANCHING):
            return False
    return False


def _is_plain(value: object) -> bool:
    if isinstance(value, tuple | list):
        return all(map(_is_plain, value))
    if isinstance(value, sympy.FunctionClass):
        return (value.__module__ or "sympy").startswith("sympy")
    return (
        isinstance(value, _StandIn | _Ratio | int | Fraction | sympy.Expr)
        or value is sympy
        or any(value is each for each in _PLAIN_FUNCTIONS)
    )
