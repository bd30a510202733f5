"""The cells of one column, read as the library of a tree model had them in training."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Hashable
from functools import partial
from typing import Any, TypeAlias

from exactshap._errors import InputError
from exactshap._formats.cells import is_numeral
from exactshap._formats.data import INTEGER, DataFile, is_blank, is_float
from exactshap.models._trees import TreeModel
from exactshap.models._trees.rows import LOST_LABELS, hash_of

Reader: TypeAlias = Callable[[DataFile, str], Any]

_WHOLE = re.compile(rf"{INTEGER.pattern}(\.0*)?|true|false", re.IGNORECASE)


def tree_cell_reader(model: TreeModel, feature: int, cells: set[str]) -> Reader:
    """How to read a feature's column, in which these cells occur."""
    encoding = model.encoding
    if feature in encoding.hashed:
        return _hashed_reader(model, feature, cells)
    if feature in encoding.labels:
        return _label_reader(encoding.labels[feature])
    if encoding.lost_labels and feature in encoding.coded_by_dtype:
        raise InputError(LOST_LABELS)
    if encoding.frame_labels and not encoding.labels and not all(map(is_float, cells)):
        # LightGBM does not always say which column had which labels.
        return _label_reader([label for labels in encoding.frame_labels for label in labels])
    return DataFile.float64


def _label_reader(labels: Collection[Hashable]) -> Reader:
    has_numbers = not all(isinstance(label, str) for label in labels)
    return partial(_label, frozenset(labels), has_numbers)


def _label(labels: frozenset[Hashable], has_numbers: bool, file: DataFile, cell: str) -> Any:
    """The label that a cell spells: "NA", "007" and " red" stay so if the model knows them so."""
    if known := [each for each in file.spellings(cell) if each in labels]:
        return _only(known)
    if is_blank(cell):
        return None
    if has_numbers and is_numeral(cell):
        return int(cell) if INTEGER.fullmatch(cell) else file.float64(cell)
    return cell


def _hashed_reader(model: TreeModel, feature: int, cells: set[str]) -> Reader:
    """CatBoost keeps only hashes of text, where True, 1.0 and 01 are "1" if given as numbers."""
    codes = {
        code
        for tree in model.trees
        for node, listed in tree.categories.items()
        if tree.feature[node] == feature
        for code in listed
    }
    if all(map(_WHOLE.fullmatch, cells)) and not any(
        hash_of(cell) in codes for cell in cells if cell != str(_whole_number(cell))
    ):
        return lambda _, cell: _whole_number(cell)
    return lambda file, cell: _only(
        [each for each in file.spellings(cell) if hash_of(each) in codes] or [cell]
    )


def _whole_number(cell: str) -> int:
    return int({"true": 1, "false": 0}.get(cell.lower(), cell.partition(".")[0]))


def _only(labels: list[str]) -> str:
    if len(labels) > 1:
        raise InputError(f"the categories {labels[0]!r} and {labels[1]!r} differ only in spaces")
    return labels[0]
