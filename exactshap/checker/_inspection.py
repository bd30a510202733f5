"""Look for what a rule can depend on without asking a worth: types, identity, chance and memory.

Unknowns cannot notice `type(x)`, `x is y`, a random number or a counter. So the code that a rule
runs is read, its path through that code is compared with its path on fractions, and the data that
it can reach is compared before and after. This guards against honest mistakes. It is not a sandbox.
"""

from __future__ import annotations

import builtins
import dis
import gc
import math
import operator
import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from functools import lru_cache, partial
from itertools import count, islice, pairwise
from random import Random
from types import BuiltinMethodType, CodeType, FrameType, FunctionType, MethodType, ModuleType
from typing import Any, TypeVar

from exactshap._base.game import Game
from exactshap.checker._statement import Rule
from exactshap.rules import Interactions

T = TypeVar("T")

MAX_OBJECTS = 20_000
MAX_CONSTANTS = 12
NEAREST_OBJECTS = 500
"""The rule's own constants are among so many. Further off are those of its libraries."""

_OUTSIDE = {
    "concurrent", "datetime", "multiprocessing", "os", "posix", "random", "secrets", "subprocess",
    "threading", "time", "uuid",
}  # fmt: skip
_CHANCE = {"default_rng", "environ", "random", "urandom"}
_DROP_ZEROS = {each.__code__: each.__qualname__ for each in (Game.dividends, Interactions.nonzero)}


@contextmanager
def _no_collection() -> Iterator[None]:
    """The garbage collector runs other people's code at any moment, which is not the rule's."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@_no_collection()
def watched(rule: Rule, call: Callable[[], T]) -> tuple[T, str]:
    """The result of a call of the rule, and what it did that no proof can cover, if anything."""
    doubts: list[str] = []
    seen: set[CodeType] = set()

    def on_event(frame: FrameType, event: str, argument: Any) -> None:
        if event == "call":
            doubts.extend(_doubts_on_entry(frame, seen))
        elif event == "c_call" and _is_users(frame.f_globals.get("__name__")):
            is_random = isinstance(getattr(argument, "__self__", None), Random)
            if is_random or getattr(argument, "__module__", "") in _OUTSIDE:
                doubts.append(f"calls {argument.__name__}(), whose result is not the game's doing")
            elif argument in (operator.is_, operator.is_not):
                doubts.append("compares objects with `is`")

    before, profiler = _state(rule), sys.getprofile()
    sys.setprofile(on_event)
    try:
        result = call()
    finally:
        sys.setprofile(profiler if callable(profiler) else None)
    if [mark for _, mark in _state(rule)] != [mark for _, mark in before]:
        doubts.append("changes data that outlives the call, so its next answer may differ")
    return result, next(iter(doubts), "")


@_no_collection()
def path_of(call: Callable[[], object]) -> int:
    """A fingerprint of the instructions that a call runs in the user's code, or 0 for none."""
    fingerprint = 0

    def on_step(frame: FrameType, event: str, _: Any) -> Any:
        nonlocal fingerprint
        fingerprint = hash((fingerprint, frame.f_code.co_firstlineno, frame.f_lasti))
        return on_step

    def on_call(frame: FrameType, event: str, _: Any) -> Any:
        if not _is_users(frame.f_globals.get("__name__")):
            return None
        frame.f_trace, frame.f_trace_opcodes = on_step, True
        return on_step

    tracer = sys.gettrace()
    sys._getframe().f_trace_opcodes = True  # Python 3.12 wants some frame to ask before settrace
    sys.settrace(on_call)
    try:
        call()
    finally:
        sys.settrace(tracer)
    return fingerprint


def constants_in(rule: Rule) -> tuple[list[Fraction], list[Any]]:
    """The numbers and the possible labels that a rule mentions. A fault may wait for just those."""
    found = [
        x
        for x in islice(_reachable(rule), NEAREST_OBJECTS)
        if (type(x) in (int, Fraction, float) and abs(x) < math.inf)
        or (type(x) is str and 0 < len(x) < 20)
    ]
    numbers = (Fraction(x) for x in found if type(x) is not str and x not in (0, 1, -1, 2))
    labels = (x for x in found if type(x) in (int, str))
    return list(dict.fromkeys(numbers))[:MAX_CONSTANTS], list(dict.fromkeys(labels))[:MAX_CONSTANTS]


@lru_cache(maxsize=1024)
def _is_users(module: object) -> bool:
    package = str(module).partition(".")[0]
    if package.startswith("namedtuple_"):  # the constructors that `collections` writes
        return False
    return package not in ("exactshap", "numpy", "sympy") and package not in sys.stdlib_module_names


def _doubts_on_entry(frame: FrameType, seen: set[CodeType]) -> Iterator[str]:
    code, module = frame.f_code, str(frame.f_globals.get("__name__"))
    if not _is_users(module):
        if frame.f_back is not None and _is_users(frame.f_back.f_globals.get("__name__")):
            if name := _DROP_ZEROS.get(code):
                yield f"calls {name}, which compares each with 0 in order to leave it out"
            elif module.partition(".")[0] in _OUTSIDE:
                yield f"uses {module}, whose results are not the game's doing"
    elif code not in seen:
        seen.add(code)
        for previous, instruction in pairwise(_instructions(code)):
            name = instruction.argval
            if instruction.opname == "IS_OP" and previous.opname != "LOAD_CONST":
                yield "compares objects with `is`"
            elif instruction.opname == "LOAD_GLOBAL":
                target = frame.f_globals.get(name, vars(builtins).get(name))
                if target is type or target is id:
                    yield f"uses {target.__name__}(), which tells a stand-in from a number"
        for name in sorted(_CHANCE.intersection(code.co_names)):
            yield f"uses {name}, whose results are not the game's doing"


@lru_cache(maxsize=256)
def _instructions(code: CodeType) -> list[dis.Instruction]:
    return list(dis.get_instructions(code))


def _state(rule: Rule) -> list[tuple[object, object]]:
    """Each object that the rule can reach, with a mark that changes when the object does."""

    def mark(x: Any) -> object:
        if type(x) in (int, float, str, Fraction, count):
            return id(x) if type(x) is int and x.bit_length() > 1000 else repr(x)
        if isinstance(x, Random):
            return x.getstate()
        if str(type(x).__module__).startswith("numpy"):
            generator = getattr(x, "bit_generator", getattr(x, "_bit_generator", None))
            return x.tobytes() if hasattr(x, "tobytes") else repr(getattr(generator, "state", 0))
        if isinstance(x, Iterator):
            return object()  # there is no telling whether it has moved on
        return len(x) if isinstance(x, list | dict | set | deque) else id(x)

    return [(x, mark(x)) for x in _reachable(rule)]


def _reachable(rule: Rule) -> Iterator[Any]:
    waiting: deque[Any] = deque([rule])
    seen: dict[int, object] = {}
    while waiting and len(seen) < MAX_OBJECTS:
        x = waiting.popleft()
        if issubclass(type(x), (int, str)) or id(x) not in seen:
            seen[id(x)] = x
            if type(x).__name__ != "Unknown":
                yield x
                waiting.extend(islice(_parts(x), MAX_OBJECTS))


def _parts(x: Any) -> Iterator[Any]:
    if isinstance(x, dict):
        yield from (part for item in x.items() for part in item)
    elif isinstance(x, list | tuple | set | frozenset | deque):
        yield from x
    elif isinstance(x, partial):
        yield from (x.func, x.args, x.keywords)
    elif isinstance(x, MethodType | BuiltinMethodType):
        yield from (getattr(x, "__func__", None), x.__self__)
    elif isinstance(x, staticmethod | classmethod) or type(x) is type(_is_users):  # lru_cache
        yield x.__wrapped__
    elif isinstance(x, FunctionType):
        if _is_users(x.__module__):
            yield from _used_by(x)
    elif isinstance(x, ModuleType):
        if _is_users(x.__name__):
            yield from (each for name, each in vars(x).items() if not name.startswith("__"))
    elif isinstance(x, type):
        if _is_users(x.__module__):
            yield from (each for name, each in vars(x).items() if name != "__module__")
    elif _is_users(type(x).__module__) or type(x).__name__ == "SimpleNamespace":
        attributes = getattr(x, "__dict__", None)
        yield from (type(x), gc.get_referents(x) if attributes is None else attributes)


def _used_by(function: FunctionType) -> Iterator[Any]:
    """Its constants and defaults, and the outer variables that it reads."""
    yield from (function.__defaults__, function.__kwdefaults__, function.__dict__)
    cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
    codes = [function.__code__]
    for code in codes:
        codes.extend(each for each in code.co_consts if isinstance(each, CodeType))
        for instruction, following in pairwise(_instructions(code)):
            name = instruction.argval
            if instruction.opname == "LOAD_CONST":
                yield name
            elif following.argval == "append":
                continue  # a log that is only written to cannot change an answer
            elif instruction.opname == "LOAD_GLOBAL":
                yield function.__globals__.get(name)
            elif instruction.opname == "LOAD_DEREF" and name in cells:
                try:
                    yield cells[name].cell_contents
                except ValueError:  # not assigned yet
                    continue
