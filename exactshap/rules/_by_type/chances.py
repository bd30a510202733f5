"""The Shapley and Banzhaf weights for a symbolic number of players.

Both rules let each other player be present with one probability t, and average the marginal
contribution: Shapley over t uniform on [0, 1], and Banzhaf at t = 1/2.
"""

from __future__ import annotations

from math import factorial, prod
from typing import Protocol

import sympy

from exactshap._numbers.kinds import Expr


class Chances(Protocol):
    def exactly(self, present: Expr, absent: Expr) -> Expr:
        """The mean of t^present · (1 − t)^absent: the weight of one coalition."""

    def of_count(self, present: int, absent: int, x: int, K: Expr) -> Expr:
        """binom(K, x) · exactly(present + x, absent + K − x), times `scale`: a polynomial in K."""

    def scale(self, others: int, K: Expr) -> Expr:
        """What `of_count` is to be divided by, where others = present + absent."""


class ShapleyChances:
    def exactly(self, present: Expr, absent: Expr) -> Expr:
        above = sympy.factorial(present) * sympy.factorial(absent)
        return above / sympy.factorial(present + absent + 1)

    def of_count(self, present: int, absent: int, x: int, K: Expr) -> Expr:
        start = sympy.Poly(factorial(present + x) // factorial(x), K)
        return prod((sympy.Poly(K - x + i, K) for i in range(1, absent + 1)), start=start)

    def scale(self, others: int, K: Expr) -> Expr:
        return sympy.Mul(*(K + i for i in range(1, others + 2)))


class BanzhafChances:
    def exactly(self, present: Expr, absent: Expr) -> Expr:
        return sympy.Integer(2) ** -(present + absent)

    def of_count(self, present: int, absent: int, x: int, K: Expr) -> Expr:
        start = sympy.Poly(sympy.Rational(1, factorial(x)), K)
        return prod((sympy.Poly(K - i, K) for i in range(x)), start=start)

    def scale(self, others: int, K: Expr) -> Expr:
        return sympy.Integer(2) ** (others + K)
