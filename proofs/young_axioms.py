"""The Shapley value meets Young's axioms.

Statement. φ is efficient, treats symmetric players alike, and is monotone: if d contributes at
least as much to every coalition in v as in u, then φ_d(v) ≥ φ_d(u). Games may have any v(∅).

Argument. The first two are in `textbook_axioms`. For the third, φ_d(v) − φ_d(u) is the sum of the
differences of d's contributions, each times a positive weight.

The machine checks each axiom, for each D up to 8, with `checker.prove`, on the most general games
that meet the axiom's premise.

Left to the reader: larger D, for which the argument above holds. That no other rule meets these
axioms is Young's theorem, which is not checked here.
"""

from exactshap import shapley
from proofs._axioms import require_axioms

PLAYERS = 8


def check(*, players=PLAYERS, rule=shapley):
    yield from require_axioms(rule, ["efficiency", "symmetry", "monotonicity"], players)
