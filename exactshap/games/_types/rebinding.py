"""Copy a function, with something else in the place of the SymPy symbols that it refers to.

In `lambda workers: workers == k`, SymPy's `==` finds 3 and k different, whatever k turns out to be.
Substituting into the answer is then too late, so k has to be replaced before the function runs.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from copy import copy
from functools import partial
from types import CellType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from exactshap._numbers.kinds import is_sympy

_LIBRARIES = ("sympy", "mpmath", "numpy", "exactshap", "fractions", "decimal", "builtins")


class Rebinding:
    """Applies `change` to each value within reach, and copies whatever holds one that changed."""

    def __init__(self, change: Callable[[Any], Any]) -> None:
        self._change = change
        self._done: dict[int, tuple[Any, Any]] = {}
        self.names: set[str] = set()
        """The global names and attributes in the code that was reached."""
        self.out_of_reach: set[str] = set()
        """Names of symbols that the code may make for itself, or get from a class or a module."""

    def __call__(self, value: Any) -> Any:
        if id(value) not in self._done:
            self._done[id(value)] = value, value  # in case it refers to itself
            changed = self._change(value)
            self._done[id(value)] = value, self._within(value) if changed is value else changed
        return self._done[id(value)][1]

    def _within(self, value: Any) -> Any:
        if type(value) in (list, tuple):
            items = list(map(self, value))
            return value if _same(items, value) else type(value)(items)
        if type(value) is dict:
            items = list(map(self, value.values()))
            return value if _same(items, value.values()) else dict(zip(value, items, strict=True))
        if isinstance(value, partial):
            return partial(self(value.func), *self(value.args), **self(value.keywords))
        if isinstance(value, MethodType):
            return MethodType(self(value.__func__), self(value.__self__))
        if isinstance(value, type | ModuleType) or _is_from_a_library(value):
            return value
        if isinstance(value, FunctionType):
            return self._function(value)
        if hasattr(value, "__wrapped__"):  # a cache, which must not remember stand-ins
            inner = self(value.__wrapped__)
            return value if inner is value.__wrapped__ else inner
        if hasattr(value, "__dict__") and (state := self(vars(value))) is not vars(value):
            value = copy(value)
            vars(value).update(state)
        return value

    def _function(self, old: FunctionType) -> FunctionType:
        codes = list(_nested(old.__code__))
        names = {name for code in codes for name in code.co_names}
        self.names |= names
        used = {name: old.__globals__[name] for name in names & old.__globals__.keys()}
        held = [cell.cell_contents for cell in old.__closure__ or ()]
        self._note_unreachable(codes, names, [*used.values(), *held])
        scope, cells = dict(old.__globals__), tuple(CellType() for _ in held)
        new = FunctionType(old.__code__, scope, old.__name__, None, cells)
        self._done[id(old)] = old, new  # a recursive function is to call its copy
        scope.update(self(used))
        for cell, content in zip(cells, held, strict=True):
            cell.cell_contents = self(content)
        new.__defaults__, new.__kwdefaults__ = self(old.__defaults__), self(old.__kwdefaults__)
        return new

    def _note_unreachable(self, codes: list[CodeType], names: set[str], values: list[Any]) -> None:
        if names & {"Symbol", "symbols", "sympify", "S"}:
            texts = [each for code in codes for each in code.co_consts if isinstance(each, str)]
            self.out_of_reach.update(" ".join(texts).replace(",", " ").split())
        for owner in values:
            if isinstance(owner, type | ModuleType):
                found = [vars(owner).get(name) for name in names]
                exprs: list[Any] = [each for each in found if is_sympy(each)]
                self.out_of_reach.update(str(s) for each in exprs for s in each.free_symbols)


def _same(new: list[Any], old: Any) -> bool:
    return all(a is b for a, b in zip(new, old, strict=True))


def _is_from_a_library(value: Any) -> bool:
    if not isinstance(value, FunctionType):
        return type(value).__module__.partition(".")[0] in _LIBRARIES
    package = (value.__module__ or "").partition(".")[0]
    return package in _LIBRARIES or package in sys.stdlib_module_names


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)
