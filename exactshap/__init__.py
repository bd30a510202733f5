"""Exact Shapley values, in fractions or symbols.

Names are imported on first use, so that a command loads only the code that it runs.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from exactshap._base.allocation import Allocation
from exactshap._base.game import Game
from exactshap._errors import ExactShapError, FloatWarning

if TYPE_CHECKING:
    from exactshap import checker, exercises, games, models, rules, teaching, validation
    from exactshap._formats import load_game, save_game
    from exactshap.models import explain
    from exactshap.rules._shapley import shapley
    from exactshap.rules._weight import weight

__all__ = [
    "Allocation",
    "ExactShapError",
    "FloatWarning",
    "Game",
    "checker",
    "exercises",
    "explain",
    "games",
    "load_game",
    "models",
    "rules",
    "save_game",
    "shapley",
    "teaching",
    "validation",
    "weight",
]

_HOMES = {
    "explain": "models",
    "load_game": "_formats",
    "save_game": "_formats",
    "shapley": "rules",
    "weight": "rules._weight",
}
_FOLDERS = ("checker", "exercises", "games", "models", "rules", "teaching", "validation")


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"exactshap.{_HOMES[name]}"), name)
    if name in _FOLDERS:
        return import_module(f"exactshap.{name}")
    raise AttributeError(f"module 'exactshap' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
