"""Show the working: worked steps in four formats, and figures."""

from exactshap.teaching._document import Document

__all__ = ["Document"]
