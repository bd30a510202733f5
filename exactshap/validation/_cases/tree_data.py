"""Training data that is too long to list. A script holds a copy of the function that makes it.

NumPy promises that `RandomState` draws the same numbers in every version.
"""

from __future__ import annotations

from typing import Any

import numpy as np


def iris() -> tuple[Any, Any]:
    from sklearn.datasets import load_iris

    X, y = load_iris(return_X_y=True)
    kept = np.arange(150) % 3 != 0
    return X[kept], y[kept]


def thirteen_features() -> tuple[Any, Any]:
    X = np.random.RandomState(0).randint(0, 2, (200, 13)).astype(float)
    return X, X @ np.arange(10, 23) + 20 * X[:, 0] * X[:, 5] * X[:, 11]


def measurements() -> tuple[Any, Any]:
    X = np.random.RandomState(0).randint(0, 40, (60, 4)) / 4
    return X, 11 + X[:, 0] * X[:, 1] / 8 - X[:, 2] + 6 * (X[:, 3] > 5) * (X[:, 0] > 3)


def two_classes() -> tuple[Any, Any]:
    X = np.random.RandomState(0).randint(0, 40, (60, 4)) / 4
    return X, (X[:, 0] + X[:, 1] * X[:, 2] / 5 > 12).astype(int)


def three_classes() -> tuple[Any, Any]:
    X = np.random.RandomState(0).randint(0, 40, (60, 4)) / 4
    return X, (X[:, 0] > 3).astype(int) + (X[:, 1] + X[:, 2] > 11)


def chain_of_64() -> tuple[Any, Any]:
    """Each split can part just one row from the rest, so the last row lies 64 splits deep."""
    return np.eye(65, 64), np.append(1 + np.arange(64) / 64, 0)


def chain_of_80() -> tuple[Any, Any]:
    return np.eye(81, 80), np.append(1 + np.arange(80) / 64, 0)


def sparse_features() -> tuple[Any, Any]:
    random = np.random.RandomState(0)
    return (random.rand(600, 100) < 0.02).astype(float), random.rand(600)


def two_targets() -> tuple[Any, Any]:
    return np.array([[0, 0], [0, 1], [1, 0], [1, 1]]), np.array([[0, 9], [1, 4], [2, 8], [7, 0]])
