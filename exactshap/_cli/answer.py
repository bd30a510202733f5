"""`exactshap answer`: check one typed answer."""

from __future__ import annotations

import json

import click

from exactshap._cli.exits import BAD_INPUT, FAILED, OK, UNDECIDED

_EXITS = {"correct": OK, "unreadable": BAD_INPUT, "undecided": UNDECIDED}


# An answer may begin with a minus sign, so there is no short option that it could be taken for.
@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("typed")
@click.argument("expected")
@click.option("--players", metavar="N|NAMES", help="How many there are, or their names: A,B,C.")
@click.option("--player", metavar="NAME", help="Whose value the question asks for.")
@click.option("--assume", multiple=True, metavar="CONDITION", help="Such as '0 <= a <= b'.")
@click.option("--symbols", default="", metavar="NAMES", help="More that the answer may use: c,d.")
@click.option(
    "--places",
    type=click.IntRange(min=0),
    help="Exit with 0 for an answer that is rounded to at least so many decimal places.",
)
@click.option("--format", "style", type=click.Choice(["text", "json"]), default="text")
@click.pass_context
def command(
    context: click.Context,
    typed: str,
    expected: str,
    players: str | None,
    player: str | None,
    assume: tuple[str, ...],
    symbols: str,
    places: int | None,
    style: str,
) -> None:
    """Check the answer TYPED against EXPECTED, as mathematics.

    Both may be plain text, Unicode or LaTeX. The exit code is 0 if the answer is correct, 1 if it
    is incorrect or rounded, 2 if it is unreadable and 3 if it is undecided.
    """
    from exactshap.exercises import check_answer

    count = int(players) if players and players.isdecimal() and len(players) < 10 else None
    mark = check_answer(
        typed,
        expected,
        players=count if count is not None or players is None else _names(players),
        player=int(player) if count and player and player.isdecimal() else player,
        assume=assume,
        symbols=_names(symbols),
    )
    fields = ("verdict", "reading", "feedback", "places", "position")
    as_json = {name: getattr(mark, name) for name in fields}
    click.echo(json.dumps(as_json, indent=2) if style == "json" else str(mark))
    is_close_enough = places is not None and mark.places is not None and mark.places >= places
    context.exit(OK if is_close_enough else _EXITS.get(mark.verdict, FAILED))


def _names(listed: str) -> list[str]:
    return [name.strip() for name in listed.split("," if "," in listed else None) if name.strip()]
