"""Make a game from the lines of a file that each give one coalition its worth."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from exactshap._base.game import Game
from exactshap._base.players import (
    Player,
    Players,
    bits_of,
    coalition_at,
    coalitions,
    show_coalition,
)
from exactshap._base.table import Table, fill_table
from exactshap._base.work import tracked
from exactshap._errors import InputError, TooLargeError
from exactshap._formats.coalition_text import Roster, labels_of, pieces_of, roster_of
from exactshap._formats.reading import located
from exactshap._numbers.kinds import Number

MAX_NAMED_PLAYERS = 10_000
"""Each player has a bit in a mask, so the memory grows with the square of their number."""

Entry: TypeAlias = tuple[int, Sequence[Player], Number]
"""A line's number, its coalition's members and their worth."""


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

        def rows() -> Iterator[Entry]:
            for line, pieces in tracked(zip(lines, written, strict=True), len(lines), "Reading"):
                with located(f"line {line.number}, coalition {line.coalition or '∅'}"):
                    members = [label[name] for name in roster.members(pieces)]
                    worth = read(line.worth)
                yield line.number, members, worth

        return self.from_rows(self.players or (), rows())

    def from_rows(self, known: Players, rows: Iterable[Entry]) -> Game:
        """The game, with no coalition twice or missing. New players join as they appear."""
        if len(known) > MAX_NAMED_PLAYERS:
            raise TooLargeError(f"a table or a sheet has at most {MAX_NAMED_PLAYERS:,} players")
        bits = bits_of(known)
        worths: dict[int, Number] = {}  # by mask, a twentieth of the size of a frozenset
        line_of: dict[int, int] = {}
        for number, members, worth in rows:
            mask = sum(bits.setdefault(player, 1 << len(bits)) for player in members)
            if mask in worths:
                raise InputError(
                    f"line {number}: the coalition {show_coalition(members, bits)} is given "
                    f"twice, first on line {line_of[mask]}"
                )
            worths[mask], line_of[mask] = worth, number
        players = tuple(bits)
        if not players or not worths:
            raise InputError("no line gives a player's worth")
        worths.setdefault(0, Fraction(0))
        if len(worths) == 2 ** len(players):
            return Game(players, Table(players, [worths[mask] for mask in range(len(worths))]))
        if self.default is None:
            first = next(S for S in coalitions(players) if sum(bits[d] for d in S) not in worths)
            all_alone = max(mask.bit_count() for mask in worths) == 1
            hint = " If this is a vote, give its quota (--quota)." * all_alone
            raise InputError(
                f"the coalition {show_coalition(first, players)} is missing from lines "
                f"{min(line_of.values())} to {max(line_of.values())}. Add it, or give --players "
                f"and a --default worth for all that are left out.{hint}"
            )
        listed = {coalition_at(mask, players): worth for mask, worth in worths.items()}
        return Game(players, fill_table(players, listed, self.default))
