"""Long sums of fractions whose denominators are known beforehand.

Finding common denominators is most of the work in such a sum, so it is done once. Each later sum
then takes only products and additions of integers, and one reduction at the very end.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import reduce
from typing import Any

import numpy as np
from flint import fmpz

from exactshap.models._trees.dividends import fraction_of
from exactshap.models._trees.tree import Array

_RUN = 8  # terms that are brought to one denominator at a time, so that most numbers stay short
_SHORT = 1_000  # bits. Up to here Python multiplies faster than FLINT can be called.


class Summation:
    """For each of several lists of rationals c, the sum of c[i] · k[i], for any integers k.

    >>> from flint import fmpq
    >>> sums = Summation([[fmpq(1, 2), fmpq(1, 3)], [fmpq(1, 5)]])
    >>> sums(np.array([1, 1, 10], dtype=object), divisor=1)
    [Fraction(5, 6), Fraction(2, 1)]
    """

    def __init__(self, coefficients: Sequence[Sequence[Any]]) -> None:
        self._rounds: list[tuple[Array, Array]] = []
        lists = [[(c.p, c.q) for c in each] for each in coefficients]
        while not self._rounds or any(len(terms) > 1 for terms in lists):
            lists = self._add_round(lists)
        self._denominators = [below for [(_, below)] in lists]

    def __call__(self, integers: Array, divisor: int) -> list[Fraction]:
        """The sums over the divisor. The integers of all the lists are given end to end."""
        for factors, starts in self._rounds:
            integers = np.add.reduceat(integers * factors, starts)
        return [
            fraction_of(above, below * divisor)
            for above, below in zip(integers, self._denominators, strict=True)
        ]

    def _add_round(self, lists: list[list[tuple[Any, Any]]]) -> list[list[tuple[Any, Any]]]:
        """Plan to add up runs of neighbours, and return the shorter lists that this leaves."""
        factors: list[Any] = []
        starts = []
        shorter: list[list[tuple[Any, Any]]] = []
        for terms in lists:
            shorter.append([])
            for first in range(0, len(terms), _RUN):
                run = terms[first : first + _RUN]
                common = reduce(fmpz.lcm, (below for _, below in run))
                starts.append(len(factors))
                factors += (common // below * above for above, below in run)
                shorter[-1].append((1, common))
        fastest = (int(each) if each.bit_length() < _SHORT else each for each in factors)
        self._rounds.append((np.fromiter(fastest, dtype=object), np.array(starts, dtype=np.intp)))
        return shorter
