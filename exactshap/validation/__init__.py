"""Judge other implementations against the exact values, and say why they differ."""

from exactshap.validation._auditing.audit import audit
from exactshap.validation._auditing.result import Audit
from exactshap.validation._comparing.comparison import Comparison, assert_matches, compare

__all__ = ["Audit", "Comparison", "assert_matches", "audit", "compare"]
