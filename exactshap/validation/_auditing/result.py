"""What an audit finds."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from exactshap._formats.reading import PathLike
from exactshap._formats.writing import write_text
from exactshap.validation._comparing.comparison import Comparison
from exactshap.validation._comparing.truth import nearest
from exactshap.validation._diagnosing.diagnosis import Diagnosis


@dataclass(frozen=True)
class Finding:
    """The verdict on one row, for one output."""

    row: int
    output: int | None
    comparison: Comparison
    diagnosis: Diagnosis

    @property
    def changed_signs(self) -> tuple[Hashable, ...]:
        """The features that are wrong, and claimed to push the other way than they do."""
        return tuple(
            each.key
            for each in self.comparison.entries
            if not each.ok and (nearest(each.claimed) or 0) * (nearest(each.exact) or 0) < 0
        )

    @property
    def changed_top(self) -> tuple[Hashable, Hashable] | None:
        """The claimed and the true top feature, if the claimed one is not even tied for the top."""
        entries = self.comparison.entries
        if not self.comparison.wrong or any(each.claimed is None for each in entries):
            return None
        claimed = {each.key: abs(nearest(each.claimed) or Fraction(0)) for each in entries}
        exact = {each.key: abs(nearest(each.exact) or Fraction(0)) for each in entries}
        theirs = max(claimed, key=lambda key: (claimed[key], exact[key]))
        ours = max(exact, key=exact.__getitem__)
        return (theirs, ours) if exact[ours] - exact[theirs] > self.comparison.tolerance else None


@dataclass(frozen=True, repr=False)
class Audit:
    """What `audit` returns. It is true if every row matches, and prints as a report.

    >>> from exactshap.validation import audit
    >>> found = audit(lambda X: X[:, 0] * X[:, 1], [[2, 3]], [[3, 2]], baseline=[1, 1])
    >>> found.causes, found.findings[0].changed_top
    ({'permuted': [0]}, (1, 2))
    """

    findings: tuple[Finding, ...]
    """One for each row and output, with `row`, `output`, `comparison`, `diagnosis`,
    `changed_signs` and `changed_top`."""
    game: Mapping[str, Any]
    """Which game was solved: the model, removal, background, outputs and features."""
    versions: Mapping[str, str]
    """Of the libraries installed where the audit ran."""

    @property
    def ok(self) -> bool:
        return not self.wrong

    @property
    def wrong(self) -> list[Finding]:
        return [each for each in self.findings if not each.comparison.ok]

    @property
    def row_count(self) -> int:
        return self.findings[-1].row + 1

    @property
    def wrong_rows(self) -> list[int]:
        """The positions, from 0, of the rows that do not match for some output."""
        return sorted({each.row for each in self.wrong})

    @property
    def max_error(self) -> Any:
        return max((each.comparison.max_error for each in self.findings), key=size_of)

    @property
    def tolerance(self) -> Fraction:
        """The largest error that is allowed in any value. Each row has a tolerance of its own."""
        return max(each.comparison.tolerance for each in self.findings)

    @property
    def tolerance_rule(self) -> str:
        return "; or ".join(dict.fromkeys(each.comparison.tolerance_rule for each in self.findings))

    @property
    def causes(self) -> dict[str, list[int]]:
        """The rows that each slip reproduces, commonest first. The rest are under "unknown"."""
        rows: dict[str, set[int]] = {}
        for each in self.wrong:
            for cause in each.diagnosis.causes or ("unknown",):
                rows.setdefault(cause, set()).add(each.row)
        return {cause: sorted(rows[cause]) for cause in sorted(rows, key=lambda c: -len(rows[c]))}

    @property
    def diagnosis(self) -> str:
        """The causes in words, or "" if every row matches."""
        from exactshap.validation._reporting.audit import cause_sentences

        return " ".join(cause_sentences(self))

    def to_html(self, path: PathLike | None = None) -> str:
        """The report as one page that needs no other file. It is written to `path`, if given."""
        from exactshap.validation._reporting.audit import audit_document

        return _written(audit_document(self).render("html"), path)

    def to_json(self, path: PathLike | None = None) -> str:
        """The report as JSON with a format version. It is written to `path`, if given."""
        from exactshap.validation._reporting.audit_json import audit_json

        return _written(audit_json(self), path)

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        return f"<Audit: {len(self.wrong_rows):,} of {self.row_count:,} rows wrong>"

    def __str__(self) -> str:
        from exactshap.validation._reporting.audit import audit_document

        return str(audit_document(self, is_short=True))

    def _repr_html_(self) -> str:
        from exactshap.validation._reporting.audit import audit_document

        return audit_document(self, is_short=True)._repr_html_()


def size_of(error: Any) -> Fraction | float:
    """An error as a number that can be ordered."""
    near = error if isinstance(error, float) else nearest(error)
    return float("inf") if near is None else near


def _written(text: str, path: PathLike | None) -> str:
    if path is not None:
        write_text(path, text)
    return text
