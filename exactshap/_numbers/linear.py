"""Solve linear equations whose coefficients are rational and whose right sides are any numbers."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from exactshap._numbers.arithmetic import combine
from exactshap._numbers.kinds import Number


def solve_linear(
    matrix: Sequence[Sequence[Fraction | int]], right: Sequence[Number]
) -> list[Number]:
    """The x with matrix · x = right, for an invertible matrix, by Gauss–Jordan elimination."""
    size = len(matrix)
    rows = [
        [*map(Fraction, row), *(Fraction(i == j) for j in range(size))]
        for i, row in enumerate(matrix)
    ]
    for column in range(size):
        found = next((i for i in range(column, size) if rows[i][column]), None)
        if found is None:
            raise ZeroDivisionError("the matrix is singular")
        pivot = [entry / rows[found][column] for entry in rows[found]]
        rows[found] = rows[column]
        rows = [[a - row[column] * b for a, b in zip(row, pivot, strict=True)] for row in rows]
        rows[column] = pivot
    return [combine(zip(row[size:], right, strict=True)) for row in rows]
