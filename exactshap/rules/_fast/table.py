"""A semivalue from a full table.

Each v(S) enters φ_d once: with the weight w(|S| − 1) if d is in S, and with −w(|S|) if not. So it
is enough to know, for each size, the sum of all worths and the sum of those that hold d.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from exactshap._base.work import tracked
from exactshap._base.worth import Entries
from exactshap._numbers.arithmetic import combine
from exactshap._numbers.kinds import Number
from exactshap.rules._fast.weights import Weights

_FEW_PLAYERS = 6  # up to here, plain Python is done before NumPy has been imported


def from_table(entries: Entries, weights: Weights) -> list[Number]:
    """The payoffs, in the order of the table's bits."""
    D, w = weights.players, weights.by_size()
    inside, outside = [0, *w], [*(-each for each in w), 0]
    if isinstance(entries, Sequence) and (
        D <= _FEW_PLAYERS or set(map(type, entries)) != {Fraction}
    ):
        return [
            combine(
                ((inside if mask >> d & 1 else outside)[mask.bit_count()], worth)
                for mask, worth in enumerate(entries)
            )
            for d in tracked(range(D), D, "Players")
        ]
    from exactshap.rules._fast.sums import sums_by_size

    sums, unit = sums_by_size(entries)
    return [
        combine(
            pair
            for s in range(D + 1)
            for pair in [(inside[s], unit * own[s]), (outside[s], unit * (sums[D][s] - own[s]))]
        )
        for own in sums[:D]
    ]
