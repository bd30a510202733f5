"""Weighted voting games."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from exactshap._base.game import Game, worth_of
from exactshap._base.players import Coalition, Player, Players
from exactshap._base.structure import Threshold
from exactshap._base.worth import Replace, Worth
from exactshap._numbers.arithmetic import difference, tidy, total
from exactshap._numbers.coerce import Floats, NumberReader
from exactshap._numbers.kinds import Number, is_sympy, to_sympy
from exactshap.games._amounts import read_amount, read_amounts


def voting(quota: object, weights: Any, *, floats: Floats = None) -> Game:
    """A coalition wins, and is worth 1, when its weight is at least the quota.

    >>> vote = voting(51, {"A": 50, "B": 49, "C": 1})
    >>> vote({"A", "C"}), vote({"B", "C"})
    (Fraction(1, 1), Fraction(0, 1))
    """
    read = NumberReader(floats)
    amounts = read_amounts(weights, "weight", read)
    return Game(amounts, Voting(read_amount(quota, "the quota", read), amounts))


@dataclass(frozen=True)
class Voting(Worth):
    quota: Number
    weights: Mapping[Player, Number]

    def __call__(self, coalition: Coalition) -> Number:
        weight = total(self.weights[player] for player in coalition)
        margin = difference(weight, self.quota)
        if isinstance(margin, Fraction):
            return Fraction(margin >= 0)
        import sympy

        return tidy(sympy.Piecewise((1, to_sympy(weight) >= to_sympy(self.quota)), (0, True)))

    def is_symbolic(self) -> bool:
        return any(map(is_sympy, [self.quota, *self.weights.values()]))

    def structure(self, players: Players) -> Threshold | None:
        if self.is_symbolic():
            return None
        return Threshold({player: self.weights[player] for player in players}, self.quota)

    def substituted(self, replace: Replace) -> Worth:
        weights = {player: replace(weight) for player, weight in self.weights.items()}
        return worth_of(voting(replace(self.quota), weights))
