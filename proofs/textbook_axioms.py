"""The Shapley value meets the textbook axioms.

Statement. φ is efficient, treats symmetric players alike, pays null players nothing, and is
additive. Games may have any v(∅).

Argument. Efficiency is the cancellation in `efficiency_cancellation`. Swapping two symmetric
players turns the sum for one into the sum for the other. Every term of a null player's sum is 0.
Each term is linear in v.

The machine checks each axiom, for each D up to 8, with `checker.prove`. That runs the code of
`shapley` on the most general games that meet the axiom's premise, whose worths are unknowns that
refuse to be compared, and finds the two sides to be the same linear form.

Left to the reader: larger D, for which the argument above holds.
"""

from exactshap import shapley
from proofs._axioms import require_axioms

PLAYERS = 8


def check(*, players=PLAYERS, rule=shapley):
    yield from require_axioms(
        rule, ["efficiency", "symmetry", "null_player", "additivity"], players
    )
