"""The Shapley value and its relatives. Each rule takes a game and returns an Allocation."""

from exactshap.rules._shapley import shapley

__all__ = ["shapley"]
