"""Judge other implementations against the exact values, and say why they differ."""

from exactshap.validation._comparing.comparison import Comparison, assert_matches, compare

__all__ = ["Comparison", "assert_matches", "compare"]
