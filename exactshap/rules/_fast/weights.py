"""A semivalue pays Σ w(|S|) · C(d|S). These are its weights w, in the forms that methods need."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import comb

from exactshap._numbers.arithmetic import combine
from exactshap._numbers.kinds import Number


@dataclass(frozen=True)
class Weights:
    """The weights of a semivalue on so many players."""

    players: int

    def by_size(self) -> Sequence[Number]:
        """w(s) for s = 0, …, D − 1."""
        raise NotImplementedError

    def at(self, s: int) -> Number:
        """w(s)."""
        return self.by_size()[s]

    def is_flat(self) -> bool:
        """Whether all sizes are known to weigh the same, so that methods may ignore size."""
        return False

    def share_cost(self) -> int:
        """The steps that `share` takes."""
        return self.players * (2 + self.players // 50)

    def share(self, t: int) -> Number:
        """The payoff to each of the t members of a unanimity game's carrier."""
        outside, w = self.players - t, self.by_size()
        return combine((comb(outside, k), w[t - 1 + k]) for k in range(outside + 1))

    def dual(self) -> Weights:
        """The weights that give, on a game, what these give on its dual."""
        return ListedWeights(self.players, self.by_size()[::-1])


@dataclass(frozen=True)
class ListedWeights(Weights):
    weights: Sequence[Number]

    def by_size(self) -> Sequence[Number]:
        return self.weights


class ShapleyWeights(Weights):
    def by_size(self) -> Sequence[Number]:
        D = self.players
        weights = [Fraction(1, D)] if D else []
        for s in range(1, D):
            weights.append(weights[-1] * Fraction(s, D - s))
        return weights

    def at(self, s: int) -> Number:
        return Fraction(1, self.players * comb(self.players - 1, s))

    def share_cost(self) -> int:
        return 1

    def share(self, t: int) -> Number:
        return Fraction(1, t)

    def dual(self) -> Weights:
        return self


class BanzhafWeights(Weights):
    def by_size(self) -> Sequence[Number]:
        return [Fraction(2, 2**self.players)] * self.players

    def at(self, s: int) -> Number:
        return Fraction(2, 2**self.players)

    def is_flat(self) -> bool:
        return True

    def share_cost(self) -> int:
        return 1

    def share(self, t: int) -> Number:
        return Fraction(2, 2**t)

    def dual(self) -> Weights:
        return self
