"""Symbols in JSON: each has a plain key in expressions, and its name and assumptions beside."""

from __future__ import annotations

import re
from decimal import Decimal
from fractions import Fraction
from typing import Any

from exactshap._errors import ExactShapError, InputError
from exactshap._numbers.coerce import to_number
from exactshap._numbers.kinds import Expr, Number, symbols_in, to_sympy
from exactshap._numbers.printing import as_text


class SymbolWriter:
    """Writes numbers as text, and collects the symbols in them."""

    def __init__(self) -> None:
        self.declared: dict[str, dict[str, Any]] = {}
        self._stand_ins: dict[Expr, Expr] = {}

    def __call__(self, number: Number) -> str:
        if isinstance(number, Fraction):
            return as_text(number)
        from exactshap._numbers.grammar import read_number

        stand_ins = {symbol: self._stand_in(symbol) for symbol in symbols_in(number)}
        text = as_text(to_sympy(number).xreplace(stand_ins))
        try:
            kept = (
                read_number(text, symbols={key.name: s for s, key in stand_ins.items()}) == number
            )
        except ExactShapError:
            kept = False
        if not kept:
            raise InputError(f"{number} cannot be saved, since it would not read back the same")
        return text

    def _stand_in(self, symbol: Expr) -> Expr:
        import sympy

        if symbol not in self._stand_ins:
            if type(symbol) is not sympy.Symbol:
                raise InputError(f"{symbol} cannot be saved: it is not an ordinary Symbol")
            is_plain = re.fullmatch("[a-df-z]", symbol.name) and symbol.name not in self.declared
            key = symbol.name if is_plain else f"s{len(self.declared) + 1}"
            facts = {} if symbol == sympy.Symbol(symbol.name) else _fewest_facts(symbol)
            self.declared[key] = {"name": symbol.name, "assumptions": facts}
            self._stand_ins[symbol] = sympy.Symbol(key, **facts)
        return self._stand_ins[symbol]


def _fewest_facts(symbol: Expr) -> dict[str, bool]:
    """The assumptions without those that follow from the others."""
    import sympy

    facts = dict(symbol.assumptions0)
    for fact in sorted(facts, key=lambda fact: (facts[fact], -len(fact), fact)):
        fewer = {name: truth for name, truth in facts.items() if name != fact}
        if sympy.Symbol(symbol.name, **fewer) == symbol:
            facts = fewer
    return facts


class SymbolReader:
    """Reads numbers in which the declared keys stand for their symbols."""

    def __init__(self, declared: dict[str, dict[str, Any]]) -> None:
        self._symbols = {key: _symbol(key, entry) for key, entry in declared.items()}

    def __call__(self, value: object) -> Number:
        if isinstance(value, str) and re.fullmatch(r"-?[0-9]+(/0*[1-9][0-9]*)?", value):
            above, _, below = value.partition("/")  # of any length, unlike typed text
            return Fraction(int(Decimal(above)), int(Decimal(below or 1)))
        if not isinstance(value, str) or not self._symbols:
            return to_number(value)
        from exactshap._numbers.grammar import read_number

        used = {
            key: self._symbols[key]
            for key in re.findall(r"[^\W\d]\w*", value)
            if key in self._symbols
        }
        return read_number(value, symbols=used)


def _symbol(key: str, entry: dict[str, Any]) -> Expr:
    import sympy

    facts = entry.get("assumptions", {})
    if not all(isinstance(truth, bool) for truth in facts.values()):
        raise InputError(f"each assumption on the symbol {key} must be true or false")
    try:
        return sympy.Symbol(entry.get("name", key), **facts)
    except ValueError:
        raise InputError(f"the assumptions on the symbol {key} contradict one another") from None
