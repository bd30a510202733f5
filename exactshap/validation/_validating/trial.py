"""Ask a subject about a case, and judge what it says."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

from exactshap.validation._cases import Case
from exactshap.validation._comparing.precision import precision_of
from exactshap.validation._comparing.tolerance import read_margins
from exactshap.validation._validating.calling import Caller
from exactshap.validation._validating.judging import judge_answer
from exactshap.validation._validating.result import Result


@dataclass(frozen=True)
class Trial:
    """A subject, and the terms on which it is judged."""

    caller: Caller
    precision: str | int | None = None
    tolerance: Any = None

    def __post_init__(self) -> None:
        precision_of([], self.precision)
        read_margins([] if self.tolerance is None else [self.tolerance], "tolerance")

    def __call__(self, case: Case) -> Result:
        if case.missing:
            return Result(case, "skipped", case.missing)
        reply = self.caller.ask(case)
        if reply.status != "answered":
            return Result(case, reply.status, reply.reason, is_fatal=reply.is_fatal, _trial=self)
        found = judge_answer(case, reply.answer, precision=self.precision, tolerance=self.tolerance)
        return replace(found, _trial=self)
