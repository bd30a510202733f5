"""The games on which an estimator is tried.

They have too many coalitions for a sampler to list, and interactions of three and more, without
which paired sampling is exact. No contribution is both rare and large, so errors are not very
skewed. Every number in them is exact in float64.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from exactshap._base.game import Game
from exactshap.models._columns import Array
from exactshap.models._explain import model_game

PLAYERS = 12

_X = np.array([2.0, 1, 3, 2, 1, 2, 3, 1, 2, 3, 1, 2])
_BACKGROUND = np.array([[0.0] * PLAYERS, [1, 0, 1, 0, 0, 1, 0, 0, 1, 1, 0, 0]])


def _cubic(rows: Array) -> Array:
    total: Array = np.asarray(rows) @ np.array([3, -2, 1, 2, 4, -1, 1, 3, -2, 1, 2, 1])
    return np.asarray(5 + total * total * total / 256)


def _capped(rows: Array) -> Array:
    total: Array = np.asarray(rows) @ np.array([1, 2, 1, 3, 5, 2, 4, 1, 1, 2, 3, 6])
    return np.minimum(total, 38) - 20


PROBLEMS: dict[str, Callable[[Array], Array]] = {"cubic": _cubic, "capped": _capped}


class Problem(NamedTuple):
    game: Game
    arguments: Callable[[], tuple[Any, ...]]
    """Fresh ones for each run, since a subject may write to its arrays."""


@cache
def problem(name: str, kind: str) -> Problem:
    """One game, as a subject of this kind takes it."""
    f = PROBLEMS[name]
    listed = model_game(f, _X, background=_BACKGROUND).to_vector(order="binary")
    game, worths = Game.from_vector(listed, order="binary"), np.array(listed, dtype=np.float64)
    if kind == "game":
        return Problem(game, lambda: (worths.copy(), PLAYERS))
    return Problem(game, lambda: (f, _X.copy(), _BACKGROUND.copy()))
