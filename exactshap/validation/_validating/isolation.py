"""Call a subject in another process, so that a crash or a hang costs one case and not the run."""

from __future__ import annotations

import multiprocessing
import os
import signal
import sys
import threading
import warnings
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any, Self

from exactshap._errors import ExactShapError, InputError
from exactshap.validation._cases import Case
from exactshap.validation._validating.calling import (
    Caller,
    Reply,
    Subject,
    describe,
    reply_of,
    require_signature,
)
from exactshap.validation._validating.subject_code import subject_code

LOADING_TIME = 120
"""The seconds, at least, that importing the subject or a model's library may take."""

LONGEST_TIMEOUT = 1_000_000


class Lost(Exception):
    """The worker has died, or has been stopped for taking too long."""

    def __init__(self, reply: Reply) -> None:
        self.reply = reply


class IsolatedCaller(Caller):
    """One worker answers case after case. Another is started only when that one is lost.

    `load` is run in the worker, and returns the subject. The subject's printing goes to stderr.
    """

    timeout: float

    def __init__(self, load: Callable[[], Subject], timeout: float, code: str = "") -> None:
        is_number = isinstance(timeout, int | float) and not isinstance(timeout, bool)
        if not is_number or not 0 < timeout <= LONGEST_TIMEOUT:
            raise InputError(
                f"timeout must be a number of seconds above 0 and up to {LONGEST_TIMEOUT:,}, "
                f"not {timeout!r}"
            )
        self.load, self.timeout, self._code = load, timeout, code
        self._worker: tuple[BaseProcess, Connection] | None = None
        self._seen: set[str] = set()  # the statuses of this worker's replies
        self._depth = 0

    def ask(self, case: Case, **options: Any) -> Reply:
        """A worker may die of harm that an earlier case did, so a new one is asked to make sure."""
        earlier, reply = set(self._seen), self._ask_once(case, options)
        if not (earlier and reply.is_fatal and reply.status == "crashed"):
            return reply
        again = self._ask_once(case, options)
        if again.is_fatal or "crashed" in earlier:  # the case to blame is this, or is reported
            return again
        return reply._replace(reason=f"{reply.reason}, but only after other cases had run in it")

    def _ask_once(self, case: Case, options: dict[str, Any]) -> Reply:
        try:
            reply: Reply = self.run(reply_of, case.arguments(), {**case.options, **options})
        except Lost as lost:
            return lost.reply
        self._seen.add(reply.status)
        return reply

    def require_fit(self, case: Case) -> None:
        self.run(require_signature, case.kind, case.parameters)

    def code(self) -> str:
        if not self._code:
            with self:
                self._code = self.run(subject_code)
        return self._code

    def __enter__(self) -> Self:
        self._depth += 1
        return self

    def __exit__(self, *_: object) -> None:
        self._depth -= 1
        if not self._depth:
            self._stop()

    def run(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """`function(subject, *arguments)`, in the worker. It may raise `Lost`."""
        if self._worker is None or not self._worker[0].is_alive():
            self._start()
        assert self._worker is not None
        with suppress(OSError):  # if the worker has just died, the wait below says how
            self._worker[1].send((function, arguments))
        self._receive(max(LOADING_TIME, self.timeout))  # the clock starts once it has the model
        return self._receive(self.timeout)

    def _start(self) -> None:
        self._stop()
        # Forking is no way out: OpenMP, which the tree libraries use, hangs in a forked child.
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe()
        process = context.Process(target=_serve, args=(self.load, theirs))
        try:
            process.start()
        except Exception as error:  # pickling raises errors of several types
            raise InputError(
                "with a timeout the subject runs in another process, so it must be a function at "
                f"the top level of a module ({error})"
            ) from None
        finally:
            theirs.close()
        self._worker = process, ours
        try:
            self._receive(max(LOADING_TIME, self.timeout))
        except Lost as lost:
            raise InputError(f"the subject could not be loaded: {lost.reply.reason}") from None

    def _receive(self, seconds: float) -> Any:
        assert self._worker is not None
        process, pipe = self._worker
        try:
            if pipe.poll(seconds):
                message = pipe.recv()
            elif process.is_alive():
                self._stop()
                raise Lost(Reply("timed out", None, f"no answer in {seconds:g} s", is_fatal=True))
            else:  # a child of the worker holds the pipe open
                raise EOFError
        except (EOFError, OSError):
            process.join(1)
            reason = _cause_of_death(process.exitcode)
            self._stop()
            raise Lost(Reply("crashed", None, reason, is_fatal=True)) from None
        if isinstance(message, ExactShapError):
            raise message
        return message

    def _stop(self) -> None:
        self._seen.clear()
        if self._worker is not None:
            (process, pipe), self._worker = self._worker, None
            if hasattr(os, "killpg") and process.pid is not None:
                with suppress(OSError):  # the worker leads a group, with all that it has started
                    os.killpg(process.pid, signal.SIGKILL)
            process.kill()
            process.join()
            pipe.close()


def _cause_of_death(code: int | None) -> str:
    if code is None or code >= 0:
        return f"the process ended with exit code {code}"
    return f"the process was ended by signal {-code} ({signal.strsignal(-code)})"


def _serve(load: Callable[[], Subject], pipe: Connection) -> None:
    """The worker: it loads the subject, and then answers until it is stopped."""
    if hasattr(os, "setsid"):
        os.setsid()
    threading.Thread(target=_end_with_parent, daemon=True).start()
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    warnings.simplefilter("ignore")
    try:
        subject = load()
    except ExactShapError as error:
        pipe.send(error)
        return
    pipe.send("loaded")
    while True:
        try:
            function, arguments = pipe.recv()
        except EOFError:
            return
        pipe.send("started")
        try:
            pipe.send(function(subject, *arguments))
        except ExactShapError as error:
            pipe.send(error)
        except Exception as error:  # pickling raises errors of several types
            pipe.send(Reply("crashed", reason=f"its answer cannot be read: {describe(error)}"))


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
