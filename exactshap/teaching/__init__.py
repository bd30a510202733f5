"""Show the working: worked steps in four formats, and figures.

The figures need matplotlib. Their modules are imported on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from exactshap.teaching._document import Document
from exactshap.teaching._steps import Steps, steps

if TYPE_CHECKING:
    from exactshap.teaching._figures.bars import plot_rules, plot_waterfall, plot_weights
    from exactshap.teaching._figures.counterexample import plot_counterexample
    from exactshap.teaching._figures.lattice import plot_lattice
    from exactshap.teaching._figures.parameter import plot_parameter
    from exactshap.teaching._figures.removal import plot_removal
    from exactshap.teaching._figures.triangle import plot_triangle

__all__ = [
    "Document",
    "Steps",
    "plot_counterexample",
    "plot_lattice",
    "plot_parameter",
    "plot_removal",
    "plot_rules",
    "plot_triangle",
    "plot_waterfall",
    "plot_weights",
    "steps",
]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'exactshap.teaching' has no attribute {name!r}")
    figure = name.removeprefix("plot_")
    home = "bars" if figure in ("rules", "waterfall", "weights") else figure
    return getattr(import_module(f"exactshap.teaching._figures.{home}"), name)


def __dir__() -> list[str]:
    return __all__
