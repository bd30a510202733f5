"""Rows of plain numbers: as arrays, as Python code, and made simpler."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias, TypeVar

import numpy as np

T = TypeVar("T")

Row: TypeAlias = tuple[float, ...]
"""Floats, or ints where the array is to be one of integers."""
Rows: TypeAlias = tuple[Row, ...]


def row_of(numbers: Any, dtype: type = float) -> Row:
    return tuple(np.asarray(numbers, dtype=dtype).tolist())


def rows_of(numbers: Any, dtype: type = float) -> Rows:
    return tuple(row_of(row, dtype) for row in numbers)


def literal(given: Any) -> str:
    """Code that gives back this very number, or these nested sequences of them as lists."""
    if isinstance(given, tuple | list):
        return f"[{', '.join(map(literal, given))}]"
    return "np.nan" if isinstance(given, float) and math.isnan(given) else repr(given)


def array_code(name: str, numbers: Sequence[Any] | None) -> str:
    return wrapped(f"{name} = " + ("None" if numbers is None else f"np.array({literal(numbers)})"))


def wrapped(statement: str) -> str:
    """A statement that is broken, inside its brackets, into lines of moderate length."""
    return textwrap.fill(
        statement, 96, subsequent_indent="    ", break_long_words=False, break_on_hyphens=False
    )


def fewer(items: tuple[T, ...], least: int = 1) -> Iterator[tuple[T, ...]]:
    """The items without a run of them: without a half first, and in the end without just one."""
    size = len(items)
    while size:
        for start in reversed(range(0, len(items), size)):
            if len(kept := items[:start] + items[start + size :]) >= least:
                yield kept
        size = (size + 1) // 2 if size > 1 else 0


def plainer(row: Row) -> Iterator[Row]:
    """The row with one number replaced by 0, by 1 or by its whole part, if that is a step down."""
    for at, old in enumerate(row):
        whole = [int(old)] if math.isfinite(old) and abs(old) > 1 else []
        for new in () if old == 0 else (0, 1, *whole):
            if new != old:
                yield with_item(row, at, type(old)(new))


def with_item(items: tuple[T, ...], at: int, item: T) -> tuple[T, ...]:
    return (*items[:at], item, *items[at + 1 :])


def picked(row: Row, places: Sequence[int]) -> Row:
    return tuple(row[at] for at in places)
