"""Pick rows out of a table of data, in whatever form it was given."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from exactshap.models._columns import columns_of, is_frame
from exactshap.models._trees.rows import Rows


def row_count(table: Any, what: str = "the data") -> int:
    return len(table) if isinstance(table, Rows) else len(columns_of(table, what)[1][0])


def take_rows(table: Any, positions: Iterable[int]) -> Any:
    """A table of the same kind, with the rows at these positions."""
    at = list(positions)
    if isinstance(table, Rows):
        return replace(
            table,
            numbers=table.numbers[at],
            categories={f: [cells[row] for row in at] for f, cells in table.categories.items()},
            typed={f: cells.take(at) for f, cells in table.typed.items()},
        )
    if is_frame(table):
        return table.iloc[at]
    return table[at] if isinstance(table, np.ndarray) else [table[row] for row in at]
