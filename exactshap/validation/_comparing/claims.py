"""Whatever an implementation returns, lined up with the exact values that it claims to be."""

from __future__ import annotations

import re
import reprlib
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

import numpy as np

from exactshap._base.allocation import Allocation
from exactshap._base.players import EMPTY, Players, is_group, members_of, show_players
from exactshap._errors import ExactShapError, InputError
from exactshap._numbers.coerce import to_number
from exactshap._numbers.kinds import Number
from exactshap.models._columns import Array, is_frame
from exactshap.rules._interactions import Interactions
from exactshap.validation._comparing.precision import is_decimal_text
from exactshap.validation._comparing.truth import Truth, stated_base

_BASE = re.compile(r"\(?(bias|base([ _]?values?)?|expected[ _]value|intercept)\)?", re.IGNORECASE)


class ShapeError(InputError):
    """The claim does not have one entry for each exact value."""


@dataclass(frozen=True)
class Claim:
    """The cells as they were given, since their type and digits tell how they were rounded."""

    keys: Sequence[Hashable]
    """The player or coalition of each cell. A matrix has two cells for each pair."""
    cells: Sequence[Any]
    base: Any = None
    is_base_apart: bool = False
    """Whether the base value was given by itself, and so printed to digits of its own."""


def read_claim(claimed: Any, truth: Truth) -> Claim:
    """A list, array, mapping, pandas object, or one of shap's or shapiq's results."""
    if hasattr(claimed, "interaction_lookup"):
        return _from_shapiq(claimed, truth)
    if hasattr(claimed, "base_values"):
        return _from_shap(claimed, truth)
    if isinstance(claimed, Allocation | Interactions):
        return replace(_from_labelled(claimed, truth), base=stated_base(claimed))
    if isinstance(claimed, Mapping) and "values" in claimed and is_group(claimed["values"]):
        part = "interactions" if truth.is_interactions and "interactions" in claimed else "values"
        return replace(read_claim(claimed[part], truth), base=base_in(claimed))
    if is_frame(claimed):
        return _from_frame(claimed, truth)
    if hasattr(claimed, "iloc") and not truth.is_interactions:
        return _from_array(claimed.to_numpy(), truth, list(claimed.index))
    if hasattr(claimed, "items"):
        return _from_labelled(claimed, truth)
    return _from_array(as_cells(claimed), truth)


def is_base_name(name: Hashable) -> bool:
    return isinstance(name, str) and _BASE.fullmatch(name) is not None


def base_in(parts: Mapping[Any, Any]) -> Any:
    """The base value beside "values". Under another of its names, it must not pass unjudged."""
    return next((part for name, part in parts.items() if is_base_name(name)), None)


def as_cells(given: Any) -> Array:
    """An array in which every number keeps its type, and masked ones are missing."""
    if np.ma.isMaskedArray(given):
        return np.where(np.ma.getmaskarray(given), np.nan, given.data)
    if hasattr(given, "toarray"):  # a sparse matrix
        return np.asarray(given.toarray())
    if hasattr(given, "__array__"):
        return np.asarray(given)
    if isinstance(given, Mapping):
        raise ShapeError("the claim has a mapping where plain numbers are needed")
    if not is_group(given) or isinstance(given, set | frozenset):
        return np.array(given, dtype=object)
    parts = [as_cells(each) if is_group(each) else each for each in given]
    shapes = {getattr(part, "shape", ()) for part in parts}
    if len(shapes) > 1:
        raise ShapeError("the rows of the claim are not all of one length")
    cells = np.empty((len(parts), *next(iter(shapes), ())), dtype=object)
    # NumPy's own conversion to objects would turn each float32 into a Python float.
    flat = [c for part in parts for c in (part.flat if isinstance(part, np.ndarray) else [part])]
    cells.reshape(-1)[:] = np.fromiter(flat, dtype=object, count=len(flat))
    return cells


def number_in(cell: Any) -> Number | None:
    """The exact value of a cell, or None if it holds no finite number."""
    try:
        if is_decimal_text(cell):
            return to_number(Decimal(cell))
        if isinstance(cell, str) and cell.strip().lstrip("+-").lower() in _NOT_NUMBERS:
            return None
        return to_number(cell)
    except (ExactShapError, ArithmeticError):
        return None


_NOT_NUMBERS = {"", "nan", "na", "n/a", "<na>", "none", "null", "inf", "infinity"}


def places_by_name(names: Sequence[Any] | None, players: Players) -> list[int]:
    """The column of each player: by name if both sides have names, and else by position."""
    D = len(players)
    if names is None:
        return list(range(D))
    for spelling in (lambda label: label, str, lambda label: str(label).replace(" ", "_")):
        place = {spelling(name): at for at, name in enumerate(names)}
        if len(names) == len(place) == D and place.keys() == set(map(spelling, players)):
            return [place[spelling(player)] for player in players]
    stand_ins = (list(range(D)), [f"Feature {at}" for at in range(D)])  # of pandas, and of shap
    are_words = len(set(names)) == len(names) == D and all(isinstance(n, str) for n in names)
    if list(names) in stand_ins or (are_words and players == tuple(range(1, D + 1))):
        return list(range(D))
    raise ShapeError(f"the claim is for {show_players(names)}, not for {show_players(players)}")


def _from_array(cells: Array, truth: Truth, names: Sequence[Any] | None = None) -> Claim:
    players, D = truth.players, len(truth.players)
    if truth.is_interactions and cells.shape == (D, D):
        if getattr(truth.values, "order", 0) != 2:
            raise ShapeError("a matrix holds interactions to order 2, and these have another order")
        places = places_by_name(names, players)
        keys = [frozenset([i, j]) for i in players for j in players]
        return Claim(keys, list(cells[np.ix_(places, places)].flat))
    if truth.is_interactions or cells.shape != (D,):
        wanted = (D, D) if truth.is_interactions else (D,)
        raise ShapeError(f"the claim has the shape {cells.shape}, where {wanted} is needed")
    return Claim(players, list(cells[places_by_name(names, players)]))


def _from_frame(frame: Any, truth: Truth) -> Claim:
    if truth.is_interactions:
        if set(frame.index) == set(frame.columns):
            frame = frame.loc[frame.columns]
        return _from_array(frame.to_numpy(), truth, list(frame.columns))
    if 1 not in frame.shape:
        raise ShapeError(f"the claim is a table of the shape {frame.shape}, not one row or column")
    return read_claim(frame.iloc[0] if len(frame) == 1 else frame.iloc[:, 0], truth)


def _from_labelled(claimed: Any, truth: Truth) -> Claim:
    labels, cells = list(claimed.keys()), [cell for _, cell in claimed.items()]
    if not truth.is_interactions:
        if set(map(str, labels)) != set(map(str, truth.players)) and set(labels) != {
            *truth.players
        }:
            raise ShapeError(
                f"the claim is for {show_players(labels)}, not for {show_players(truth.players)}"
            )
        return Claim(truth.players, [cells[at] for at in places_by_name(labels, truth.players)])
    keys = [frozenset(members_of(label)) for label in labels]
    known = set(keys)
    for key in keys:
        if key not in truth.values:
            raise ShapeError(f"the claim has an entry for {reprlib.repr(set(key))}, which is extra")
    for key in truth.values:
        if key and key not in known:
            raise ShapeError(f"the claim has no entry for {truth.name(key)}")
    return Claim(keys, cells)


def _from_shap(explanation: Any, truth: Truth) -> Claim:
    """One row's Explanation, which may still have an axis for the rows and one for the outputs."""
    cells, rank = np.asarray(explanation.values), 1 + truth.is_interactions
    base = None if explanation.base_values is None else np.ravel(explanation.base_values)
    if cells.shape[: rank + 1] == (1, *[len(truth.players)] * rank):
        cells = cells[0]
    if cells.ndim == rank + 1 and len(cells) == len(truth.players):
        k = 0 if cells.shape[-1] == 1 else truth.output
        if k is not None and k < cells.shape[-1]:
            base = base[[k]] if base is not None and len(base) == cells.shape[-1] else base
            cells = cells[..., k]
    names = explanation.feature_names
    claim = _from_array(cells, truth, None if names is None else list(names))
    if base is not None and len(base) != 1:
        raise ShapeError(f"the claim has {len(base)} base values for one row")
    return replace(claim, base=None if base is None else base[0])


def _from_shapiq(found: Any, truth: Truth) -> Claim:
    """shapiq counts players from 0, and leaves out entries that are 0."""
    players = truth.players
    if found.n_players != len(players):
        raise ShapeError(f"the claim is for {found.n_players} players, not {len(players)}")
    values = found.values
    given = {
        frozenset(players[d] for d in S): values[at] for S, at in found.interaction_lookup.items()
    }
    if not truth.is_interactions:
        cells = [given.get(frozenset([player]), 0.0) for player in players]
        return Claim(players, cells, found.baseline_value)
    if any(key not in truth.values for key in given):
        raise ShapeError(f"the claim has the order {found.max_order}, which is too high")
    keys = [key for key in truth.values if key != EMPTY]
    return Claim(keys, [given.get(key, 0.0) for key in keys], found.baseline_value)
