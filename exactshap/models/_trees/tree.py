"""One decision tree as plain data, and the rule by which a library sends a row down it."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from exactshap._errors import InputError

Array: TypeAlias = NDArray[Any]

LEAF = -1
"""What a leaf has in place of a left child."""


def as_float32(numbers: Any) -> Array:
    """Each number rounded to float32, and kept as a float64."""
    with np.errstate(over="ignore", under="ignore"):
        return np.asarray(numbers, dtype=np.float64).astype(np.float32).astype(np.float64)


@dataclass(frozen=True, kw_only=True)
class Routing:
    """How a library reads a number, and compares it at a split."""

    float32_inputs: bool = False
    float32_thresholds: bool = False
    strict: bool = False
    """Whether a row goes left when x < t, and not when x ≤ t."""
    missing: float = math.nan
    """A value that counts as missing, besides NaN."""
    zero_band: float = 0.0
    """An input no farther than this from 0 is read as 0."""
    listed_go_left: bool = True
    """The side of the categories that a split lists. All others go to the other side."""
    category_rounding: Literal["floor", "trunc"] = "trunc"
    unrounded: tuple[int, ...] = ()
    """The features that hold hashes of categories, which are never rounded."""

    def inputs(self, rows: Array) -> Array:
        """The numbers that the splits see, with NaN for what is missing."""
        seen = as_float32(rows) if self.float32_inputs else rows.copy()
        seen[:, self.unrounded] = rows[:, self.unrounded]
        seen = np.where(seen == self.missing, np.nan, seen)
        return np.where(np.abs(seen) <= self.zero_band, 0.0, seen)

    def thresholds(self, stored: Array) -> Array:
        return as_float32(stored) if self.float32_thresholds else stored


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Tree:
    """Read-only arrays with an entry for each node. Node 0 is the root; some may be unreachable.

    A row that ends in a leaf adds `weight * values[leaf, k]` to the model's output `outputs[k]`.
    """

    left: Array
    right: Array
    feature: Array
    threshold: Array
    missing_left: Array
    values: Array
    cover: Array | None
    """How much training data reached each node, if the model says."""
    outputs: tuple[int, ...] = (0,)
    weight: Fraction = Fraction(1)
    categories: Mapping[int, frozenset[int]] = field(default_factory=dict)
    """For each categorical split, the codes that it lists."""
    zero_is_missing: frozenset[int] = frozenset()
    """The splits that send 0 the way of a missing value."""
    oblivious: bool = False
    """Whether each level has one split, with node n's children at 2n + 1 and 2n + 2."""

    def __post_init__(self) -> None:
        kinds = {"left": np.intp, "right": np.intp, "feature": np.intp, "missing_left": bool}
        for name in (*kinds, "threshold", "values", "cover"):
            if getattr(self, name) is not None:
                array = np.array(getattr(self, name), dtype=kinds.get(name, np.float64))
                if name in kinds and not np.array_equal(array, getattr(self, name)):
                    raise InputError(f"a tree has other than whole numbers in range for its {name}")
                shape = (len(self.left), len(self.outputs))[: 1 + (name == "values")]
                if array.shape != shape or not array.size:
                    raise InputError(f"a tree of {shape[0]} nodes has {array.size} for its {name}")
                array.flags.writeable = False
                object.__setattr__(self, name, array)
        object.__setattr__(self, "categories", dict(self.categories))
        if not np.isfinite(self.values[self.leaves]).all():
            raise InputError("a tree has a leaf whose value is not a finite number")
        if np.isnan(
            self.threshold[[n for n in self.splits.tolist() if n not in self.categories]]
        ).any():
            raise InputError("a tree has a split whose threshold is not a number")
        if any(not 0 <= node < len(self.left) for node in self.categories):
            raise InputError("a tree lists categories for a node that it does not have")

    def __repr__(self) -> str:
        return f"<Tree of {len(self.leaves):,} leaves>"

    @cached_property
    def nodes(self) -> list[int]:
        """The nodes that can be reached, depth first."""
        left, right = self.left.tolist(), self.right.tolist()
        seen: dict[int, None] = {}
        waiting = [0]
        while waiting:
            node = waiting.pop()
            if not 0 <= node < len(left):
                raise InputError(f"a tree of {len(left)} nodes refers to node {node}")
            if node in seen:
                raise InputError(f"a tree reaches its node {node} twice, so it is not a tree")
            seen[node] = None
            if left[node] != LEAF:
                waiting += (right[node], left[node])
        return list(seen)

    @cached_property
    def leaves(self) -> Array:
        return np.compress(self.left[self.nodes] == LEAF, self.nodes)

    @cached_property
    def splits(self) -> Array:
        return np.compress(self.left[self.nodes] != LEAF, self.nodes)

    @cached_property
    def depth(self) -> int:
        """The most splits on the way to a leaf."""
        level, depth = np.zeros(1, dtype=np.intp), 0
        while len(splits := level[self.left[level] != LEAF]):
            level, depth = np.concatenate([self.left[splits], self.right[splits]]), depth + 1
        return depth

    def goes_left(self, node: int, value: float, routing: Routing) -> bool:
        """Whether a value, as `routing.inputs` gives it, goes left at this split."""
        if math.isnan(value) or (value == 0 and node in self.zero_is_missing):
            return bool(self.missing_left[node])
        if node in self.categories:
            code = getattr(math, routing.category_rounding)(value) if math.isfinite(value) else None
            return (code in self.categories[node]) == routing.listed_go_left
        threshold = routing.thresholds(self.threshold[node])
        return bool(value < threshold if routing.strict else value <= threshold)

    def leaf_of(self, row: Sequence[float], routing: Routing) -> int:
        node = 0
        while self.left[node] != LEAF:
            to_left = self.goes_left(node, row[self.feature[node]], routing)
            node = int(self.left[node] if to_left else self.right[node])
        return node

    def left_share(self, node: int) -> Fraction:
        """The left child's cover over that of both children, or 1/2 if both are empty."""
        assert self.cover is not None
        left, right = Fraction(self.cover[self.left[node]]), Fraction(self.cover[self.right[node]])
        return left / (left + right) if left or right else Fraction(1, 2)

    def with_levels_reversed(self) -> Tree:
        """An oblivious tree that asks its questions in the opposite order; any other as it is.

        The predictions are the same, but the path game is not.
        """
        if not self.oblivious:
            return self
        depth = len(self.left).bit_length() - 1
        source = [2 ** (depth - 1 - level) - 1 for level in range(depth) for _ in range(2**level)]
        first_leaf = len(source)
        source += [first_leaf + int(f"{leaf:0{depth}b}"[::-1], 2) for leaf in range(2**depth)]
        listed = self.categories
        return replace(
            self,
            feature=self.feature[source],
            threshold=self.threshold[source],
            missing_left=self.missing_left[source],
            values=self.values[source],
            cover=None
            if self.cover is None
            else summed_up(self.cover[source], self.left, self.right),
            categories={node: listed[old] for node, old in enumerate(source) if old in listed},
        )


def summed_up(cover: Any, left: Any, right: Any) -> Array:
    """The covers of all nodes from those of the leaves, where children come after their parent."""
    sums = list(cover)
    for node in reversed(range(len(sums))):
        if left[node] != LEAF:
            sums[node] = sums[left[node]] + sums[right[node]]
    return np.array(sums, dtype=np.float64)


def bits_set(words: Sequence[int]) -> frozenset[int]:
    """The members of a set that is stored as 32-bit words, lowest first."""
    return frozenset(
        32 * place + bit for place, word in enumerate(words) for bit in range(32) if word >> bit & 1
    )
