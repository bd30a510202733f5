"""A symbol in payoffs or in a second game stands for the game's symbol of the same name."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from exactshap._errors import InputError
from exactshap._numbers.kinds import Expr, Number, is_sympy, symbols_in


def by_name(worths: Iterable[Number]) -> dict[str, Expr]:
    return {symbol.name: symbol for symbol in symbols_in(*worths)}


def with_symbols(number: Any, symbols: Mapping[str, Expr]) -> Any:
    """Text gives plain symbols, and SymPy tells those from any that have assumptions."""
    if not is_sympy(number):
        return number
    import sympy

    others = {x: symbols[x.name] for x in symbols_in(number) if symbols.get(x.name, x) != x}
    for other in others:
        if other != sympy.Symbol(other.name):
            raise InputError(
                f"two different symbols are called {other.name}: use the one that the game has"
            )
    return number.xreplace(others)
