"""What each property requires, written once for arrays of integers and for single expressions.

A coalition is a bit mask here, and `t.v[S]` is v(S) − v(∅).
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import combinations
from math import comb
from typing import Any, NamedTuple, TypeAlias

import numpy as np

Masks: TypeAlias = Any
"""One coalition, or an array of them."""

Batches: TypeAlias = Iterator[tuple[Masks, ...]]

ZERO_OR = "0 or"
"""The relation "left is 0, or equals right"."""

_BITS_AT_ONCE = 10  # 3¹⁰ pairs fit the processor's cache


class Numbers(NamedTuple):
    """What a requirement speaks of. All may be multiplied by one positive scale."""

    v: Any
    x: Any
    """x[S] is what the allocation gives the members of S together."""
    one: Any
    everyone: int


class Requirement(NamedTuple):
    instances: Callable[[int], Batches]
    """For D players, the coalitions that it ranges over."""
    size: Callable[[int], int]
    """How many instances there are, at most."""
    sides: Callable[..., tuple[Any, Any]]
    relation: str
    failure: str
    """What to say of a false instance. {0}, {1}, ... are its coalitions."""


def _each_coalition(D: int) -> Batches:
    yield (np.arange(1 << D),)


def _everyone(D: int) -> Batches:
    yield (np.array([(1 << D) - 1]),)


def _without(D: int, *positions: int) -> Masks:
    """The coalitions that leave out these players, whose positions are in increasing order."""
    masks = np.arange(1 << (D - len(positions)))
    for position in positions:
        masks += masks >> position << position  # move the higher bits up, leaving a 0
    return masks


def _coalition_and_one_more(D: int) -> Batches:
    for i in range(D):
        S = _without(D, i)
        yield S, S | 1 << i


def _player_and_two_coalitions(D: int) -> Batches:
    """({i}, S, S ∪ {j}). Any S ⊆ T is a chain of such steps, and i and j play the same part."""
    for i, j in combinations(range(D), 2):
        S = _without(D, i, j)
        yield np.broadcast_to(1 << i, S.shape), S, S | 1 << j


def _coalition_and_complement(D: int) -> Batches:
    S = np.arange(1 << max(D - 1, 0))
    yield S, S ^ ((1 << D) - 1)


def _disjoint_pairs(D: int) -> Batches:
    def among(positions: range) -> tuple[Masks, Masks]:
        S = T = np.zeros(1, dtype=np.int64)
        for bit in (1 << position for position in positions):
            S, T = np.concatenate([S, S | bit, S]), np.concatenate([T, T, T | bit])
        return S, T

    S, T = among(range(min(D, _BITS_AT_ONCE)))
    yield S[S < T], T[S < T]
    for high_S, high_T in zip(*among(range(_BITS_AT_ONCE, D)), strict=True):
        if high_S < high_T:
            yield S | high_S, T | high_T


MONOTONE = Requirement(
    _coalition_and_one_more,
    lambda D: D << D >> 1,
    lambda t, S, T: (t.v[S], t.v[T]),
    "<=",
    "{0} is worth {left}, but the larger {1} only {right}",
)

SUPERADDITIVE = Requirement(
    _disjoint_pairs,
    lambda D: 3**D // 2,
    lambda t, S, T: (t.v[S] + t.v[T], t.v[S | T]),
    "<=",
    "{0} and {1} are worth {left} apart, but only {right} together",
)

CONVEX = Requirement(
    _player_and_two_coalitions,
    lambda D: comb(D, 2) << D >> 2,
    lambda t, d, S, T: (t.v[S | d] - t.v[S], t.v[T | d] - t.v[T]),
    "<=",
    "{0} adds {left} to {1}, but only {right} to the larger {2}",
)

CONSTANT_SUM = Requirement(
    _coalition_and_complement,
    lambda D: 1 << D,
    lambda t, S, T: (t.v[S] + t.v[T], t.v[S | T]),
    "==",
    "{0} and its complement {1} are worth {left} apart, but {right} together",
)

WINS_OR_LOSES = Requirement(
    _each_coalition,
    lambda D: 1 << D,
    lambda t, S: (t.v[S], t.one),
    ZERO_OR,
    "{0} is worth {left}, which is neither 0 nor 1",
)

EVERYONE_WINS = Requirement(
    _everyone,
    lambda D: 1,
    lambda t, S: (t.v[S], t.one),
    "==",
    "all the players together are worth {left}, not 1",
)

EFFICIENT = Requirement(
    _everyone,
    lambda D: 1,
    lambda t, S: (t.x[S], t.v[S]),
    "==",
    "it shares out {left}, but there is {right} to share",
)

NONE_GETS_TOO_LITTLE = Requirement(
    _each_coalition,
    lambda D: 1 << D,
    lambda t, S: (t.x[S], t.v[S]),
    ">=",
    "{0} gets {left}, but is worth {right} on its own",
)

NONE_PAYS_TOO_MUCH = NONE_GETS_TOO_LITTLE._replace(
    relation="<=", failure="{0} pays {left}, but would pay {right} on its own"
)
