"""Choose the cheapest way to a semivalue: through the game's structure, or through its table."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import NamedTuple, TypeAlias

from exactshap._base.allocation import Allocation
from exactshap._base.game import Game, worth_of
from exactshap._base.players import EMPTY, Player, Players
from exactshap._base.structure import (
    BySize,
    DualOf,
    FewAtATime,
    NestedSets,
    Renamed,
    SparseDividends,
    SumOf,
)
from exactshap._base.work import require_within
from exactshap._base.worth import Worth
from exactshap._numbers.arithmetic import combine
from exactshap._numbers.kinds import Number
from exactshap.rules._fast.shares import (
    from_contributions,
    from_dividends,
    from_few_at_a_time,
    from_nested_sets,
)
from exactshap.rules._fast.table import from_table
from exactshap.rules._fast.weights import Weights

Payoffs: TypeAlias = Mapping[Player, Number]


class Plan(NamedTuple):
    """A way to the payoffs, with its cost in steps. Nothing is computed until it is run."""

    method: str
    cost: float
    run: Callable[[], Payoffs]


def solve(game: Game, weights: Weights, rule: str, limit: float) -> Allocation:
    """The semivalue with these weights, by the cheapest plan, unless that is past the limit."""
    worth = worth_of(game)
    plan = cheapest(worth, game.players, weights)
    require_within(
        limit,
        plan.cost,
        f"solving this game of {len(game.players):,} players by the {plan.method} method",
        "A family from exactshap.games, or a game given by its dividends, needs no full table.",
    )
    found = plan.run()
    payoffs = {player: found[player] for player in game.players}
    return Allocation(payoffs, base_value=worth(EMPTY), rule=rule, method=plan.method)


def cheapest(worth: Worth, players: Players, weights: Weights) -> Plan:
    plans = [_by_structure(worth, players, weights), _by_table(worth, players, weights)]
    return min(filter(None, plans), key=lambda plan: plan.cost)


def _by_table(worth: Worth, players: Players, weights: Weights) -> Plan:
    D = len(players)
    adding = worth.cost_of(D << D) if worth.is_symbolic() else (1 << D) // 20
    return Plan(
        "table",
        worth.entries_cost(players) + adding,
        lambda: dict(zip(players, from_table(worth.entries(players), weights), strict=True)),
    )


def _by_structure(worth: Worth, players: Players, weights: Weights) -> Plan | None:
    match worth.structure(players):
        case FewAtATime(method, cost) as few:
            return Plan(method, cost, lambda: from_few_at_a_time(few, players, weights))
        case BySize(method, cost, contributions):
            return Plan(method, cost, lambda: from_contributions(contributions(), weights))
        case SparseDividends(dividends):
            cost = worth.cost_of(sum(map(len, dividends)))
            return Plan("dividends", cost, lambda: from_dividends(dividends, players, weights))
        case NestedSets(order, steps):
            cost = len(order) + len(order) ** 2 // 1000  # the denominators grow with the players
            return Plan("nested sets", cost, lambda: from_nested_sets(order, steps, weights))
        case SumOf(parts):
            return _by_parts([(c, cheapest(part, players, weights)) for c, part in parts], players)
        case DualOf(original):
            return cheapest(original, players, weights.dual())
        case Renamed(original, old):
            plan = cheapest(original, tuple(old[player] for player in players), weights)
            new = {before: now for now, before in old.items()}
            return plan._replace(run=lambda: {new[d]: each for d, each in plan.run().items()})
    return None


def _by_parts(parts: list[tuple[Number, Plan]], players: Players) -> Plan:
    """A semivalue is linear, so that of a sum is the sum of those of its parts."""

    def run() -> Payoffs:
        solved = [(factor, plan.run()) for factor, plan in parts]
        return {d: combine((factor, payoffs[d]) for factor, payoffs in solved) for d in players}

    method = " + ".join(dict.fromkeys(plan.method for _, plan in parts))
    return Plan(method, sum(plan.cost + len(players) for _, plan in parts), run)
