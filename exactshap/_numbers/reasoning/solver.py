"""Ask z3 whether some conditions can be met, within a fixed budget."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import sympy
import z3

from exactshap._numbers.arithmetic import tidy
from exactshap._numbers.decision import Condition, Point
from exactshap._numbers.kinds import Expr, Number
from exactshap._numbers.reasoning.translation import Translation

MAX_STEPS = 2_000_000
"""z3's own measure of work. Unlike a clock, it does not depend on how busy the machine is."""

MAX_SECONDS = 4
"""For the parts of z3 that do not count their steps."""

_LOCK = threading.Lock()  # z3's default context is not safe to share between threads


class Outcome(NamedTuple):
    impossible: bool = False
    """Proved: no real values meet the conditions."""
    suggestion: Point | None = None
    """Values that may meet them. Neither this nor `impossible` means that z3 gave up."""


def solve(conditions: Sequence[Condition], *, defined: Sequence[Expr] = ()) -> Outcome:
    """Look for values at which all conditions are true and all of `defined` are defined."""
    with _LOCK:
        exact = Translation()
        outcome = _attempt(exact, conditions, defined)
        if outcome == Outcome() and exact.has_integers:
            # Polynomial arithmetic is decidable over the reals, and not over the integers.
            outcome = _attempt(Translation(integers=False), conditions, defined)
        del exact  # its formulas are freed while the lock is held
        return outcome


def _attempt(
    translation: Translation, conditions: Sequence[Condition], defined: Sequence[Expr]
) -> Outcome:
    solver = z3.Solver()
    solver.set(rlimit=MAX_STEPS, timeout=1000 * MAX_SECONDS)
    solver.add(*(translation.truth(condition).true for condition in conditions))
    solver.add(*(need for expression in defined for need in translation.term(expression).needs))
    solver.add(*translation.facts)
    answer = solver.check()
    if answer != z3.sat:
        return Outcome(impossible=answer == z3.unsat)
    model = solver.model()
    return Outcome(
        suggestion={
            symbol: _from_z3(model.eval(variable, model_completion=True))
            for symbol, variable in translation.variables.items()
        }
    )


def _from_z3(value: Any) -> Number:
    """The value itself if it is rational or a plain root, and otherwise a fraction close to it."""
    if z3.is_rational_value(value):
        text = value.as_string()
        return Fraction(text) if len(text) < 4000 else Fraction(0)
    if not z3.is_algebraic_value(value):
        return Fraction(0)
    near: Fraction = value.approx(30).as_fraction()
    coefficients = [sympy.Rational(each.as_string()) for each in reversed(value.poly())]
    x = sympy.Dummy()
    if len(coefficients) <= 9:
        roots = sympy.roots(sympy.Poly(coefficients, x), cubics=False, quartics=False)
        for root in roots:
            if not root.has(sympy.I) and abs(complex(root - sympy.Rational(near))) < 1e-20:
                return tidy(root)
    return near
