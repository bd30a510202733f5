"""A failure as a short program that needs NumPy, the subject and a model's library, and no more."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Iterator
from fractions import Fraction

from exactshap.teaching._document import printable
from exactshap.validation._cases.numbers import literal, wrapped
from exactshap.validation._comparing.comparison import Comparison
from exactshap.validation._comparing.truth import nearest
from exactshap.validation._validating.calling import Caller
from exactshap.validation._validating.result import Result


def script_of(failure: Result, caller: Caller) -> str:
    """It ends with an error for as long as the fault is there."""
    small = failure.smallest
    case, subject = small.case, caller.code()
    arguments = [*case.parameters, *(f"{key}={k}" for key, k in case.options.items())]
    call = [f"answer = subject({', '.join(arguments)})"]
    if small.outcome == "timed out":
        alarm = f"faulthandler.dump_traceback_later({caller.timeout!r}, exit=True)"
        call = ["import faulthandler", alarm, *call, "faulthandler.cancel_dump_traceback_later()"]
    check = ["print(answer)"] if small.comparison is None else _check(small.comparison)
    body = "\n\n".join(["import numpy as np", subject, case.code(), "\n".join([*call, *check])])
    future = "from __future__ import annotations\n\n" * (") -> " in body or "def " in subject)
    return f"{_heading(failure)}\n{future}{body}\n".replace("\n\n\n", "\n\n")


def _heading(failure: Result) -> str:
    is_same = failure.smallest.case is failure.case
    origin = f"{'The' if is_same else 'Shrunk from the'} exactshap case {failure.id}"
    lines = [f"{origin}: {failure.case.description}.", failure.smallest.reason or failure.diagnosis]
    # A message of the subject's own stays inside the comment, whatever characters it has.
    return "\n".join(f"# {part}" for line in lines for part in textwrap.wrap(printable(line), 94))


def _check(found: Comparison) -> Iterator[str]:
    truth = found._truth
    if truth.is_interactions:
        players = truth.players
        exact = [[truth.values[frozenset({i, j})] * (i != j) for j in players] for i in players]
        yield 'got = np.array(answer["interactions"], float)'
        yield "np.fill_diagonal(got, 0)"
        yield wrapped(f"exact = np.array([{', '.join(map(_numbers, exact))}])")
        tolerance = found.tolerance
    elif found.base is not None and not found.wrong:
        yield 'got = np.array(answer["base_value"], float).ravel()'
        yield f"exact = np.array({_numbers([found.base.exact])})  # the base value"
        tolerance = found.base.tolerance
    else:
        yield 'got = np.array(answer["values"] if isinstance(answer, dict) else answer, float)'
        yield wrapped(f"exact = np.array({_numbers(list(truth.values.values()))})")
        tolerance = max(
            (each.tolerance for each in found.entries if not each.ok), default=Fraction(0)
        )
    if found.problem is not None:
        tolerance = truth.size / 2**20
    yield 'print("got:  ", got)\nprint("exact:", exact)'
    yield 'assert got.shape == exact.shape, "the shape is wrong"'
    yield f'assert np.all(abs(got - exact) <= {_bound(tolerance, found)}), "the numbers are wrong"'


def _numbers(numbers: list[object]) -> str:
    """Short fractions as they are, and any other number as the nearest float."""

    def code(number: Fraction) -> str:
        is_short = abs(number.numerator) < 10**9 and number.denominator < 10**4
        return str(number) if is_short else literal(float(number))

    return f"[{', '.join(code(nearest(each) or Fraction(0)) for each in numbers)}]"


def _bound(tolerance: Fraction, found: Comparison) -> str:
    """The tolerance in two digits, unless that would move it past the error."""
    short = f"{float(tolerance):.2g}"
    errors = [each.distance for each in found._all if not each.ok]
    return short if min(errors, default=math.inf) > float(short) else repr(float(tolerance))
