"""The removals and the Shapley value from their definitions, sharing no code with the package."""

from fractions import Fraction
from itertools import permutations


def by_orderings(count, worth):
    orders = list(permutations(range(count)))
    return [
        sum(worth({*o[: o.index(d) + 1]}) - worth({*o[: o.index(d)]}) for o in orders) / len(orders)
        for d in range(count)
    ]


def marginal(f, x, rows, weights):
    def worth(S):
        mixed = [[x[i] if i in S else row[i] for i in range(len(x))] for row in rows]
        return sum(w * f(row) for w, row in zip(weights, mixed, strict=True)) / Fraction(
            sum(weights)
        )

    return worth


def conditional(f, x, rows, weights):
    def worth(S):
        kept = [(w, r) for w, r in zip(weights, rows, strict=True) if all(r[i] == x[i] for i in S)]
        return sum(w * f(row) for w, row in kept) / Fraction(sum(w for w, _ in kept))

    return worth
