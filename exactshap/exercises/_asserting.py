"""An assertion for the test cells of a notebook."""

from __future__ import annotations

from typing import Any

from exactshap.exercises._check import check_answer
from exactshap.exercises._course.question import Question


def assert_answer(
    typed: object,
    expected: object,
    *,
    places: int | None = None,
    practice: bool = True,
    **options: Any,
) -> None:
    """Raise an `AssertionError` in plain words unless the answer is shown to be right.

    nbgrader and otter show that message to the student, so it keeps the key back unless
    `practice=False`. `expected` is a `Question`, or what `check_answer` takes, with its options.
    An answer rounded to at least `places` decimal places passes.

    >>> assert_answer("2/6", "1/3")
    >>> assert_answer(0.5, "1/3")
    Traceback (most recent call last):
    AssertionError: Your answer was read as 0.5. This is not the right answer.
    """
    __tracebackhide__ = True
    typed = None if typed is ... else typed  # otter's placeholder for an answer
    if isinstance(expected, Question):
        mark = expected.check(typed, practice=practice, **options)
    else:
        mark = check_answer(typed, expected, practice=practice, **options)
    is_close = mark.verdict == "rounded" and places is not None and (mark.places or 0) >= places
    if not (mark or is_close):
        reading = f"Your answer was read as {mark.reading}. " if mark.reading else ""
        raise AssertionError(reading + mark.feedback)
