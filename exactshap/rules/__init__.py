"""The Shapley value and its relatives. Each rule takes a game and returns an Allocation."""

from exactshap.rules._interactions import Interactions, interactions
from exactshap.rules._shapley import shapley

__all__ = ["Interactions", "interactions", "shapley"]
