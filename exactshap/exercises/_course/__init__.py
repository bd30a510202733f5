"""Exercise files: their games, their questions with computed keys, and sheets."""
