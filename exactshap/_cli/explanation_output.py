"""Print the explanations of some rows as tables, JSON or CSV."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from exactshap._cli.output import aligned, allocation_record, json_text
from exactshap._formats.writing import csv_text, number_cell
from exactshap._numbers.kinds import Number, symbols_in
from exactshap._numbers.printing import as_decimal, as_text
from exactshap.models import Explanation
from exactshap.models._explanation import is_too_long

_TABLE_DIGITS = 6
_LEFT_OUT = "(long)"


def explanations_text(by_row: Mapping[int, Explanation], form: str, digits: int | None) -> str:
    """The explanations, under the numbers of their rows."""
    if form == "table":
        return "\n".join(_table(row, each, digits or _TABLE_DIGITS) for row, each in by_row.items())
    first = next(iter(by_row.values()))
    game = {
        "solved": first.solved,
        "removal": first.removal,
        "output_space": first.output_space,
        "output": first.output,
        "background_size": first.background_size,
    }
    if form == "json":
        rows = [_record(row, each, digits) for row, each in by_row.items()]
        return json_text({**game, "players": list(first), "rows": rows})
    lines: list[list[Any]] = [["row", *first, "base_value", "prediction", "gap", *game]]
    for row, each in by_row.items():
        numbers = (*each.values(), each.base_value, each.prediction, each.gap)
        about = ("" if value is None else value for value in game.values())
        lines.append([row, *(_cell(number, digits) for number in numbers), *about])
    return csv_text(lines)


def _table(row: int, explanation: Explanation, digits: int) -> str:
    numbers = [(str(player), value) for player, value in explanation.items()]
    numbers += [("base value", explanation.base_value), ("prediction", explanation.prediction)]
    lines = [f"Row {row}: {explanation.summary()}", *explanation.notes]
    cells = [["feature", "value", "decimal"]]
    for label, number in numbers:
        decimal = "" if symbols_in(number) else as_decimal(number, digits)
        cells.append([label, _LEFT_OUT if is_too_long(number) else as_text(number), decimal])
    if any(value == _LEFT_OUT for _, value, _ in cells):
        lines.append(f"A value shown as {_LEFT_OUT} is written in full by --format json or csv.")
    return "".join(f"{line}\n" for line in lines) + aligned(cells)


def _record(row: int, explanation: Explanation, digits: int | None) -> dict[str, Any]:
    numbers = {
        "prediction": explanation.prediction,
        "library_prediction": explanation.library_prediction,
        "gap": explanation.gap,
    }
    return {
        "row": row,
        **allocation_record(explanation, digits),
        **{name: None if each is None else as_text(each) for name, each in numbers.items()},
        "notes": explanation.notes,
    }


def _cell(number: Number | None, digits: int | None) -> str:
    if number is None:
        return ""
    is_exact = digits is None or symbols_in(number)
    return number_cell(as_text(number) if is_exact else as_decimal(number, digits or 1))
