"""The game of an exercise, and the words and tables that give it to the student."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from operator import add, mul
from pathlib import Path
from typing import Any

from exactshap import games
from exactshap._base.game import Game, tabulated
from exactshap._base.players import read_per_player, read_players
from exactshap._errors import InputError, TooLargeError
from exactshap._formats.coalition_text import labels_of
from exactshap._formats.games import load_game
from exactshap._numbers.coerce import to_number
from exactshap._numbers.grammar import read_condition
from exactshap._numbers.kinds import Expr, Number, symbols_in, to_sympy
from exactshap._numbers.printing import as_text
from exactshap.exercises._course.fields import NUMBER, Fields
from exactshap.teaching._display import players_set
from exactshap.teaching._document import Block, Equation, Paragraph, Table
from exactshap.teaching._math import Math, coalition, formula, joined, label

MAX_LISTED = 6
"""The most players of a game whose every worth a sheet must print."""

Draw = Callable[[Number], Number]
"""Gives the number that a variant has in the place of one in the file."""


@dataclass(frozen=True)
class Setting:
    game: Game | None = None
    blocks: Sequence[Block] = ()
    symbols: tuple[Expr, ...] = ()
    assume: tuple[Expr, ...] = ()
    cost: bool = False
    noun: str = "player"
    counts: Mapping[str, Number] = field(default_factory=dict)
    """The number of players of each type, where one of these is a symbol."""

    def required_game(self) -> Game:
        if self.game is None or not (self.counts or self.game.players):
            raise InputError("this question needs the exercise to have a game, with players")
        return self.game


def read_setting(
    given: dict[str, Any] | None, assume: list[str], folder: Path, draw: Draw
) -> Setting:
    """The setting that an exercise's `game` and `assume` describe."""
    setting, numbers = Setting(), []

    def number(value: Any) -> Number:
        if isinstance(value, bool):
            raise InputError(f"expected a number, not {str(value).lower()}")
        numbers.append(draw(to_number(value)))
        return numbers[-1]

    if given is not None:
        fields = Fields(given)
        kind = fields.choice("kind", _KINDS, "table")
        setting = (
            _table(fields, number, folder) if kind == "table" else _FAMILIES[kind](fields, number)
        )
        fields.finish()
    conditions = tuple(map(read_condition, assume))
    assumed = [Paragraph(("Assume that ", joined(", ", conditions), "."))] if conditions else []
    return replace(
        setting,
        blocks=[*setting.blocks, *assumed],
        symbols=symbols_in(*numbers, *setting.symbols),
        assume=(*setting.assume, *conditions),
    )


def worths_table(game: Game) -> Table:
    """Every coalition with its worth: across the page if there are few, and otherwise down it."""
    pairs = [(coalition(S, game.players), game(S)) for S in game.coalitions()]
    names = formula("S"), formula("v(S)")
    if len(pairs) <= 8 and sum(len(S.text) + len(str(worth)) for S, worth in pairs) < 72:
        header, worths = zip(names, *pairs, strict=True)
        return Table(header, [worths])
    return Table(names, pairs)


def _table(fields: Fields, number: Draw, folder: Path) -> Setting:
    options = {
        "players": fields.get("players", (int, list), None),
        "order": fields.get("order", str, None),
        "default": fields.get("default", NUMBER, None),
    }
    if "file" in fields:
        game = load_game(folder / fields.get("file", str), **options)
    else:
        game = load_game(fields.get("worths", str) + "\n", **options)  # text, and never a path
    if len(game.players) > MAX_LISTED:
        raise TooLargeError(f"a game that is given by its worths may have {MAX_LISTED} players")
    table = {S: number(tabulated(game)(S)) for S in game.coalitions()}
    game, cost = Game.from_table(table, players=game.players), fields.get("cost", bool, False)
    words = f"The players are {_listed(game.players)}, and coalitions have these "
    return Setting(
        game, [Paragraph(words + ("costs." if cost else "worths.")), worths_table(game)], cost=cost
    )


def _generic(fields: Fields, number: Draw) -> Setting:
    game = Game.generic(read_players(fields.get("players", (int, list))))
    if len(game.players) > MAX_LISTED:
        raise TooLargeError(f"a generic game in an exercise may have {MAX_LISTED} players")
    everyone = formula("𝒟 = ", players_set(game.players))
    return Setting(game, [Paragraph(("Let ", formula("v"), " be any game on ", everyone, "."))])


def _voting(fields: Fields, number: Draw) -> Setting:
    quota, weights = number(fields.get("quota", NUMBER)), _amounts(fields, "weights", number)
    rule = ("A coalition is worth 1 if it has at least ", quota, " votes, and otherwise 0.")
    return Setting(games.voting(quota, weights), [Paragraph(rule), _row("votes", weights)])


def _airport(fields: Fields, number: Draw) -> Setting:
    costs = _amounts(fields, "costs", number)
    rule = "The cost of a coalition is the largest cost among its members."
    return Setting(games.airport(costs), [Paragraph(rule), _row("cost", costs)], cost=True)


def _bankruptcy(fields: Fields, number: Draw) -> Setting:
    estate, claims = number(fields.get("estate", NUMBER)), _amounts(fields, "claims", number)
    rule = (
        ("A coalition is worth what is left of an estate of ", estate),
        " once everyone else has been paid in full, or 0 if nothing is.",
    )
    return Setting(games.bankruptcy(estate, claims), [Paragraph(rule), _row("claim", claims)])


def _glove(fields: Fields, number: Draw) -> Setting:
    left, right = fields.get("left", (int, list)), fields.get("right", (int, list))
    game = games.glove(left, right)
    cut = left if isinstance(left, int) else len(left)
    rule = (
        ("Each player in ", players_set(game.players[:cut]), " has a left glove, and each in "),
        (
            players_set(game.players[cut:]),
            " a right one. A coalition is worth its number of pairs.",
        ),
    )
    return Setting(game, [Paragraph(rule)])


def _typed(fields: Fields, number: Draw) -> Setting:
    import sympy

    counts = {name: to_number(count) for name, count in fields.get("counts", dict).items()}
    worth, names = to_sympy(to_number(fields.get("worth", str))), list(map(sympy.Symbol, counts))
    if clash := set(names) & set(symbols_in(*counts.values())):
        raise InputError(f"{clash.pop()} is both the name of a type and a number of players")

    recipe = _recipe(worth, names) if symbols_in(*counts.values()) else None

    def worth_of(*present: Any) -> Any:
        return worth.xreplace(dict(zip(names, map(to_sympy, present), strict=True)))

    rule = ("Players of one type are alike. Writing ", joined(", ", names), " for the number of ")
    rule_ends = ("its members of each type, a coalition is worth ", _unmistakable(worth), ".")
    blocks: list[Block] = [Paragraph((rule, rule_ends)), _row("how many", counts, "type")]
    symbols = tuple(s for s in symbols_in(worth, *counts.values()) if s not in names)
    game = games.typed(counts, (lambda *present: _follow(recipe, present)) if recipe else worth_of)
    if not symbols_in(*counts.values()):
        return Setting(game, [*blocks, Paragraph(f"They are {_listed(game.players)}.")], symbols)
    return Setting(game, blocks, symbols, counts=counts)


def _recipe(worth: Expr, names: list[Expr]) -> tuple[Any, ...]:
    """A formula as Python's own operations, which are what `typed` can find closed forms for."""
    if worth in names:
        return "count", names.index(worth)
    if not worth.has(*names):
        return "number", to_number(worth)
    if (operation := worth.func.__name__) not in _OPERATIONS:
        raise InputError("with a symbol for a count, worth may use +, -, *, /, ^, min and max")
    return operation, tuple(_recipe(part, names) for part in worth.args)


def _follow(recipe: tuple[Any, ...], present: Sequence[Any]) -> Any:
    operation, operand = recipe
    if operation in _OPERATIONS:
        try:
            return reduce(_OPERATIONS[operation], [_follow(part, present) for part in operand])
        except ZeroDivisionError:
            raise InputError("worth divides by zero for some coalition") from None
    return present[operand] if operation == "count" else operand


def _model(fields: Fields, number: Draw) -> Setting:
    from exactshap.models import model_game

    f = to_sympy(to_number(fields.get("f", str)))
    x = {name: number(value) for name, value in fields.get("x", dict).items()}
    is_baseline = "baseline" in fields
    given = (
        [fields.get("baseline", (dict, list))] if is_baseline else fields.get("background", list)
    )
    rows = [[number(v) for v in read_per_player(r, "values", tuple(x)).values()] for r in given]
    removal = "baseline" if is_baseline else fields.choice("removal", _AVERAGED, "marginal")
    reference: dict[str, Any] = {"baseline": rows[0]} if is_baseline else {"background": rows}
    game = model_game(f, x, removal=removal, **reference)
    names = ["baseline"] if is_baseline else [f"background {i + 1}" for i in range(len(rows))]
    table = Table(
        ["row", *(to_number(f"`{name}`") for name in x)],
        [["x", *x.values()], *([name, *row] for name, row in zip(names, rows, strict=True))],
    )
    rule = ("The players are the features, and ", formula("v(S)"), " is ", _REMOVALS[removal])
    blocks = [Paragraph("The prediction of this model at the row x is to be explained.")]
    parameters = tuple(s for s in symbols_in(f) if s.name not in x)
    shown: list[Block] = [
        *blocks,
        Equation(formula("f = ", _unmistakable(f))),
        table,
        Paragraph(rule),
    ]
    return Setting(game, shown, parameters, noun="feature")


def _unmistakable(expression: Expr) -> Math:
    """Typeset, a product of words would run together, so it is written with its signs."""
    has_words = any(re.search(r"[^\W\d_]{2}", symbol.name) for symbol in symbols_in(expression))
    return label(as_text(expression).replace("*", "·")) if has_words else formula(expression)


def _amounts(fields: Fields, name: str, number: Draw) -> dict[Any, Number]:
    given = fields.get(name, (dict, list))
    if isinstance(given, dict):
        given = dict(zip(labels_of(list(given)), given.values(), strict=True))
    return {d: number(value) for d, value in read_per_player(given, name).items()}


def _row(name: str, amounts: Mapping[Any, Number], whose: str = "player") -> Table:
    if len(amounts) > 8:
        return Table([whose, name], [(label(d), amount) for d, amount in amounts.items()])
    return Table([whose, *map(str, amounts)], [[name, *amounts.values()]])


def _listed(players: Iterable[object]) -> str:
    return ", ".join(map(str, players))


_OPERATIONS: Mapping[str, Callable[[Any, Any], Any]] = {
    "Add": add,
    "Mul": mul,
    "Pow": pow,
    "Min": min,
    "Max": max,
}
_AVERAGED = ("marginal", "conditional")
_REMOVALS = {
    "baseline": "the prediction with the features in S taken from x, the rest from the baseline.",
    "marginal": "the mean prediction with the features in S taken from x, and the rest from each "
    "background row in turn (marginal removal).",
    "conditional": "the mean prediction over the background rows that agree with x on S "
    "(conditional removal).",
}
_FAMILIES = {
    "generic": _generic,
    "voting": _voting,
    "airport": _airport,
    "bankruptcy": _bankruptcy,
    "glove": _glove,
    "typed": _typed,
    "model": _model,
}
_KINDS = ("table", *_FAMILIES)
