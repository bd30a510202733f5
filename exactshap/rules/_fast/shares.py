"""A semivalue from each kind of structure that a game can offer."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cache

from exactshap._base.players import Coalition, Player, Players
from exactshap._base.structure import FewAtATime
from exactshap._numbers.arithmetic import combine, tidy
from exactshap._numbers.kinds import Number
from exactshap.rules._fast.weights import Weights


def from_contributions(
    contributions: Mapping[Player, Sequence[Number]], weights: Weights
) -> dict[Player, Number]:
    """Coalitions of one size have one weight, so their contributions can be added up first."""
    w = weights.by_size()
    return {d: combine(zip(w, sums, strict=True)) for d, sums in contributions.items()}


def from_few_at_a_time(
    game: FewAtATime, players: Players, weights: Weights
) -> dict[Player, Number]:
    """The game shares out its own dividends, unless the shares have symbols in them."""
    share = cache(weights.share)
    if not all(isinstance(share(t), Fraction) for t in range(1, game.most + 1)):
        return from_contributions(game.contributions(), weights)
    found = game.shared(1, share)
    return {d: found.get(frozenset([d]), Fraction(0)) for d in players}


def from_dividends(
    dividends: Mapping[Coalition, Number], players: Players, weights: Weights
) -> dict[Player, Number]:
    """Each coalition's dividend is a unanimity game, which pays its members equal shares."""
    share = cache(weights.share)
    parts: dict[Player, list[tuple[Number, Number]]] = {d: [] for d in players}
    for T, dividend in dividends.items():
        for d in T:
            parts[d].append((share(len(T)), dividend))
    return {d: combine(pairs) for d, pairs in parts.items()}


def from_nested_sets(
    order: Players, steps: Sequence[Number], weights: Weights
) -> dict[Player, Number]:
    """The game "any member of T" is the dual of "every member of T", and pays them equally."""
    share = weights.dual().share
    payoffs = {}
    so_far: Number = Fraction(0)
    for place, (player, step) in enumerate(zip(order, steps, strict=True)):
        so_far = payoffs[player] = tidy(so_far + share(len(order) - place) * step)
    return payoffs
