"""A model as plain data, which a program in any language can evaluate."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from exactshap.models._columns import Array
from exactshap.validation._cases.numbers import wrapped

_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
}


class Factor(NamedTuple):
    """A feature's own "value", or 1 or 0: is it "missing", or how does it compare with `value`?"""

    feature: int
    test: str = "value"
    value: float = 0.0

    def at(self, X: Array) -> Array:
        column = X[:, self.feature]
        if self.test in _COMPARISONS:
            return np.asarray(_COMPARISONS[self.test](column, self.value))
        return np.isnan(column) if self.test == "missing" else column

    def code(self) -> str:
        column = f"X[:, {self.feature}]"
        if self.test in _COMPARISONS:
            return f"({column} {self.test} {self.value!r})"
        return f"np.isnan({column})" if self.test == "missing" else column


class Term(NamedTuple):
    """A coefficient times some factors."""

    coefficient: float
    factors: tuple[Factor, ...] = ()

    def at(self, X: Array) -> Array:
        product = np.full(len(X), self.coefficient)
        for factor in self.factors:
            product = product * factor.at(X)
        return product

    def code(self) -> str:
        return " * ".join([repr(self.coefficient), *(factor.code() for factor in self.factors)])


def term(coefficient: float, *factors: int | tuple[Any, ...]) -> Term:
    """A term in short: `term(2, 0, (1, ">", 5))` is 2 · x₀ · [x₁ > 5]."""
    parts = [each if isinstance(each, tuple) else (each,) for each in factors]
    return Term(float(coefficient), tuple(Factor(*p[:2], *map(float, p[2:])) for p in parts))


@dataclass(frozen=True)
class Formula:
    """Each output is a sum of terms.

    >>> Formula(((term(2, 0, (1, ">", 5)), term(1)),))([[3, 6], [3, 5]])
    array([7., 1.])
    """

    outputs: tuple[tuple[Term, ...], ...]

    def __call__(self, rows: Any) -> Array:
        X = np.atleast_2d(np.asarray(rows, dtype=np.float64))
        sums = [sum((each.at(X) for each in terms), np.zeros(len(X))) for terms in self.outputs]
        return sums[0] if len(sums) == 1 else np.column_stack(sums)

    def on(self, features: Sequence[int]) -> Formula:
        """The formula of just these features, numbered anew. The others' factors are left out."""

        def kept(each: Term) -> Term:
            factors = (f for f in each.factors if f.feature in features)
            renumbered = (f._replace(feature=features.index(f.feature)) for f in factors)
            return each._replace(factors=tuple(renumbered))

        return Formula(tuple(tuple(map(kept, terms)) for terms in self.outputs))

    def code(self) -> str:
        """The same function as Python, with the same roundings in the same order."""
        sums = [
            " + ".join(
                ["np.zeros(len(X))"] * (not any(t.factors for t in terms))
                + [*map(Term.code, terms)]
            )
            for terms in self.outputs
        ]
        result = f"({sums[0]})" if len(sums) == 1 else f"np.column_stack([{', '.join(sums)}])"
        body = [
            "X = np.atleast_2d(np.asarray(X, float))",
            *wrapped(f"return {result}").splitlines(),
        ]
        return "\n    ".join(["def f(X):", *body])
