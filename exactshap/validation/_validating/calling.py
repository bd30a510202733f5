"""Call a subject, and say what came of it."""

from __future__ import annotations

import inspect
import reprlib
import traceback
from collections.abc import Callable, Iterator, Mapping, ValuesView
from typing import Any, Literal, NamedTuple, Self, TypeAlias

from exactshap._errors import InputError, InputTypeError
from exactshap.validation._cases import Case
from exactshap.validation._validating.subject_code import subject_code

Subject: TypeAlias = Callable[..., Any]

_LONGEST_REASON = 300


class Reply(NamedTuple):
    status: Literal["answered", "crashed", "timed out", "unsupported"]
    answer: Any = None
    reason: str = ""
    is_fatal: bool = False
    """Whether it cost the process that the subject ran in."""


class Caller:
    """Calls a subject in this process. `ask` is used inside `with caller:`, which may be nested."""

    timeout: float | None = None

    def __init__(self, subject: Subject) -> None:
        self.subject = subject

    def ask(self, case: Case, **options: Any) -> Reply:
        return reply_of(self.subject, case.arguments(), {**case.options, **options})

    def require_fit(self, case: Case) -> None:
        """Refuse a subject that cannot be called as this kind of case calls it."""
        require_signature(self.subject, case.kind, case.parameters)

    def code(self) -> str:
        """Python that defines `subject`."""
        return subject_code(self.subject)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        return None


def reply_of(subject: Subject, arguments: tuple[Any, ...], options: Mapping[str, Any]) -> Reply:
    try:
        return Reply("answered", _plain(subject(*arguments, **options)))
    except NotImplementedError as error:
        return Reply("unsupported", reason=_first_line(error) or "NotImplementedError")
    except (Exception, SystemExit) as error:  # the subject is the user's code
        if isinstance(error, TypeError) and _is_about_output(error, options):
            return Reply("unsupported", reason="the subject has no parameter `output`")
        return Reply("crashed", reason=describe(error))


def require_signature(subject: Any, kind: str, parameters: tuple[str, ...]) -> None:
    call = f"subject({', '.join(parameters)})"
    if not callable(subject):
        raise InputTypeError(f"the subject must be a function, {call}, not {reprlib.repr(subject)}")
    try:
        inspect.signature(subject).bind(*parameters)
    except ValueError:  # compiled code may not tell its signature
        return
    except TypeError as error:
        raise InputError(f"the kind {kind!r} calls {call}, which does not fit: {error}") from None


def describe(error: BaseException) -> str:
    """The error in one line, with the place at which it was raised."""
    frames = traceback.extract_tb(error.__traceback__)[1:]
    place = f" (in {frames[-1].name}, line {frames[-1].lineno})" if frames else ""
    return ": ".join(filter(None, [type(error).__name__, _first_line(error)])) + place


def _first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0][:_LONGEST_REASON]


def _is_about_output(error: TypeError, options: Mapping[str, Any]) -> bool:
    """The message is asked, and not the signature, since a wrapper passes on any keyword."""
    refusals = ("unexpected keyword argument 'output'", "takes no keyword arguments")
    return "output" in options and any(each in str(error) for each in refusals)


def _plain(answer: Any) -> Any:
    """The answer in containers that any process knows, and that the subject cannot use again."""
    if type(answer).__module__.partition(".")[0] == "exactshap":
        return answer
    if isinstance(answer, Mapping):
        return {key: _plain(each) for key, each in answer.items()}
    if isinstance(answer, list | tuple | Iterator | ValuesView):
        return list(map(_plain, answer))
    return answer.copy() if hasattr(answer, "copy") else answer
