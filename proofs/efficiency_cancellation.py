"""The cancellation behind efficiency.

Statement. For every D, the Shapley values add up to v(𝒟) − v(∅).

Argument. In Σ φ_d, the worth of a coalition S of size s is added once by each of its s members,
with weight w(D, s−1), and subtracted once by each of the D − s others, with weight w(D, s). These
cancel, except at the two ends: nobody subtracts v(𝒟), and nobody adds v(∅).

The machine checks, for symbolic D and s, that s · w(D, s−1) = (D−s) · w(D, s) for 0 < s < D, and
the end cases D · w(D, D−1) = 1 and D · w(D, 0) = 1.

Left to the reader: collecting the terms in v(S), as in the first sentence of the argument.
"""

from exactshap import weight
from proofs._steps import D, require_equal, require_one_weight, s


def check(*, weight=weight):
    added, subtracted = s * weight(D, s - 1), (D - s) * weight(D, s)
    require_equal(added, subtracted, "a coalition in between", assume=[s > 0, s < D])
    yield "for every D and 0 < s < D: v(S) cancels"
    require_equal(D * weight(D, D - 1), 1, "the coalition of everyone")
    require_equal(D * weight(D, 0), 1, "the empty coalition")
    require_one_weight(weight)
    yield "for every D: v(𝒟) is left once, and so is −v(∅)"
