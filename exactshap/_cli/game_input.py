"""The GAME argument, and the options that say how to read it."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from exactshap._base.game import Game
from exactshap._errors import InputError
from exactshap._formats.coalition_text import labels_of
from exactshap._formats.games import load_game

_PARAMETERS = [
    click.argument("source", metavar="GAME"),
    click.option(
        "--order",
        type=click.Choice(["binary", "size"], case_sensitive=False),
        help="A bare vector's order: binary is 1, 2, 12, 3, …; size is 1, 2, 3, 12, …",
    ),
    click.option("--quota", metavar="NUMBER", help="Read a name,weight table as a vote."),
    click.option("--players", metavar="A,B,…", help="The players' names, in order."),
    click.option("--default", metavar="NUMBER", help="The worth of the coalitions left out."),
    click.option(
        "--set", "settings", multiple=True, metavar="a=1/2", help="Give a symbol a value."
    ),
]


def game_argument(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds GAME and its options to a command, which receives the loaded `game` in their place."""

    @wraps(command)
    def with_game(
        *arguments: Any, source: str, players: str | None, settings: tuple[str, ...], **options: Any
    ) -> Any:
        game = load_game(
            source,
            players=labels_of([name.strip() for name in players.split(",")]) if players else None,
            **{name: options.pop(name) for name in ("order", "quota", "default")},
        )
        return command(*arguments, game=_with_values(game, settings), **options)

    for parameter in reversed(_PARAMETERS):
        with_game = parameter(with_game)
    return with_game


def _with_values(game: Game, settings: tuple[str, ...]) -> Game:
    values = {}
    for setting in settings:
        name, equals, value = setting.partition("=")
        if not equals:
            raise InputError(f"--set takes a symbol and its value, such as a=1/2, not {setting!r}")
        values[name.strip()] = value.strip()
    return game.subs(values) if values else game
