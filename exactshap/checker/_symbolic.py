"""Run a rule on unknowns, so that its answer is valid for all values at once."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction

from exactshap._base.game import Game, worths_of
from exactshap._base.players import Player, Players
from exactshap._numbers.kinds import Expr, Number
from exactshap.checker._inspection import watched
from exactshap.checker._polynomials import Polynomial
from exactshap.checker._running import Runner
from exactshap.checker._samples import game_of
from exactshap.checker._statement import Rule
from exactshap.checker._unknowns import Unknown, Unknowns, polynomial_of


class BlindRunner(Runner):
    """ψ on games of unknowns and fractions. Its answers count only while there is no `refusal`."""

    def __init__(self, rule: Rule, tolerance: Fraction | None = None) -> None:
        super().__init__(rule, tolerance)
        self.unknowns = Unknowns()
        self._inspected: set[Players] = set()

    @property
    def refusal(self) -> str:
        """What the rule did that keeps its answers from being valid for all values."""
        return self.unknowns.refusal

    def run(self, game: Game) -> Mapping[Player, Number]:
        hidden = [Unknown(polynomial_of(worth), self.unknowns) for worth in self.lifted(game)]
        blind = game_of(game.players, hidden)  # type: ignore[arg-type]
        payoffs = self.read(self.rule(blind), game.players)
        # No worth steers the rule, so it runs the same code on all games of the same players. The
        # call above has let it import modules and fill caches, which is harmless.
        if game.players not in self._inspected:
            self._inspected.add(game.players)
            again, doubt = watched(self.rule, lambda: self.read(self.rule(blind), game.players))
            if doubt:
                self.unknowns.refuse(doubt)
            self._require_exact(again)
            self._require_exact(payoffs)
            if any((polynomial_of(again[d]) - polynomial_of(payoffs[d])).terms for d in again):
                self.unknowns.refuse("gives different payoffs in two calls on one game")
        self._require_exact(payoffs)
        if self.refusal:
            self.unknowns.refuse(self.refusal)
        return payoffs

    def lifted(self, game: Game) -> list[Number]:
        return list(worths_of(game))

    def _require_exact(self, payoffs: Mapping[Player, Number]) -> None:
        if self.precision:
            self.unknowns.refuse("returns floats, which are not exact")
        for payoff in payoffs.values():
            if type(payoff) is Unknown and payoff._unknowns is not self.unknowns:
                self.unknowns.refuse("keeps worths from an earlier call")
            if type(payoff) not in (Unknown, Fraction):
                self.unknowns.refuse("returns a payoff that is not rational")


class ParameterRunner(BlindRunner):
    """ψ on a game with SymPy's symbols, each term of which the rule sees as an unknown."""

    def __init__(self, rule: Rule, tolerance: Fraction | None = None) -> None:
        super().__init__(rule, tolerance)
        self._variables: dict[Expr, Polynomial] = {}
        self._terms: dict[int, Expr] = {}

    def run(self, game: Game) -> Mapping[Player, Number]:
        return {d: self._lowered(polynomial_of(payoff)) for d, payoff in super().run(game).items()}

    def divisors(self) -> list[Number]:
        """What the rule has divided by."""
        return [self._lowered(divisor) for divisor in self.unknowns.divisors.values()]

    def lifted(self, game: Game) -> list[Number]:
        from exactshap._numbers.terms import terms_of

        def lift(worth: Number) -> Unknown:
            parts = (self._variable(term).scaled(c) for term, c in terms_of(worth).items())
            return Unknown(sum(parts, Polynomial({})), self.unknowns)

        return list(map(lift, worths_of(game)))

    def _variable(self, term: Expr) -> Polynomial:
        if term == 1:
            return Polynomial.constant(1)
        if term not in self._variables:
            self._terms[self.unknowns.count] = term
            self._variables[term] = self.unknowns.variable()
        return self._variables[term]

    def _lowered(self, polynomial: Polynomial) -> Number:
        return self.unknowns.evaluate(polynomial, self._terms.__getitem__)
