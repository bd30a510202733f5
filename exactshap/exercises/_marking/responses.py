"""Each attempt in an export: whose it is, and what was typed for which variant."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from exactshap._errors import InputError
from exactshap._formats.reading import PathLike, located
from exactshap._formats.rows import Row
from exactshap.exercises._course.file import MAX_VARIANTS
from exactshap.exercises._marking.columns import (
    TAG,
    answer_columns,
    column_named,
    describing_columns,
    folded,
    wording_columns,
)
from exactshap.exercises._marking.table import read_table

# Headers that tell students apart, the surest first. Names are not among them: two may share one.
_IDENTIFIERS = (
    r"e-?mail([- ]address|-adresse|adres)?|adresse (de courriel|e-?mail)|dirección de correo.*",
    r"id|id[- ]number|student[-_ ]?(id|number)|sis_id|username|user ?id",
    r"student",
)
_ATTEMPT = "attempt|versuch|tentative|intento|tentativo|tentativa|poging"
_AVERAGE = re.compile(
    r"((overall|group|class) )?(average|mean)|total|(gesamt|gruppen)?durchschnitt|"
    r"moyenne( (générale|globale|du groupe))?|(promedio|media|média)( (general|generale|geral))?"
)
_MOST_TITLE_ROWS = 20


@dataclass(frozen=True)
class Layout:
    """What the lecturer says of an export, where its headers do not."""

    mapped: Mapping[str, str] = field(default_factory=dict)
    numbered: str | None = None
    student: Sequence[str] = ()
    attempt: str | None = None
    variant_column: str | None = None
    variant: int = 0
    worksheet: str | None = None


class Response(NamedTuple):
    typed: str
    variant: int = 0
    seed: int | None = None
    doubt: str = ""
    """Why this cannot be marked, whatever it says."""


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


def read_export(path: PathLike, questions: Sequence[str], layout: Layout) -> Export:
    rows = read_table(path, layout.worksheet)
    with located(str(path)):
        start, columns = _header(rows, questions, layout)
        reader = _Reader(rows[start].cells, columns, layout)
    notes = [f"Line {row.line} is above the header, and is not marked." for row in rows[:start]]
    attempts, body = [], rows[start + 1 :]
    for index, row in enumerate(body):
        if row.cells == reader.header:
            notes.append(f"Line {row.line} repeats the header, and is not marked.")
        elif index >= len(body) - 2 and reader.is_average(row):
            notes.append(f"Line {row.line} is a row of averages or totals, and is not marked.")
        else:
            attempts.append(reader.attempt(row))
    if not attempts:
        raise InputError(f"{path}: there are no responses below the header")
    about = [reader.header[i] for i in reader.about]
    return Export(about, attempts, [*reader.choices(), *notes])


def _header(
    rows: Sequence[Row], questions: Sequence[str], layout: Layout
) -> tuple[int, dict[str, int]]:
    """The first row that is wider than a title and has a column for every question."""
    widths = [sum(map(bool, row.cells)) for row in rows[:_MOST_TITLE_ROWS]]
    errors = []
    for index in (i for i, width in enumerate(widths) if 2 * width > max(widths)):
        try:
            return index, answer_columns(
                rows[index].cells, questions, layout.mapped, layout.numbered
            )
        except InputError as error:
            errors.append(error)
    raise errors[0] if errors else InputError("it is empty")


class _Reader:
    def __init__(self, header: list[str], columns: Mapping[str, int], layout: Layout) -> None:
        self.header, self.columns, self.layout = header, columns, layout
        self.wordings = {
            name: [i for i in wording_columns(header, column) if i not in columns.values()]
            for name, column in columns.items()
        }
        taken = {i for name, column in columns.items() for i in (column, *self.wordings[name])}
        self.about = describing_columns(header, taken)
        identifiers = [found for pattern in _IDENTIFIERS for found in self._like(pattern)]
        self.student = [column_named(header, name) for name in layout.student] or identifiers[:1]
        self.number = self._chosen(layout.attempt, _ATTEMPT)
        self.variant = self._chosen(layout.variant_column, "variante?")

    def choices(self) -> Iterator[str]:
        shown = [" ".join(cell.split())[:40] for cell in self.header]
        if by_place := [
            (q, i) for q, i in self.columns.items() if folded(q) not in folded(self.header[i])
        ]:
            yield f"Columns: {'; '.join(f'{name} = {shown[i]}' for name, i in by_place)}."
        if self.student:
            yield f"Students are told apart by {' and '.join(shown[i] for i in self.student)}."
        else:
            yield "No column identifies students, so each row stands alone: see --student."

    def is_average(self, row: Row) -> bool:
        """A student who is called Media has an identifier too."""
        labels = {
            c for i in (0, *self.about) if _AVERAGE.fullmatch(c := folded(self._cell(row, i)))
        }
        identifiers = {folded(self._cell(row, i)) for i in self.student}
        if not self.student:  # then only the words that platforms use are safe from being a name
            return any(" " in label or "durchschnitt" in label for label in labels)
        return bool(labels) and identifiers <= {*labels, "", "-"}

    def attempt(self, row: Row) -> Attempt:
        number = self._cell(row, self.number)
        student = " ".join(cell for i in self.student if (cell := self._cell(row, i)) != "-")
        return Attempt(
            row.line,
            student.strip(),
            int(number) if re.fullmatch("[0-9]{1,9}", number) else None,
            [self._cell(row, i) for i in self.about],
            {name: self._response(row, name) for name in self.columns},
        )

    def _response(self, row: Row, name: str) -> Response:
        column = self.columns[name]
        typed = self._cell(row, column)
        if any(row.cells[len(self.header) :]):
            whole = " | ".join(row.cells[min(self.columns.values()) :])
            return Response(whole, doubt="its row has more cells than the header")
        texts = [self.header[column], *(self._cell(row, i) for i in self.wordings[name])]
        tags = [tag for text in texts for tag in TAG.finditer(text)]
        own = next((tag for tag in tags if folded(tag[1]) == folded(name)), None)
        if others := [t[1] for t in tags if not own and (t[2] or t[1] in self.columns)]:
            return Response(typed, doubt=f"the export shows it under the question {others[0]}")
        variant, seed = self._cell(row, self.variant), None
        if own and own[2]:
            variant, seed = own[2], int(own[3])
        elif self.variant is None:
            variant = str(self.layout.variant)
        if not re.fullmatch("[0-9]{1,9}", variant) or int(variant) > MAX_VARIANTS:
            return Response(typed, doubt=f"{variant[:20]!r} is not the number of a variant")
        return Response(typed, int(variant), seed)

    def _like(self, pattern: str) -> list[int]:
        others = (i for i in range(len(self.header)) if i not in self.columns.values())
        return [i for i in others if re.fullmatch(pattern, folded(self.header[i]))]

    def _chosen(self, name: str | None, usual: str) -> int | None:
        return (
            next(iter(self._like(usual)), None) if name is None else column_named(self.header, name)
        )

    @staticmethod
    def _cell(row: Row, column: int | None) -> str:
        return row.cells[column] if column is not None and column < len(row.cells) else ""
