"""Which of Shapley's axioms a claim breaks by more than its tolerance.

One game cannot show a breach of linearity.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations

from exactshap._numbers.arithmetic import total
from exactshap.validation._comparing.comparison import Entry
from exactshap.validation._diagnosing.suspect import Suspect
from exactshap.validation._reporting.comparison import brief

Breach = tuple[str, str]
"""The axiom's name, and the evidence."""


def efficiency(case: Suspect) -> Iterator[Breach]:
    claimed, exact = total(case.claimed.values()), total(case.exact.values())
    room = sum((each.tolerance for each in case.found.entries), Fraction(0))
    both = Entry("total", claimed, claimed, exact, room)
    if not both.ok and not both.is_undecided:
        yield "efficiency", f"the values add up to {brief(claimed, 6)}, not {brief(exact, 6)}"


def null_player(case: Suspect) -> Iterator[Breach]:
    """Only a player whose exact value is 0 can be null."""
    for each in case.found.entries:
        if each.exact == 0 and not each.ok and not each.is_undecided:
            bit, v = _bit(case, each), case.worths
            if all(v[S | bit] == v[S] for S in range(len(v)) if not S & bit):
                yield "null player", f"{each.key} adds nothing, and gets {brief(each.claimed, 6)}"
                return


def symmetry(case: Suspect) -> Iterator[Breach]:
    """Only players whose exact values are equal can be interchangeable."""
    case.budget.spend(len(case.players) ** 2)
    for one, other in combinations(case.found.entries, 2):
        if one.exact != other.exact:
            continue
        assert other.claimed is not None
        gap = Entry(one.key, one.cell, one.claimed, other.claimed, one.tolerance + other.tolerance)
        if gap.ok or gap.is_undecided:
            continue
        i, j, v = _bit(case, one), _bit(case, other), case.worths
        if all(v[S | i] == v[S | j] for S in range(len(v)) if not S & (i | j)):
            paid = f"{brief(one.claimed, 6)} and {brief(other.claimed, 6)}"
            yield "symmetry", f"{one.key} and {other.key} are interchangeable, and get {paid}"
            return


def _bit(case: Suspect, entry: Entry) -> int:
    return 1 << case.game.players.index(entry.key)
