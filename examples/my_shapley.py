"""Two implementations for `exactshap validate --kind game`. The second has a common fault."""

from math import comb


def shapley(worths, D):
    values = [0.0] * D
    for d in range(D):
        for S in range(2**D):
            if not S >> d & 1:
                weight = 1 / (D * comb(D - 1, S.bit_count()))
                values[d] += weight * (worths[S | 1 << d] - worths[S])
    return values


def from_zero(worths, D):
    return shapley([0, *worths[1:]], D)
