"""The six methods agree.

Statement. The subset formula, the mean over orderings, the equal split of dividends, the integral
of the multilinear extension, the differences of the potential and the constrained regression give
the same payoffs on every game.

Argument. In the generic game each worth is a symbol of its own. A method that only adds worths and
scales them gives a linear form in those symbols, and two methods that give the same form agree
whatever numbers are put in.

The machine checks, for each D up to 8, that `shapley` gives the same forms by all six methods, and
by the one that it picks itself.

Left to the reader: that no method's code branches on the value of a worth, except to skip a
dividend that is 0; and larger D.
"""

from exactshap import Game, shapley
from proofs._steps import require_same_payoffs

PLAYERS = 8
OTHERS = ("orderings", "dividends", "multilinear", "potential", "regression", "auto")


def check(*, players=PLAYERS):
    for D in range(1, players + 1):
        game = Game.generic(D)
        definition = shapley(game, method="subsets")
        for method in OTHERS:
            require_same_payoffs(shapley(game, method=method), definition, f"D = {D}, {method}")
    yield f"for every game with D ≤ {players}: {', '.join(OTHERS)} all agree with subsets"
