"""The conformance cases: named, deterministic questions whose exact answers are known.

`game`, `model` and `tree` say what a case of each kind is, and `*_list` list them.
"""

from exactshap.validation._cases.case import Case
from exactshap.validation._cases.game import GameCase
from exactshap.validation._cases.listing import KINDS, cases
from exactshap.validation._cases.model import ModelCase
from exactshap.validation._cases.tree import TreeCase

__all__ = ["KINDS", "Case", "GameCase", "ModelCase", "TreeCase", "cases"]
