"""Check the answers to exercises as mathematics."""

from exactshap.exercises._check import check_answer
from exactshap.exercises._mark import Mark

__all__ = ["Mark", "check_answer"]
