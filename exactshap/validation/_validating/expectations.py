"""Failures that are known, and have a reason."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace

from exactshap._errors import InputError, InputTypeError
from exactshap.validation._cases import Case, cases
from exactshap.validation._cases.listing import require_matches
from exactshap.validation._validating.result import Result


def read_expectations(given: Mapping[str, str] | None, kind: str) -> Mapping[str, str]:
    if given is None:
        return {}
    if not isinstance(given, Mapping):
        raise InputTypeError(
            f"expected_failures must map ids or flags to reasons, not be {given!r}"
        )
    require_matches(given, cases(kind))
    require_reasons(given)
    return given


def require_reasons(given: Mapping[str, str]) -> None:
    for pattern, reason in given.items():
        if not isinstance(reason, str) or not reason.strip():
            raise InputError(f"the expected failure {pattern!r} needs a reason")


def reason_for(case: Case, reasons: Mapping[str, str]) -> str:
    """Why a case is expected to fail: the first reason for its id, a pattern or a flag, or ""."""
    return next((text for pattern, text in reasons.items() if case.matches(pattern)), "")


def with_expectations(results: Iterable[Result], reasons: Mapping[str, str]) -> tuple[Result, ...]:
    return tuple(replace(each, expected=reason_for(each.case, reasons)) for each in results)
