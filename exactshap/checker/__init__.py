"""Check, refute and prove the axioms on any rule, and decide the properties of games."""

from exactshap.checker._check import check
from exactshap.checker._properties.finding import Finding
from exactshap.checker._properties.questions import (
    in_core,
    is_constant_sum,
    is_convex,
    is_monotone,
    is_simple,
    is_superadditive,
)
from exactshap.checker._prove import prove
from exactshap.checker._refute import refute
from exactshap.checker._verdict import Report, Verdict

__all__ = [
    "Finding",
    "Report",
    "Verdict",
    "check",
    "in_core",
    "is_constant_sum",
    "is_convex",
    "is_monotone",
    "is_simple",
    "is_superadditive",
    "prove",
    "refute",
]
