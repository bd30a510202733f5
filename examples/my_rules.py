"""Two rules to try the axiom checker on. Each takes a game and returns a payoff for each player."""

from exactshap import shapley


def first_and_last(v):
    """The mean of what a player adds on coming first, and on coming last."""
    everyone = set(v.players)
    return {d: (v.contribution(d, ()) + v.contribution(d, everyone - {d})) / 2 for d in v.players}


def breaks_ties(v):
    """The Shapley value, but the first player wins 1 from the second if they tie on their own."""
    payoffs = list(shapley(v).values())
    if len(v.players) > 1 and v(v.players[0]) == v(v.players[1]):
        payoffs[0] += 1
        payoffs[1] -= 1
    return payoffs
