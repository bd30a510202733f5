"""Make a failure small enough for a bug report."""

from __future__ import annotations

from dataclasses import replace

from exactshap.validation._cases import Case
from exactshap.validation._comparing.comparison import Comparison
from exactshap.validation._diagnosing.diagnosis import diagnose
from exactshap.validation._validating.result import Result
from exactshap.validation._validating.trial import Trial

EFFORT = 300
"""What one failure may cost. The clock plays no part, so the result is always the same."""

_COST_OF_A_NEW_PROCESS = 75


def shrink(failure: Result, trial: Trial) -> Result:
    """Take a simpler case for as long as one shows the same failure.

    A hang is left as it is, since each step would take the whole timeout.
    """
    best, effort, tried = failure, EFFORT * (failure.outcome != "timed out"), set[str]()
    candidates = failure.case.simpler()
    with trial.caller:
        while effort > 0 and (case := next(candidates, None)) is not None:
            if (code := case.code()) in tried:  # steps of different kinds can meet
                continue
            tried.add(code)
            effort -= case.cost
            if not _has_an_answer(case):
                continue
            result = trial(case)
            if result.outcome == "timed out":
                break
            effort -= _COST_OF_A_NEW_PROCESS * result.is_fatal
            if _is_like(result, failure):
                best, candidates = result, case.simpler()
    return replace(best, _trial=None)


def _has_an_answer(case: Case) -> bool:
    try:
        return case.exact is not None
    except Exception:  # a library may refuse the simpler data, with an exception of its own
        return False


def _is_like(result: Result, failure: Result) -> bool:
    """Whether it is the same kind of crash, or wrong in the same part and for the same cause."""
    if (result.outcome, result.is_fatal) != (failure.outcome, failure.is_fatal):
        return False
    new, old = result.comparison, failure.comparison
    if new is None or old is None:
        return result.reason.partition(":")[0] == failure.reason.partition(":")[0]
    if (new._truth.is_interactions, bool(new.wrong)) != (
        old._truth.is_interactions,
        bool(old.wrong),
    ):
        return False
    causes = old.diagnosis.causes
    if not causes:
        return new.problem is None
    return set(causes) <= set(_causes_among(new, causes))


def _causes_among(found: Comparison, causes: tuple[str, ...]) -> tuple[str, ...]:
    return diagnose(found, likely=causes, is_thorough=False).causes
