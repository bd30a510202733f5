"""A limit on the time that one answer may take. SymPy has none of its own."""

from __future__ import annotations

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from inspect import CO_GENERATOR
from itertools import count
from types import FrameType
from typing import Any

_CALLS_BETWEEN_LOOKS = 251


class OutOfTime(BaseException):
    """Not an `Exception`, which SymPy would catch in places and carry on."""


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Raise `OutOfTime` in the block once it has used so much processor time, imports apart.

    The clock is read from Python's tracing hook, which works in any thread and on any system, as
    a signal does not. If a debugger holds that hook, the slower one for profilers is used.
    """
    before: Any
    install, before = (sys.setprofile, sys.getprofile()) if sys.gettrace() else (sys.settrace, None)
    owner, calls = sys._getframe(2), count(1)
    left, then = seconds, time.thread_time()

    def watch(frame: FrameType, event: str, _: object) -> None:
        nonlocal left, then
        if event != "call" or next(calls) % _CALLS_BETWEEN_LOOKS:
            return
        now = time.thread_time()
        spent, then = now - then, now
        if _can_stop(frame, owner):
            left -= spent
            if left < 0 and not frame.f_code.co_flags & CO_GENERATOR:  # it may be closing
                raise OutOfTime

    install(watch)
    try:
        yield
    finally:
        install(before)


def _can_stop(frame: FrameType | None, owner: FrameType) -> bool:
    """Not in an import or in z3, which would be left half done, nor where errors are ignored."""
    while frame and frame is not owner:
        in_z3 = frame.f_globals.get("__name__", "").startswith("z3")
        if in_z3 or frame.f_code.co_name in ("_find_and_load", "__del__", "__exit__"):
            return False
        frame = frame.f_back
    return True
