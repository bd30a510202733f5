"""Make a game from the lines of a file that each give one coalition its worth."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from exactshap._base.game import Game
from exactshap._base.players import (
    Coalition,
    Player,
    Players,
    coalitions,
    show_coalition,
)
from exactshap._base.table import fill_table
from exactshap._base.work import tracked
from exactshap._errors import InputError
from exactshap._formats.coalition_text import Roster, labels_of, pieces_of, roster_of
from exactshap._formats.reading import located
from exactshap._numbers.kinds import Number


class Line(NamedTuple):
    """A coalition and its worth, as written."""

    number: int
    coalition: str
    worth: str


@dataclass(frozen=True)
class Listing:
    """What the user says of a file's coalitions: who plays, and the worth of those left out."""

    players: Players | None = None
    default: Number | None = None

    def from_lines(self, lines: Sequence[Line], read: Callable[[str], Number]) -> Game:
        """The game, with its players in order of first appearance unless they were given."""
        if self.default is not None and self.players is None:
            raise InputError(
                "with a default worth the lines do not settle who plays: give --players"
            )
        written = []
        for line in lines:
            with located(f"line {line.number}"):
                written.append(pieces_of(line.coalition))
        roster = roster_of(written) if self.players is None else Roster(map(str, self.players))
        label = dict(zip(roster.names, self.players or labels_of(roster.names), strict=True))
        rows = []
        for line, pieces in tracked(zip(lines, written, strict=True), len(lines), "Reading"):
            with located(f"line {line.number}, coalition {line.coalition or '∅'}"):
                members = [label[name] for name in roster.members(pieces)]
                rows.append((line.number, members, read(line.worth)))
        appearing = dict.fromkeys(player for _, members, _ in rows for player in members)
        return self.from_rows(self.players or tuple(appearing), rows)

    def from_rows(
        self, players: Players, rows: Iterable[tuple[int, Sequence[Player], Number]]
    ) -> Game:
        """The game from (line number, members, worth), with no coalition twice or missing."""
        worths: dict[Coalition, Number] = {}
        line_of: dict[Coalition, int] = {}
        for number, members, worth in rows:
            coalition = frozenset(members)
            if coalition in worths:
                raise InputError(
                    f"line {number}: the coalition {show_coalition(coalition, players)} is given "
                    f"twice, first on line {line_of[coalition]}"
                )
            worths[coalition], line_of[coalition] = worth, number
        if not players:
            raise InputError("no line gives a player's worth")
        missing = (S for S in coalitions(players) if S and S not in worths)
        if self.default is None and (first := next(missing, None)):
            hint = " If this is a vote, give its quota (--quota)." * (max(map(len, worths)) == 1)
            raise InputError(
                f"the coalition {show_coalition(first, players)} is missing from lines "
                f"{min(line_of.values())} to {max(line_of.values())}. Add it, or give --players "
                f"and a --default worth for all that are left out.{hint}"
            )
        return Game(players, fill_table(players, worths, self.default))
