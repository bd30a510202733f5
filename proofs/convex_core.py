"""In a convex game the Shapley value is in the core.

Statement. If C(d|S) ≤ C(d|T) whenever S ⊆ T and d is outside T, then φ(𝒟) = v(𝒟) − v(∅), and
φ(S) ≥ v(S) − v(∅) for every coalition S.

Argument. In any ordering, each member of S adds at least as much to all who came before as to
those of them who are in S. The latter amounts add up to v(S) − v(∅). So each ordering's payoffs are
in the core, and so is φ, which is their mean.

The machine checks the statement itself, for each D up to 6. `is_convex` gives the linear
inequalities under which the generic game is convex, and `in_core` has z3 show that no real worths
meet them while a coalition blocks φ. It also finds worths that meet them, so the proof is not
vacuous.

Left to the reader: larger D, for which the argument above holds.
"""

from exactshap import Game, shapley
from exactshap.checker import in_core, is_convex
from proofs._steps import require

PLAYERS = 6


def check(*, players=PLAYERS, rule=shapley, premise=is_convex):
    for D in range(1, players + 1):
        game = Game.generic(D)
        given = premise(game)
        require(given.status in ("holds", "conditional"), f"D = {D}: {given}")
        finding = in_core(game, rule(game), assume=given.conditions)
        require(finding.holds, f"D = {D}: {finding.witness or finding.reason}")
    yield f"for every convex game with D ≤ {players}: no coalition blocks φ"
