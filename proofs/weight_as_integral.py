"""The weight is a Beta integral.

Statement. For 0 ≤ s < D, w(D, s) = ∫ tˢ (1−t)ᴰ⁻ˢ⁻¹ dt, from 0 to 1.

Argument. Call the integral I(D, s). For the largest size, I(D, D−1) = ∫ tᴰ⁻¹ dt = 1/D. Below
that, F(t) = tˢ⁺¹ (1−t)ᴰ⁻ˢ⁻¹ is 0 at both ends, so its derivative integrates to 0, which says that
(s+1) · I(D, s) = (D−s−1) · I(D, s+1). The weights start from the same value and follow the same
recurrence.

The machine checks, for symbolic D and s, both antiderivatives (on 0 < t < 1), their values at the
ends, and that `weight` has that starting value and that recurrence.

Left to the reader: the fundamental theorem of calculus, and the induction from s = D − 1 down.
"""

import sympy

from exactshap import weight
from proofs._steps import D, require_equal, require_one_weight, s

t = sympy.Symbol("t", positive=True)
r = sympy.Symbol("r", integer=True, positive=True)


def integrand(players, size):
    return t**size * (1 - t) ** (players - size - 1)


def check(*, weight=weight):
    G = t**D / D
    require_equal(G.diff(t), integrand(D, D - 1), "the antiderivative for s = D − 1")
    require_equal(G.subs(t, 1) - G.subs(t, 0), weight(D, D - 1), "the start")
    yield "for every D: w(D, D−1) is the integral"

    players = s + r + 1  # so that r = D − s − 1 is known to be positive
    F = t ** (s + 1) * (1 - t) ** r
    slope = (s + 1) * integrand(players, s) - r * integrand(players, s + 1)
    require_equal(F.diff(t), slope, "the derivative of F", assume=t < 1)
    require_equal(F.subs(t, 0), 0, "F(0)")
    require_equal(F.subs(t, 1), 0, "F(1)")
    require_equal((s + 1) * weight(players, s), r * weight(players, s + 1), "the recurrence")
    require_one_weight(weight)
    yield "for every D and s < D − 1: the weight and the integral follow the same recurrence"
