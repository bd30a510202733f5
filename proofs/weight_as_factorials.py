"""The weight is a ratio of factorials.

Statement. For 0 ≤ s < D, w(D, s) = s! (D−s−1)! / D! = 1 / (D · binom(D−1, s)).

Argument. binom(D−1, s) is (D−1)! / (s! (D−s−1)!), and D · (D−1)! is D!. So the weight is the share
of the D! orderings in which a given s players come first and player d comes next.

The machine checks, for symbolic D and s, that `weight` equals each of the two forms. It checks
that `weight` on numbers gives the values of that formula, for D up to 30.

Left to the reader: nothing in the statement. The count of orderings is a remark.
"""

from sympy import binomial, factorial

from exactshap import weight
from proofs._steps import CONCRETE, D, require_equal, require_one_weight, s


def check(*, weight=weight):
    by_factorials = factorial(s) * factorial(D - s - 1) / factorial(D)
    require_equal(weight(D, s), by_factorials, "by factorials", assume=s < D)
    require_equal(weight(D, s), 1 / (D * binomial(D - 1, s)), "by a binomial", assume=s < D)
    yield "for every D and s: w(D, s) = s!(D−s−1)!/D! = 1/(D·binom(D−1, s))"
    require_one_weight(weight)
    yield f"for D ≤ {CONCRETE}: weight() on numbers agrees with weight() on symbols"
