"""What `validate` finds."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from exactshap._errors import InputError
from exactshap._formats.reading import PathLike
from exactshap._formats.writing import write_text
from exactshap.validation._cases import Case
from exactshap.validation._comparing.comparison import Comparison
from exactshap.validation._diagnosing.diagnosis import Diagnosis

if TYPE_CHECKING:
    from exactshap.validation._validating.axioms import AxiomResult
    from exactshap.validation._validating.trial import Trial

Outcome: TypeAlias = Literal["passed", "failed", "crashed", "timed out", "unsupported", "skipped"]

FAULTS = ("failed", "crashed", "timed out")
STATUSES = ("passed", *FAULTS, "expected failure", "unexpected pass", "unsupported", "skipped")


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """What came of one case. A failure is diagnosed and shrunk when that is first asked for."""

    case: Case
    outcome: Outcome
    """What happened, whether or not that was expected."""
    reason: str = ""
    """Why there are no numbers to compare, if there are none."""
    comparisons: tuple[Comparison, ...] = ()
    """That of the values, and then that of the interactions if there are any."""
    expected: str = ""
    """Why the case was expected to fail, if it was."""
    is_fatal: bool = False
    """Whether the subject's process was lost."""
    answer: Any = field(default=None, kw_only=True)
    """What the subject returned."""
    _trial: Trial | None = field(default=None, kw_only=True)

    @property
    def id(self) -> str:
        return self.case.id

    @property
    def status(self) -> str:
        """The outcome, or else "expected failure" or "unexpected pass"."""
        if self.expected and self.outcome in FAULTS:
            return "expected failure"
        return "unexpected pass" if self.expected and self.outcome == "passed" else self.outcome

    @property
    def comparison(self) -> Comparison | None:
        """The first that fails, or else that of the values."""
        return min(self.comparisons, key=lambda each: each.ok, default=None)

    @property
    def max_error(self) -> Any:
        return None if self.comparison is None else self.comparison.max_error

    @property
    def diagnosis(self) -> Diagnosis:
        """Why the numbers are wrong, as text with `causes`. It is "" unless they are."""
        return Diagnosis("") if self.comparison is None else self.comparison.diagnosis

    @cached_property
    def smallest(self) -> Result:
        """The same failure, on the simplest case that was found to show it."""
        from exactshap.validation._validating.shrinking import shrink

        return (
            self if self._trial is None or self.outcome not in FAULTS else shrink(self, self._trial)
        )

    @cached_property
    def script(self) -> str:
        """A short program that shows the failure without exactshap. It is "" if there is none."""
        from exactshap.validation._validating.script import script_of

        if self._trial is None or self.outcome not in FAULTS:
            return ""
        with self._trial.caller:
            return script_of(self, self._trial.caller)

    def __repr__(self) -> str:
        return f"<Result {self.id}: {self.status}>"

    def __str__(self) -> str:
        from exactshap.validation._reporting.validation import result_document

        return str(result_document(self))


@dataclass(frozen=True, eq=False, repr=False)
class Validation:
    """What `validate` returns. It is true if `ok`, and prints as a report.

    >>> from exactshap.validation import validate
    >>> found = validate(lambda worths, D: [worths[-1]], kind="game", only="one-player")
    >>> found.counts, found.causes
    ({'passed': 1, 'failed': 1}, {'empty-coalition': ['game/one-player-base']})
    >>> found["game/one-player-base"].smallest.case.worths
    (1.0, 0.0)
    """

    subject: str
    kind: str
    results: tuple[Result, ...]

    @property
    def ok(self) -> bool:
        """Whether no case failed, other than as expected, and at least one passed."""
        return not self.failures and any(each.outcome == "passed" for each in self.results)

    @property
    def failures(self) -> list[Result]:
        """The cases that failed, crashed or timed out, and were not expected to."""
        return [each for each in self.results if each.status in FAULTS]

    @property
    def counts(self) -> dict[str, int]:
        counted = Counter(each.status for each in self.results)
        return {status: counted[status] for status in STATUSES if counted[status]}

    @property
    def causes(self) -> dict[str, list[str]]:
        """The failures' ids by cause, commonest first: a slip, "unknown", or how it crashed."""
        ids: dict[str, list[str]] = {}
        for each in self.failures:
            others = ("unknown",) if each.outcome == "failed" else (each.outcome,)
            for cause in each.diagnosis.causes or others:
                ids.setdefault(cause, []).append(each.id)
        return dict(sorted(ids.items(), key=lambda item: -len(item[1])))

    @cached_property
    def axioms(self) -> Mapping[str, AxiomResult]:
        """For each axiom, whether the subject's answers meet it."""
        from exactshap.validation._validating.axioms import check_axioms

        return check_axioms(self.results)

    def to_json(self, path: PathLike | None = None) -> str:
        """The report as JSON with a format version. It is written to `path`, if given."""
        from exactshap.validation._reporting.validation_json import validation_json

        text = validation_json(self)
        if path is not None:
            write_text(path, text)
        return text

    def write_scripts(self, folder: PathLike) -> list[Path]:
        """Write a script for each failure into a folder, and return their paths."""
        make_folder(folder)
        with self._one_worker():
            scripts = {each.id: each.script for each in self.failures if each.script}
        paths = [Path(folder, f"{key.replace('/', '_').replace('-', '_')}.py") for key in scripts]
        for path, script in zip(paths, scripts.values(), strict=True):
            write_text(path, script)
        return paths

    def _one_worker(self) -> AbstractContextManager[Any]:
        trials = (each._trial for each in self.results if each._trial is not None)
        return next((trial.caller for trial in trials), nullcontext())

    def __getitem__(self, case_id: str) -> Result:
        return {each.id: each for each in self.results}[case_id]

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        counts = ", ".join(f"{count} {status}" for status, count in self.counts.items())
        return f"<Validation of {self.subject}: {counts}>"

    def __str__(self) -> str:
        from exactshap.validation._reporting.validation import validation_document

        with self._one_worker():
            return str(validation_document(self))

    def _repr_html_(self) -> str:
        from exactshap.validation._reporting.validation import validation_document

        with self._one_worker():
            return validation_document(self)._repr_html_()


def make_folder(folder: PathLike) -> None:
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {folder}: {error.strerror}") from None
