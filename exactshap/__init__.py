"""Exact Shapley values, in fractions or symbols."""

from exactshap._errors import ExactShapError, FloatWarning

__all__ = ["ExactShapError", "FloatWarning"]
