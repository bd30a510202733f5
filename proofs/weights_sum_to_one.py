"""The weights sum to 1.

Statement. For every D ≥ 1, the sum of w(D, |S|) over the coalitions S without player d is 1.

Argument. There are binom(D−1, s) such coalitions of size s, and together they weigh 1/D. There
are D sizes, from 0 to D − 1.

The machine checks, for symbolic D and s, that binom(D−1, s) · w(D, s) = 1/D, and that these sum
to 1.

Left to the reader: that a set of D − 1 players has binom(D−1, s) subsets of size s.
"""

from sympy import binomial, summation

from exactshap import weight
from proofs._steps import D, require_equal, require_one_weight, s


def check(*, weight=weight):
    require_equal(binomial(D - 1, s) * weight(D, s), 1 / D, "one size", assume=s < D)
    require_equal(summation(1 / D, (s, 0, D - 1)), 1, "all sizes")
    require_one_weight(weight)
    yield "for every D: each size weighs 1/D, and the D sizes weigh 1"
