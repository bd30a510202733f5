"""Each attempt in an export: whose it is, and what was typed for which variant."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from exactshap._errors import InputError
from exactshap._formats.cells import stands_for_no_value
from exactshap._formats.reading import PathLike, located
from exactshap._formats.rows import Row
from exactshap.exercises._course.file import MAX_VARIANTS, Course
from exactshap.exercises._marking.columns import (
    Tags,
    answer_columns,
    column_named,
    describing_columns,
    folded,
    tags_over,
)
from exactshap.exercises._marking.table import read_table

# Headers that tell students apart, the surest first. Names are not among them: two may share one.
_IDENTIFIERS = (
    r"e-?mail([- ]address|-adresse|adres)?|adresse (de courriel|e-?mail)|dirección de correo.*",
    r"id|id[- ]number|student[-_ ]?(id|number)|sis_id|username|user ?id",
    r"student",
)
_NAME = "((first|last|full|your|student) ?|sur|vor|nach)?name|(pré)?nom( de famille)?"
_ATTEMPT = "attempt|versuch|tentative|intento|tentativo|tentativa|poging"
_AVERAGE = re.compile(
    r"((overall|group|class) )?(average|mean)|total|(gesamt|gruppen)?durchschnitt|"
    r"moyenne( (générale|globale|du groupe))?|(promedio|media|média)( (general|generale|geral))?"
)
_MOST_TITLE_ROWS = 20
_GUARD = re.compile(r"^'\s*(?=[-+=@])")
"""The apostrophe with which Moodle keeps an answer such as -3/2 from becoming a formula."""


@dataclass(frozen=True)
class Layout:
    """What the lecturer says of an export, where its headers do not."""

    mapped: Mapping[str, str] = field(default_factory=dict)
    numbered: str | None = None
    student: Sequence[str] = ()
    attempt: str | None = None
    variant_column: str | None = None
    variant: int | None = None
    worksheet: str | None = None


class Response(NamedTuple):
    typed: str
    variant: int = 0
    seed: int | None = None
    doubt: str = ""
    """Why this cannot be marked, whatever it says."""

    @property
    def is_blank(self) -> bool:
        return self.typed in ("", "-")


@dataclass(frozen=True)
class Attempt:
    line: int
    student: str
    """Empty if the export does not say, and then the attempt stands alone."""
    number: int | None
    about: Sequence[str]
    """The cells that are not about a question, such as names."""
    responses: Mapping[str, Response]


@dataclass(frozen=True)
class Export:
    about: Sequence[str]
    attempts: Sequence[Attempt]
    notes: Sequence[str]
    """Every choice that was made in reading it, and every row that is not an attempt."""


def read_export(path: PathLike, course: Course, layout: Layout) -> Export:
    rows = read_table(path, layout.worksheet)
    with located(str(path)):
        start, columns = _header(rows, list(course.exercise_of), layout)
        header, body = rows[start].cells, rows[start + 1 :]
        reader = _Reader(header, body, columns, course, layout)
        notes = [f"Line {row.line} is above the header, and is not marked." for row in rows[:start]]
        kept = []
        for index, row in enumerate(body):
            if row.cells == header:
                notes.append(f"Line {row.line} repeats the header, and is not marked.")
            elif index >= len(body) - 2 and reader.is_average(row):
                notes.append(f"Line {row.line} is a row of averages or totals, and is not marked.")
            else:
                kept.append(row)
        if not kept:
            raise InputError("there are no responses below the header")
        attempts = list(map(reader.attempt, kept))
    notes = [*reader.choices(), *notes, *reader.clashes(kept)]
    return Export([header[i] for i in reader.about], attempts, notes)


def _header(
    rows: Sequence[Row], questions: Sequence[str], layout: Layout
) -> tuple[int, dict[str, list[int]]]:
    """The first row that has a column for every question, and is wider than all above it.

    So if the header will not do, no student's row is taken for it.
    """
    widths = [sum(map(bool, row.cells)) for row in rows[:_MOST_TITLE_ROWS]]
    errors = []
    for index, width in enumerate(widths):
        if 2 * width > max(widths) and width > max(widths[:index], default=0):
            try:
                found = answer_columns(rows[index:], questions, layout.mapped, layout.numbered)
            except InputError as error:
                errors.append(error)
            else:
                return index, found
    raise errors[0] if errors else InputError("it is empty")


class _Reader:
    def __init__(
        self,
        header: list[str],
        body: Sequence[Row],
        columns: Mapping[str, list[int]],
        course: Course,
        layout: Layout,
    ) -> None:
        self.header, self.columns, self.course, self.layout = header, columns, course, layout
        self.answers = {i for each in columns.values() for i in each}
        self.about = describing_columns(header, self.answers)
        identifiers = [i for pattern in _IDENTIFIERS for i in self._like(pattern)]
        identifiers = [i for i in identifiers if any(_identifier(row, i) for row in body)]
        self.student = [column_named(header, name) for name in layout.student] or identifiers[:1]
        self.number = self._chosen(layout.attempt, _ATTEMPT)
        self.variant = self._chosen(layout.variant_column, "variante?")

    def choices(self) -> Iterator[str]:
        shown = [" ".join(cell.split())[:40] for cell in self.header]
        if by_place := [
            f"{name} = {'as its text shows' if columns[1:] else shown[columns[0]]}"
            for name, columns in self.columns.items()
            if folded(name) not in folded(self.header[columns[0]])
        ]:
            yield f"Columns: {'; '.join(by_place)}."
        if self.student:
            yield f"Students are told apart by {' and '.join(shown[i] for i in self.student)}."
        else:
            yield "No column identifies students, so each row stands alone: see --student."

    def clashes(self, rows: Sequence[Row]) -> Iterator[str]:
        """A student who mistypes their number may give another's."""
        columns = self._like(_NAME)
        first: dict[str, Row] = {}
        for row in rows:
            other = (
                first.setdefault(student.casefold(), row) if (student := self._who(row)) else row
            )
            if any(folded(_cell(row, i)) != folded(_cell(other, i)) for i in columns):
                yield (
                    f"Warning: lines {other.line} and {row.line} have different names, and are "
                    "taken for one student's attempts: see --student."
                )

    def is_average(self, row: Row) -> bool:
        """A student who is called Media has an identifier too."""
        labels = {c for i in (0, *self.about) if _AVERAGE.fullmatch(c := folded(_cell(row, i)))}
        identifiers = {folded(_cell(row, i)) for i in self.student}
        if not self.student:  # then only the words that platforms use are safe from being a name
            return any(" " in label or "durchschnitt" in label for label in labels)
        return bool(labels) and identifiers <= {*labels, "", "-"}

    def attempt(self, row: Row) -> Attempt:
        number = _cell(row, self.number)
        tags = {i: tags_over(self.header, row.cells, i) for i in self.answers}
        return Attempt(
            row.line,
            self._who(row),
            int(number) if re.fullmatch("[0-9]{1,9}", number) else None,
            [_cell(row, i) for i in self.about],
            {name: self._response(row, name, tags) for name in self.columns},
        )

    def _who(self, row: Row) -> str:
        return " ".join(filter(None, (_identifier(row, i) for i in self.student)))

    def _response(self, row: Row, name: str, tags: Mapping[int, Tags]) -> Response:
        if any(row.cells[len(self.header) :]):
            whole = " | ".join(row.cells[min(self.answers) :])
            return Response(whole, doubt="its row has more cells than the header")
        found = {i: self._in_column(row, name, i, tags[i]) for i in self.columns[name]}
        own = [response for shown, response in found.values() if shown]
        given = [r for r in own or [r for _, r in found.values()] if not r.is_blank]
        if len(given) > 1 or (given and not own and len(found) > 1):
            whole = " | ".join(response.typed for response in given)
            return Response(whole, doubt="it is not clear which column answers this question")
        return given[0] if given else (own or [Response("")])[0]

    def _in_column(self, row: Row, name: str, column: int, tags: Tags) -> tuple[bool, Response]:
        """Whether a tag shows that the column is this question's, and what it holds."""
        typed = _GUARD.sub("", _cell(row, column))
        own = next((tag for tag in tags if folded(tag[1]) == folded(name)), None)
        if not own and (others := [t[1] for t in tags if t[2] or t[1] in self.course.ids]):
            doubt = f"the export shows it under the question {others[0]}"
            return False, Response(typed, doubt=doubt)
        return bool(own), self._with_variant(Response(typed), row, name, own)

    def _with_variant(
        self, response: Response, row: Row, name: str, tag: re.Match[str] | None
    ) -> Response:
        """Against another variant's key every right answer is wrong, so none is assumed."""
        if not self.course.exercise_of[name].varies:
            return response
        if tag and tag[2]:
            variant, response = tag[2], response._replace(seed=int(tag[3]))
        elif self.variant is not None:
            variant = _cell(row, self.variant)
        elif self.layout.variant is not None or tag or response.is_blank:
            variant = str(self.layout.variant or 0)  # only variant 0 is set with a bare tag
        else:
            raise InputError(
                f"line {row.line}: {name} has variants, and nothing says which was set. Give "
                "--variant 0 for the file's own numbers, or --variant N, or --variant-column. "
                "From Moodle, export the responses with the question text"
            )
        if not re.fullmatch("[0-9]{1,9}", variant) or int(variant) > MAX_VARIANTS:
            return response._replace(doubt=f"{variant[:20]!r} is not the number of a variant")
        return response._replace(variant=int(variant))

    def _like(self, pattern: str) -> list[int]:
        others = (i for i in range(len(self.header)) if i not in self.answers)
        return [i for i in others if re.fullmatch(pattern, folded(self.header[i]))]

    def _chosen(self, name: str | None, usual: str) -> int | None:
        return (
            next(iter(self._like(usual)), None) if name is None else column_named(self.header, name)
        )


def _cell(row: Row, column: int | None) -> str:
    return row.cells[column] if column is not None and column < len(row.cells) else ""


def _identifier(row: Row, column: int) -> str:
    """Those who all go by "n/a" or "anonymous" are not one student."""
    cell = _cell(row, column)
    return "" if stands_for_no_value(cell) or folded(cell) in ("anonymous", "anonym") else cell
