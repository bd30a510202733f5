"""All the nodes of a model in one set of arrays, so that NumPy can move many rows at once."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from exactshap.models._trees.tree import LEAF, Array, Routing, Tree

CODES = 2**32
"""Every category code is less than this."""


class Forest:
    """Node n of tree k is node `roots[k] + n` here."""

    def __init__(self, trees: Sequence[Tree], routing: Routing) -> None:
        sizes = [len(tree.left) for tree in trees]
        self.routing = routing
        self.roots = np.cumsum([0, *sizes])[:-1]
        placed = list(zip(self.roots.tolist(), trees, strict=True))

        def joined(name: str, kind: type) -> Array:
            return np.concatenate([np.empty(0, kind), *(getattr(tree, name) for tree in trees)])

        def marked(nodes: list[int]) -> Array:
            marks = np.zeros(sum(sizes), dtype=bool)
            marks[nodes] = True
            return marks

        offsets = np.repeat(self.roots, sizes)
        self.is_leaf = joined("left", np.intp) == LEAF
        self.left = joined("left", np.intp) + offsets
        self.right = joined("right", np.intp) + offsets
        self.feature = joined("feature", np.intp)
        self.threshold = routing.thresholds(joined("threshold", np.float64))
        self.missing_left = joined("missing_left", bool)
        self.zero_is_missing = marked([at + n for at, tree in placed for n in tree.zero_is_missing])
        self.is_categorical = marked([at + n for at, tree in placed for n in tree.categories])
        self.splits = np.concatenate([np.empty(0, np.intp), *(at + t.splits for at, t in placed)])
        listed = [
            (at + node) * CODES + code
            for at, tree in placed
            for node, codes in tree.categories.items()
            for code in codes
        ]
        self._listed = np.sort(np.array([*listed, sum(sizes) * CODES], dtype=np.int64))

    def goes_left(self, nodes: Array, values: Array) -> Array:
        """Whether each value goes left at its node."""
        compare = np.less if self.routing.strict else np.less_equal
        to_left: Array = compare(values, self.threshold[nodes])
        categorical = np.flatnonzero(self.is_categorical[nodes])
        to_left[categorical] = (
            self._lists(nodes[categorical], values[categorical]) == self.routing.listed_go_left
        )
        missing = np.flatnonzero(np.isnan(values) | (self.zero_is_missing[nodes] & (values == 0)))
        to_left[missing] = self.missing_left[nodes[missing]]
        return to_left

    def turns(self, row: Array) -> Array:
        """For every split, whether this row would go left there."""
        to_left = np.zeros(len(self.left), dtype=bool)
        to_left[self.splits] = self.goes_left(self.splits, row[self.feature[self.splits]])
        return to_left

    def leaves_of(self, rows: Array) -> Array:
        """For each row and tree, the leaf that the row ends in, by its number in that tree."""
        nodes = np.tile(self.roots, len(rows))
        moving = np.flatnonzero(~self.is_leaf[nodes])
        while len(moving):
            at = nodes[moving]
            to_left = self.goes_left(at, rows[moving // len(self.roots), self.feature[at]])
            nodes[moving] = np.where(to_left, self.left[at], self.right[at])
            moving = moving[~self.is_leaf[nodes[moving]]]
        leaves: Array = nodes.reshape(len(rows), len(self.roots)) - self.roots
        return leaves

    def _lists(self, nodes: Array, values: Array) -> Array:
        codes = getattr(np, self.routing.category_rounding)(values)
        valid = (codes >= 0) & (codes < CODES)
        keys = nodes.astype(np.int64) * CODES + np.where(valid, codes, 0).astype(np.int64)
        found: Array = valid & (self._listed[np.searchsorted(self._listed, keys)] == keys)
        return found
