"""A term with many factors, whose 2^k dividends would be too many to list."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import prod

from exactshap._base.players import Coalition, Player, Players
from exactshap._base.structure import BySize
from exactshap._base.worth import Worth
from exactshap._numbers.arithmetic import combine
from exactshap._numbers.kinds import Number, is_sympy

Factors = Mapping[Player, tuple[Fraction, Fraction]]
"""For some players, a factor without them and a factor with them."""


@dataclass(frozen=True)
class Products(Worth):
    """v(S) = Σ coefficient · Π factor, where each factor depends on whether one player is in S."""

    summands: Sequence[tuple[Number, Factors]]

    def __call__(self, coalition: Coalition) -> Number:
        return combine(
            (coefficient, prod(pair[d in coalition] for d, pair in factors.items()))
            for coefficient, factors in self.summands
        )

    def is_symbolic(self) -> bool:
        return any(is_sympy(coefficient) for coefficient, _ in self.summands)

    def structure(self, players: Players) -> BySize:
        count = sum(len(factors) for _, factors in self.summands)
        cost = self.cost_of(3 * (count + len(players)) * len(players))
        return BySize("products", cost, lambda: self._contributions(players))

    def _contributions(self, players: Players) -> dict[Player, list[Number]]:
        """Each player is a factor (without + with · t), so t^s collects coalitions of size s."""
        from flint import fmpq, fmpq_poly

        def polynomial(*coefficients: Fraction) -> fmpq_poly:
            return fmpq_poly([fmpq(*each.as_integer_ratio()) for each in coefficients])

        present, one = frozenset(players), Fraction(1)
        found: dict[Player, list[tuple[Number, fmpq_poly]]] = {d: [] for d in players}
        for coefficient, factors in self.summands:
            outside = prod((pair[0] for d, pair in factors.items() if d not in present), start=one)
            everyone = prod(polynomial(*factors.get(d, (one, one))) for d in players)
            for d, (without, within) in factors.items():
                if d in present and within != without:
                    others = everyone // polynomial(without, within)
                    found[d].append(
                        (coefficient, others * polynomial(outside * (within - without)))
                    )
        return {
            d: [
                combine((c, Fraction(int(P[s].p), int(P[s].q))) for c, P in own)
                for s in range(len(players))
            ]
            for d, own in found.items()
        }
