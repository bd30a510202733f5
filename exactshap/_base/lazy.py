"""A game given by the user's own function, which is asked about each coalition at most once."""

from __future__ import annotations

from collections.abc import Callable

from exactshap._base.players import Coalition, Players, coalitions_by_mask, show_coalition
from exactshap._base.work import tracked
from exactshap._base.worth import Entries, Worth
from exactshap._numbers.coerce import Floats, NumberReader
from exactshap._numbers.kinds import Number


class Lazy(Worth):
    """Calls a function, coerces what it returns, and remembers that."""

    def __init__(
        self, players: Players, function: Callable[[Coalition], object], floats: Floats
    ) -> None:
        self.players = players
        self.function = function
        self._read = NumberReader("binary" if floats is None else floats)
        self._positions = {player: position for position, player in enumerate(players)}
        self._known: dict[int, Number] = {}  # by mask, a twentieth of the size of a frozenset

    def __call__(self, coalition: Coalition) -> Number:
        return self._worth(sum(1 << self._positions[player] for player in coalition), coalition)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Lazy):
            return NotImplemented
        return self.function == other.function and self._read.floats == other._read.floats

    def entries(self, players: Players) -> Entries:
        if players != self.players:
            return super().entries(players)
        everyone = tracked(coalitions_by_mask(players), 2 ** len(players), "Coalitions")
        return [self._worth(mask, coalition) for mask, coalition in enumerate(everyone)]

    def _worth(self, mask: int, coalition: Coalition) -> Number:
        if mask not in self._known:
            self._known[mask] = self._read(self._ask(coalition), lambda: self._name(coalition))
        return self._known[mask]

    def _ask(self, coalition: Coalition) -> object:
        try:
            return self.function(coalition)
        except Exception as error:
            error.add_note(f"while computing {self._name(coalition)}")
            raise

    def _name(self, coalition: Coalition) -> str:
        return f"v({show_coalition(coalition, self.players)})"
