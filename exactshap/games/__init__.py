"""Families of games that are described by a few numbers."""

from exactshap.games._airport import airport
from exactshap.games._bankruptcy import bankruptcy
from exactshap.games._elementary import additive, unanimity
from exactshap.games._glove import glove
from exactshap.games._typed import typed
from exactshap.games._voting import voting

__all__ = ["additive", "airport", "bankruptcy", "glove", "typed", "unanimity", "voting"]
