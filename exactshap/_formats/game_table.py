"""Games in CSV or TSV: a worth for each coalition, or a weight for each voter."""

from __future__ import annotations

import re
from collections.abc import Collection
from fractions import Fraction

from exactshap._base.game import Game
from exactshap._base.players import read_players
from exactshap._base.work import tracked
from exactshap._errors import InputError
from exactshap._formats.cells import CellReader, is_numeral
from exactshap._formats.coalition_text import is_plainly_a_coalition, labels_of
from exactshap._formats.listing import Entry, Line, Listing
from exactshap._formats.reading import located
from exactshap._formats.rows import Grid, Row
from exactshap._formats.vector_text import is_balanced, require_quota_in_votes
from exactshap._numbers.kinds import Number
from exactshap.games import voting

# A header may have any names. These only help to find it below a title, or among other columns.
_KEYS = {"coalition", "coalitions", "subset", "name", "player", "players", "voter", "party"}
_VALUES = {"value", "worth", "v", "v(s)", "cost", "payoff", "weight", "votes", "seats"}
_PRESENT = re.compile(r"1([.,]0+)?|true|yes|x", re.IGNORECASE)
_ABSENT = re.compile(r"0([.,]0+)?|false|no|", re.IGNORECASE)


def read_worths(grid: Grid, listing: Listing) -> Game:
    """A column of coalitions, or a 0/1 column for each player, and then a column of worths."""
    header, body = _split_header(grid)
    if header is not None and _has_player_columns(header, body):
        return _from_player_columns(header, body, grid.delimiter, listing)
    lines = _two_columns(header, body, "coalition,value")
    return listing.from_lines(lines, CellReader((line.worth for line in lines), grid.delimiter))


def read_vote(grid: Grid, quota: Number) -> Game:
    """A column of voters and a column of weights."""
    lines = _two_columns(*_split_header(grid), "name,weight")
    read = CellReader((line.worth for line in lines), grid.delimiter)
    weights: dict[str, Fraction] = {}
    for number, name, cell in lines:
        with located(f"line {number}, voter {name or 'with no name'}"):
            weight = read(cell)
            if not name or name in weights:
                raise InputError("each voter needs a name that no other has")
            if not isinstance(weight, Fraction) or weight < 0:
                raise InputError(f"a weight is a number from 0 up, not {cell!r}")
            if name.casefold().rstrip(":") not in ("total", "totals", "sum", "grand total"):
                weights[name] = weight
            elif weight != sum(weights.values()):
                raise InputError(f"the weights above add up to {sum(weights.values())}, not {cell}")
    require_quota_in_votes(quota, list(weights.values()))
    return voting(quota, dict(zip(labels_of(list(weights)), weights.values(), strict=True)))


def _split_header(grid: Grid) -> tuple[Row | None, list[Row]]:
    """The header, if there is one, and the rows below it. Titles and # comments are dropped."""
    rows = [_rejoined(row, grid.delimiter) for row in grid.below_title()]
    rows = [row for row in rows if not re.match(r"#(\s|$)", row.cells[0]) or _is_named(row)]
    start = next((i for i, row in enumerate(rows[:20]) if _is_named(row)), 0)
    if start < len(rows) and not _is_named(rows[start]) and _is_data(rows[start]):
        return None, rows
    if start + 1 >= len(rows):
        raise InputError("there are no rows below the header")
    header = rows[start]
    if start and _is_stray(rows[start - 1], header):
        raise InputError(
            f"line {header.line - 1} looks like data, but the header is below it: move the header "
            "to the top, or leave an empty row under a title"
        )
    if (
        header.cells[0] in ("", "0")
        and re.fullmatch(r"[^\W\dvV]", header.cells[-1])
        and len(header.cells) == 2
    ):
        raise InputError(
            f"line {header.line} may be a header or the worth of ∅: start with coalition,value"
        )
    return header, [row for row in rows[start + 1 :] if row.cells != header.cells]


def _is_stray(row: Row, header: Row) -> bool:
    """Sorting a whole sheet leaves the header among the data, which would pass for a title."""
    is_alike = row.line + 1 == header.line and len(row.cells) == len(header.cells)
    return is_alike and is_numeral(row.cells[-1]) and "quota" not in row.cells[0].casefold()


def _is_named(row: Row) -> bool:
    names = [cell.casefold() for cell in row.cells]
    return (
        bool(_KEYS.intersection(names))
        and sum(map(bool, names)) > 1
        and not any(map(is_numeral, names))
    )


def _is_data(row: Row) -> bool:
    key, value = row.cells[0], row.cells[-1]
    is_expression = bool(re.search(r"[0-9+*/^-]", value))
    return is_numeral(value) or is_plainly_a_coalition(key) or (not key and is_expression)


def _rejoined(row: Row, delimiter: str) -> Row:
    """People type {A,B} and max(a,b) without the quotes that CSV asks for."""
    if not re.search(r"[([{]", "".join(row.cells)):
        return row
    cells: list[str] = []
    is_open = False
    for cell in row.cells:
        cells.append(cells.pop() + delimiter + cell if is_open else cell)
        is_open = not is_balanced(cells[-1])
    return row if is_open else Row(row.line, cells)


def _two_columns(header: Row | None, body: list[Row], expected: str) -> list[Line]:
    names = ["", ""] if header is None else [cell.casefold() for cell in header.cells]
    while len(names) > 2 and not names[-1]:
        names.pop()
    key, value = _column(names, _KEYS), _column(names, _VALUES)
    if len(names) == 2:
        key, value = (1, 0) if key == 1 else (0, 1)
    if key is None or value is None:
        raise InputError(
            f"line {(header or body[0]).line}: expected the two columns {expected}, "
            f"but there are {len(names)}"
        )
    rows = [_padded(row, len(names)) for row in body]
    return [Line(row.line, row.cells[key], row.cells[value]) for row in rows]


def _column(names: list[str], known: Collection[str]) -> int | None:
    found = [column for column, name in enumerate(names) if name in known]
    return found[0] if len(found) == 1 else None


def _padded(row: Row, width: int) -> Row:
    if any(row.cells[width:]):
        raise InputError(
            f"line {row.line} has more than {width} cells ({' | '.join(row.cells)}): "
            "put quotes around a coalition or a number that has a comma in it"
        )
    if len(row.cells) == width:
        return row
    return Row(row.line, row.cells[:width] + [""] * (width - len(row.cells)))


def _has_player_columns(header: Row, body: list[Row]) -> bool:
    if _is_named(header):
        return False
    return len(header.cells) > 2 or sorted(row.cells[0] for row in body) == ["0", "1"]


def _from_player_columns(header: Row, body: list[Row], delimiter: str, listing: Listing) -> Game:
    first = 0 if header.cells[0] else 1  # a column with no name is a data frame's index
    last = max(column for column, name in enumerate(header.cells) if name)
    rows = [_padded(row, last + 1) for row in body]
    value = last
    comes_first = header.cells[first].casefold() == "value" != header.cells[last].casefold()
    if comes_first and all(row.cells[last] in ("0", "1") for row in rows):
        value, first, last = first, first + 1, last + 1
    with located(f"line {header.line}"):
        players = read_players(labels_of(header.cells[first:last]))
    read = CellReader((row.cells[value] for row in rows), delimiter)

    def entry(row: Row) -> Entry:
        with located(f"line {row.line}"):
            flags = zip(players, row.cells[first:last], strict=True)
            members = [player for player, cell in flags if _is_present(player, cell)]
            return row.line, members, read(row.cells[value])

    game = listing.from_rows(players, map(entry, tracked(rows, len(rows), "Reading")))
    return game if listing.players is None else game.reorder(listing.players)


def _is_present(player: object, cell: str) -> bool:
    if cell == "0" or (cell != "1" and _ABSENT.fullmatch(cell)):
        return False
    if cell == "1" or _PRESENT.fullmatch(cell):
        return True
    raise InputError(
        f"the column {player} has {cell!r}, not 0 or 1. A table has the two columns "
        "coalition,value, or a 0/1 column for each player and then the value"
    )
