"""The cases as a test in someone else's pytest suite."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from exactshap._errors import import_optional
from exactshap.validation._cases import Case, cases
from exactshap.validation._validating.calling import Subject
from exactshap.validation._validating.expectations import read_expectations, reason_for
from exactshap.validation._validating.result import FAULTS
from exactshap.validation._validating.trial import Trial
from exactshap.validation._validating.validate import caller_for


def as_pytest(
    subject: Subject,
    *,
    kind: str,
    only: str | Iterable[str] | None = None,
    expected_failures: Mapping[str, str] | None = None,
    precision: str | int | None = None,
    tolerance: Any = None,
    timeout: float | None = None,
) -> Callable[..., None]:
    """A test with one parameter set for each case. Give it a name that starts with `test`.

    The arguments are those of `validate`. An unsupported case is skipped, and an expected failure
    is marked `xfail`.

    >>> test_one = as_pytest(lambda v, D: [v[1] - v[0]], kind="game", only="one-player")
    """
    pytest = import_optional("pytest", extra="test")
    chosen, reasons = cases(kind, only=only), read_expectations(expected_failures, kind)
    trial = Trial(caller_for(subject, timeout), precision, tolerance)

    def parameters() -> Iterator[Any]:
        for case in chosen:
            reason = reason_for(case, reasons)
            marks = [pytest.mark.xfail(reason=reason, raises=AssertionError)] if reason else []
            yield pytest.param(case, id=case.id, marks=marks)

    def test(case: Case, request: Any) -> None:
        __tracebackhide__ = True
        # The worker, if there is one, serves all the cases, and stops when the module is done.
        trial.caller.__enter__()
        request.node.parent.addfinalizer(trial.caller.__exit__)
        trial.caller.require_fit(case)
        result = trial(case)
        if result.outcome in FAULTS:
            is_expected = bool(reason_for(case, reasons))
            raise AssertionError(result.outcome if is_expected else f"{result}\n\n{result.script}")
        if result.outcome != "passed":
            pytest.skip(f"{result.outcome}: {result.reason}")

    return pytest.mark.parametrize("case", list(parameters()))(test)  # type: ignore[no-any-return]
