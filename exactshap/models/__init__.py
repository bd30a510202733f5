"""A prediction as a game."""
