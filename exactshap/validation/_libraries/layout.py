"""A library's arrays, as the answer of a subject."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from exactshap.models._columns import Array

Answer: TypeAlias = dict[str, Any]
Function: TypeAlias = Callable[[Array], Array]


def one_output(array: Any, rank: int, output: int | None, *, axis: int) -> Array:
    """The part of this rank that is for one output. A single output may have no axis."""
    found = np.asarray(array)
    return found if found.ndim == rank else np.take(found, output or 0, axis=axis)


def base_last(row: Array) -> Answer:
    """D values and then the base value, as the boosting libraries return them."""
    return {"values": row[:-1], "base_value": row[-1]}


def from_halves(matrix: Array, base_value: Any) -> Answer:
    """A matrix that has half of a pair's index in each of its two cells, and whose rows add up to
    the values. A subject gives the whole index in each cell, and the values on the diagonal."""
    whole, values = matrix + matrix.T, matrix.sum(axis=1)
    np.fill_diagonal(whole, values)
    return {"values": values, "base_value": base_value, "interactions": whole}


def unless_sampled(run: Callable[[int], Answer]) -> Answer:
    """The answer of a sampler, where the seed makes no difference and so it should be exact."""
    first, *others = map(run, range(1, 6))
    close = 1e-9 * np.abs(first["values"]).max()
    if any(np.abs(other["values"] - first["values"]).max() > close for other in others):
        raise NotImplementedError("the answer depends on the seed, so it is only an estimate")
    return first
