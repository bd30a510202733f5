"""Libraries' results, for people to read."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from exactshap.teaching._document import Block, Code, Heading, Inline, Items, Table
from exactshap.validation._libraries.adapters import Adapter
from exactshap.validation._libraries.scoring import Score
from exactshap.validation._reporting.comparison import brief
from exactshap.validation._validating.result import Result, Validation

_COLUMNS = ("Match", "Wrong", "Crash", "Convention", "Other")
_COLUMN_OF = {"passed": "Match", "failed": "Wrong", "crashed": "Crash", "timed out": "Crash"}


def score_blocks(found: Score) -> Iterator[Block]:
    """One library's section: counts, then bugs, conventions and samplers, each apart."""
    yield Heading(f"{found.library} {found.version}")
    runs = found.validations.items()
    if runs:
        header = ["Call", "Kind", *_COLUMNS]
        yield Table(header, [_counts(adapter, run) for adapter, run in runs], align="ll")
    for adapter, run in runs:
        if run.failures:
            yield Heading(f"Bugs: {adapter.call}", 2)
            yield from _bugs(run.failures)
    for column, heading in (
        ("Convention", "Conventions, which are not bugs"),
        ("Other", "Other outcomes"),
    ):
        if reasons := _reasons(found, column):
            yield from (Heading(heading, 2), Items(reasons))
    if found.estimates:
        yield Heading("As samplers", 2)
        yield Items(
            [
                " ".join([f"{adapter.call}:", each.headline, *each.failures])
                for adapter, each in found.estimates.items()
            ]
        )


def _column(adapter: Adapter, result: Result) -> str:
    is_convention = any(result.expected == each.text for each in adapter.conventions)
    return "Convention" if is_convention else _COLUMN_OF.get(result.status, "Other")


def _counts(adapter: Adapter, run: Validation) -> list[str]:
    counts = Counter(_column(adapter, each) for each in run.results)
    return [adapter.call, adapter.kind, *(str(counts[column]) for column in _COLUMNS)]


def _bugs(failures: Sequence[Result]) -> Iterator[Block]:
    groups: dict[tuple[str, ...], list[Result]] = {}
    for each in failures:
        groups.setdefault(_likeness(each), []).append(each)
    wrong = [group for group in groups.values() if group[0].outcome == "failed"]
    if wrong:
        header = ["For example", "Its error", "Wrong in", "Reproduced by", "Cases"]
        yield Table(header, [_row(group) for group in wrong], align="lrllr")
    if raised := [group for group in groups.values() if group[0].outcome != "failed"]:
        yield Items(
            [[*_some(group), f" {group[0].outcome}: {group[0].reason}"] for group in raised]
        )


def _likeness(failure: Result) -> tuple[str, ...]:
    """Failures share a row if they look the same. In trees, that takes the same removal and,
    unless it is the interactions that are wrong, the same learner."""
    if failure.outcome != "failed":
        return (failure.reason,)
    _, second, *rest = failure.id.split("/")
    if _part(failure) == "interactions":
        return ("interactions", *rest[1:], *failure.diagnosis.causes)
    return (_part(failure), _causes(failure), second, *rest[1:])


def _row(group: Sequence[Result]) -> list[Inline]:
    first = group[0]
    example = [Code(first.id), f": {first.case.description}"]
    return [example, brief(first.max_error, 2), _part(first), _causes(first), str(len(group))]


def _part(failure: Result) -> str:
    values = failure.comparisons[0]
    if values.ok:
        return "interactions"
    return "values" if values.wrong or values.problem else "base value"


def _causes(failure: Result) -> str:
    return " or ".join(failure.diagnosis.causes) or "no known slip"


def _reasons(found: Score, column: str) -> list[str]:
    """Each reason once, with the number of its cases for each call."""
    counts: dict[str, Counter[str]] = {}
    for adapter, run in found.validations.items():
        for each in run.results:
            if _column(adapter, each) == column:
                reason = each.reason if each.status == each.outcome else each.expected
                status = f"{each.status.capitalize()}: " * (column == "Other")
                counts.setdefault(status + reason, Counter())[adapter.call] += 1
    return [
        f"{reason} ({'; '.join(f'{call}: {count}' for call, count in calls.items())})"
        for reason, calls in counts.items()
    ]


def _some(group: Sequence[Result]) -> list[Inline]:
    return [Code(group[0].id), f" and {len(group) - 1} more" * (len(group) > 1)]
