"""In a superadditive game the Shapley value can be outside the core.

Statement. There is a superadditive game of three players in which a coalition blocks φ, and even
one whose core is not empty. With two players there is none.

Argument. One player has a left glove and two have a right one, and a pair is worth 1. The core is
the point (1, 0, 0). But φ is (2/3, 1/6, 1/6), so players 1 and 2 get 5/6 and could have 1. With two
players, superadditive is the same as convex.

The machine checks, by z3 on the generic game, that nothing blocks φ with two players. With three
it searches for worths that are superadditive and block φ, and tests what it finds again as a game
of plain fractions. It checks the glove game too.

Left to the reader: nothing.
"""

from exactshap import Game, games, shapley
from exactshap.checker import in_core, is_superadditive
from proofs._steps import require


def check(*, premise=is_superadditive):
    require(_core_of_generic(2, premise).holds, "φ can be blocked with two players")
    yield "for every superadditive game with D = 2: no coalition blocks φ"

    witness = _core_of_generic(3, premise).witness
    require(witness is not None, "no game of three players was found in which φ is blocked")
    found = Game.generic(3).subs(dict(witness.values))
    _require_counterexample(found, premise)
    worths = ", ".join(map(str, found.to_vector(order="size")))
    yield f"for D = 3: in the superadditive game {worths} (by size, ∅ first), {witness.sentence}"

    glove = games.glove(1, 2)
    _require_counterexample(glove, premise)
    require(in_core(glove, [1, 0, 0]).holds, "(1, 0, 0) is not in the glove game's core")
    yield "for D = 3: the glove game is superadditive and has a core, and φ is outside it"


def _core_of_generic(D, premise):
    game = Game.generic(D)
    return in_core(game, shapley(game), assume=premise(game).conditions)


def _require_counterexample(game, premise):
    require(premise(game).holds, "the game does not meet the premise")
    require(in_core(game, shapley(game)).holds is False, "φ is in the game's core")
