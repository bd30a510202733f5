"""A game as a bare vector of worths, whose order the user has to state."""

from __future__ import annotations

import re
from itertools import islice

from exactshap._base.game import Game
from exactshap._base.players import Players, read_players, show_coalition
from exactshap._base.vectors import Order, coalitions_in_order
from exactshap._errors import InputError
from exactshap._formats.cells import is_numeral, stands_for_no_value
from exactshap._formats.vector_text import inside_brackets, read_list, split_list
from exactshap._numbers.kinds import Number
from exactshap._numbers.names import GREEK
from exactshap._numbers.printing import as_text

_TITLE = re.compile(r"\s*#|\"?sep=.\"?$|[\"\s]*[^\W\d]{3}[^][()=+*/^]*$|.*[^\W\d]{3} +[^\W\d]{2}")
_TABLE_ROW = re.compile(r".*[^\W\d][}\"]*[,;\t]-?[0-9.,]+\s*$")  # long names look like titles


def vector_in(text: str, order: Order | None) -> str | None:
    """The text below any title, if it is a vector and not a table of coalitions."""
    lines = [line for line in text.splitlines() if not _is_blank(line)]
    start = next((i for i, line in enumerate(lines) if not _is_title(line)), 0)
    if not order and (all(map(_is_title, lines)) or any(map(_TABLE_ROW.match, lines[:start]))):
        return None
    body = "\n".join(lines[start:])
    if inside_brackets(body) is not None:
        return body
    widths = [_width(line) for line in lines[max(0, start - 1) : start + 50]]
    if start and len(widths) > 1 and widths[0] > 1 and widths[0] in widths[1:]:
        return None  # the last line of the title is a header
    if len(lines) - start > 1 and max(widths[bool(start) :]) > 1:
        # Rows of several numbers are a table without a header, unless an order says otherwise.
        return body if order and all(map(is_numeral, split_list(body)[0])) else None
    if len(lines) - start > 1 and start and not all(map(is_numeral, split_list(body)[0])):
        raise InputError(f"{lines[start - 1]!r} may be a title or a worth: put the vector in [ ]")
    if len(lines) - start > 1 and lines[start].strip().lower() in ("v", "x", "v(s)"):
        start, body = start + 1, "\n".join(lines[start + 1 :])
    if order and all(width == 1 for width in widths):
        _refuse_gap(text, len(lines) - start)
    return body if lines else None


def read_vector(text: str, order: Order | None, players: Players | None) -> Game:
    """The game of a vector. Without an order, show what each order would make of it."""
    worths = read_list(text)
    game = Game.from_vector(worths, order=order or "binary", players=players)
    if order is None:
        raise InputError(
            "a bare vector does not say which coalition each worth belongs to, and the two usual "
            "orders give different games from three players on. Give --order (order= in Python):\n"
            f"  binary  {_as_read(worths, len(game.players), 'binary')}\n"
            f"  size    {_as_read(worths, len(game.players), 'size')}"
        )
    return game


def _refuse_gap(text: str, count: int) -> None:
    """A column of 2^D worths with one left blank would pass for 2^D − 1, all in the wrong place."""
    filled = [number for number, line in enumerate(text.splitlines(), 1) if not _is_blank(line)]
    if count > 1 and (count + 1).bit_count() == 1 and filled[-1] - filled[-count] == count:
        [gap] = set(range(filled[-count], filled[-1])).difference(filled)
        raise InputError(f"line {gap} is empty, and may be a missing worth: fill it or remove it")


def _is_blank(line: str) -> bool:
    return not line.strip(' \t,;"')


def _is_title(line: str) -> bool:
    cell = line.strip(' \t"')
    return bool(_TITLE.match(line)) and cell not in GREEK and not stands_for_no_value(cell)


def _width(line: str) -> int:
    return len(
        [cell for cell in re.split("[;,\t]", re.sub(r"\([^()]*\)", "", line)) if cell.strip()]
    ) + line.startswith((",", ";"))


def _as_read(worths: list[Number], size: int, order: Order) -> str:
    players = read_players(size)
    listed = islice(coalitions_in_order(players, order), 2**size - len(worths), 8)
    shown = [
        f"v({show_coalition(S, players)}) = {as_text(v)}"
        for S, v in zip(listed, worths, strict=False)
    ]
    return ", ".join(shown) + ", …" * (size > 3)
