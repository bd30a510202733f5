"""A null player can be removed.

Statement. For every D, adding a null player to a game of D players changes nobody's value.

Argument. Let z be the new player. Each coalition S of the old game stands for two of the new one,
S and S ∪ {z}, and d contributes the same to both. Their weights add up to the old weight:
w(D+1, s) + w(D+1, s+1) = w(D, s).

The machine checks that recurrence, for symbolic D and s.

Left to the reader: that C(d | S ∪ {z}) = C(d|S) when z is null, and the pairing of the terms.
"""

from exactshap import weight
from proofs._steps import D, require_equal, require_one_weight, s


def check(*, weight=weight):
    pair = weight(D + 1, s) + weight(D + 1, s + 1)
    require_equal(pair, weight(D, s), "the recurrence", assume=s < D)
    require_one_weight(weight)
    yield "for every D and s < D: w(D+1, s) + w(D+1, s+1) = w(D, s)"
