"""A table of attributions, in any of the layouts that the libraries use."""

from __future__ import annotations

import re
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from exactshap._base.players import Players
from exactshap.models._columns import Array, is_frame
from exactshap.validation._comparing.claims import ShapeError, as_cells, places_by_name

_BASE = re.compile(r"\(?(bias|base([ _]?values?)?|expected[ _]value|intercept)\)?", re.IGNORECASE)


class Attributions(NamedTuple):
    outputs: tuple[int | None, ...]
    values: Array
    """By row, output and player."""
    bases: Array | None
    """By row and output."""


def is_base_name(name: Hashable) -> bool:
    return isinstance(name, str) and _BASE.fullmatch(name) is not None


def read_attributions(
    claimed: Any,
    base_value: Any,
    count: int,
    players: Players,
    output: int | None,
    output_count: int | None,
) -> Attributions:
    """The claim for so many rows. Columns without names are the players, in order.

    A claim with several outputs is cut down to `output`, if that is given.
    """
    names, bases = None, None
    if hasattr(claimed, "base_values"):
        claimed, bases, names = claimed.values, claimed.base_values, claimed.feature_names
    elif is_frame(claimed):
        claimed, names = _frame_cells(claimed), list(claimed.columns)
    cells = _by_row_and_output(claimed, count, len(players), output_count)
    K, width = cells.shape[1:]
    if width > len(players):
        at = _base_column(names, players)
        bases, cells = cells[..., at], np.delete(cells, at, axis=2)
        names = (
            None if names is None else [n for place, n in enumerate(names) if place != at % width]
        )
    cells = cells[..., places_by_name(None if names is None else [*names], players)]
    bases = bases if base_value is None else base_value
    if K > 1 and (output_count not in (None, K) or (output is not None and not 0 <= output < K)):
        raise ShapeError(f"the claim has {K} outputs, which does not fit the model or output=")
    bases = None if bases is None else _bases(as_cells(bases), count, K, output, output_count)
    if K == 1:
        return Attributions((output,), cells, bases)
    kept = list(range(K)) if output is None else [output]
    return Attributions(tuple(kept), cells[:, kept], None if bases is None else bases[:, kept])


def _frame_cells(frame: Any) -> Array:
    """Column by column, so that float32 beside float64 stays what it is."""
    return as_cells([column.to_numpy() for _, column in frame.items()]).T


def _by_row_and_output(claimed: Any, n: int, D: int, output_count: int | None) -> Array:
    """An array by row, output and column. There may be one more column than players."""
    cells = as_cells(claimed)
    is_list_of_tables = isinstance(claimed, list | tuple) and hasattr(
        claimed and claimed[0], "shape"
    )
    if cells.ndim == 1 and n == 1:
        cells = cells[None]
    shape, widths = cells.shape, (D, D + 1)
    if cells.ndim == 2 and shape[0] == n:
        if shape[1] in widths:
            return cells[:, None]
        if shape[1] == (output_count or 0) * (D + 1):  # LightGBM's classes, side by side
            return cells.reshape(n, -1, D + 1)
    if cells.ndim == 3:
        per_class = shape[1] == n and shape[2] in widths
        if per_class and is_list_of_tables and output_count in (None, shape[0]):
            return cells.transpose(1, 0, 2)
        if shape[:2] == (n, D) and output_count in (None, shape[2]):  # shap
            return cells.transpose(0, 2, 1)
        if (shape[0], shape[2]) == (n, D + 1):  # XGBoost and CatBoost
            return cells
        if per_class:
            return cells.transpose(1, 0, 2)
    raise ShapeError(
        f"the claim has the shape {shape}, which does not fit {n:,} rows of {D:,} features: give "
        "a column for each feature, perhaps with the base value after them"
    )


def _base_column(names: Sequence[Any] | None, players: Players) -> int:
    extra = [
        at for at, name in enumerate(names or ()) if is_base_name(name) and name not in players
    ]
    if not extra and names is not None and list(names) != list(range(len(names))):
        raise ShapeError("the claim has a column too many: name it base_value, or leave it out")
    return extra[0] if extra else -1


def _bases(given: Array, n: int, K: int, output: int | None, output_count: int | None) -> Array:
    """One base value for all, one for each output, one for each row, or a table of them."""
    if K == 1 and given.shape == (n,):
        return given[:, None]
    if K == 1 and output is not None and given.shape in ((output_count,), (n, output_count)):
        given = given[..., [output]]
    try:
        return np.broadcast_to(given, (n, K))
    except ValueError:
        raise ShapeError(
            f"the base values have the shape {given.shape}, for {n:,} rows and {K} outputs"
        ) from None
