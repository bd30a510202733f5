"""A table of attributions, in any of the layouts that the libraries use."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from exactshap._base.players import Players, is_group
from exactshap.models._columns import Array
from exactshap.validation._comparing.claims import (
    ShapeError,
    as_cells,
    base_in,
    is_base_name,
    places_by_name,
)


class Attributions(NamedTuple):
    outputs: tuple[int | None, ...]
    values: Array
    """By row, output and player."""
    bases: Array | None
    """By row and output."""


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
    elif isinstance(claimed, Mapping) and is_group(claimed.get("values")):
        claimed, bases = claimed["values"], base_in(claimed)
    if isinstance(claimed, list | tuple):
        claimed = [_without_names(part, players) for part in claimed]
    cells = _by_row_and_output(_without_names(claimed, players), count, len(players), output_count)
    K, width = cells.shape[1:]
    if names is not None:
        cells = cells[..., _column_order([*names], players)]
    if width > len(players):
        bases, cells = cells[..., -1], cells[..., :-1]
    bases = bases if base_value is None else base_value
    if K > 1 and (output_count not in (None, K) or (output is not None and not 0 <= output < K)):
        raise ShapeError(f"the claim has {K} outputs, which does not fit the model or output=")
    bases = None if bases is None else _bases(as_cells(bases), count, K, output, output_count)
    if K == 1:
        return Attributions((output,), cells, bases)
    kept = list(range(K)) if output is None else [output]
    return Attributions(tuple(kept), cells[:, kept], None if bases is None else bases[:, kept])


def _without_names(part: Any, players: Players) -> Any:
    """A DataFrame, a Series or a mapping as cells in the players' order. Anything else as it is."""
    if hasattr(part, "base_values"):
        raise ShapeError("the claim is a list of Explanations: give one for all the rows")
    if hasattr(part, "to_pandas"):
        part = part.to_pandas()
    if not hasattr(part, "items") or hasattr(part, "toarray"):
        return part
    names = [name for name, _ in part.items()]
    # Column by column, so that float32 beside float64 stays what it is.
    cells = as_cells([column for _, column in part.items()])
    return cells[_column_order(names, players)].T


def _column_order(names: Sequence[Any], players: Players) -> list[int]:
    """The column of each player, and then that of the base value, if there is one."""
    places = list(range(len(names)))
    if len(names) == len(players):
        return places_by_name(names, players)
    if list(names) == places:  # what pandas calls columns that have no names
        return places
    bases = [at for at in places if is_base_name(names[at]) and names[at] not in players]
    if len(names) == len(players) + 1 and not bases:
        raise ShapeError("the claim has a column too many: name it base_value, or leave it out")
    rest = [at for at in places if at not in bases[:1]]
    return [rest[at] for at in places_by_name([names[at] for at in rest], players)] + bases[:1]


def _by_row_and_output(claimed: Any, n: int, D: int, output_count: int | None) -> Array:
    """An array by row, output and column. There may be one more column than players."""
    cells = as_cells(claimed)
    is_list_of_tables = isinstance(claimed, list) and any(hasattr(a, "shape") for a in claimed)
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
