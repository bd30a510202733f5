"""Properties of games: the questions, each one's definition, and two ways to test it."""
