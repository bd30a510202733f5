"""Game, table and vector files."""

from exactshap._formats.games import load_game, save_game

__all__ = ["load_game", "save_game"]
