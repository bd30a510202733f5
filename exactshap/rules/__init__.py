"""The Shapley value and its relatives. A rule takes a game and returns an Allocation."""

from exactshap.rules._banzhaf import banzhaf
from exactshap.rules._excess.core import Core, core
from exactshap.rules._excess.nucleolus import nucleolus, prenucleolus
from exactshap.rules._interactions import Interactions, interactions
from exactshap.rules._myerson import myerson
from exactshap.rules._owen import owen
from exactshap.rules._semivalue import semivalue
from exactshap.rules._shapley import shapley
from exactshap.rules._simple import (
    equal_among_non_null,
    equal_division,
    equal_surplus,
    fixed_order,
    leave_one_out,
)
from exactshap.rules._variants import shapley_plus_constant, solidarity, weighted_shapley

__all__ = [
    "Core",
    "Interactions",
    "banzhaf",
    "core",
    "equal_among_non_null",
    "equal_division",
    "equal_surplus",
    "fixed_order",
    "interactions",
    "leave_one_out",
    "myerson",
    "nucleolus",
    "owen",
    "prenucleolus",
    "semivalue",
    "shapley",
    "shapley_plus_constant",
    "solidarity",
    "weighted_shapley",
]
