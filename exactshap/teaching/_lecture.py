"""Worked steps put into words and tables, one function for each route."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from math import comb, factorial

from exactshap._base.players import EMPTY, Coalition, Player
from exactshap._numbers.arithmetic import combine, difference, total
from exactshap.rules._weight import weight
from exactshap.teaching._display import players_set
from exactshap.teaching._document import (
    Block,
    Document,
    Equation,
    Heading,
    Inline,
    Items,
    Paragraph,
    Strong,
    Table,
)
from exactshap.teaching._math import (
    Math,
    coalition,
    equal,
    formula,
    joined,
    label,
    number,
    operand,
    ratio,
    sub,
    sum_over,
)
from exactshap.teaching._steps import MAX_ROWS, Steps, Term

S, T, d = map(formula, "STd")
DIVIDEND = formula("Δ(T)")
DOTS = formula("…")


def lecture(steps: Steps, figures: bool) -> Document:
    """The game's worths are in the tables, so the working stands alone."""
    title, route = _ROUTES[steps.route]
    if not _first_column(steps):
        route = _constant
    blocks = [_players(steps), *route(steps), *_result(steps)]
    if figures:
        from exactshap.teaching._figures.page import figures_for

        blocks += figures_for(steps)
    return Document(f"The Shapley value, {title}", blocks)


def _constant(steps: Steps) -> Iterator[Block]:
    yield Paragraph(
        "Every coalition is worth the same. So every player is null, and there is no dividend."
    )


def _by_subsets(steps: Steps) -> Iterator[Block]:
    yield Paragraph(
        (
            ("A player ", d, " who joins a coalition ", S, " adds "),
            formula("C(d|S) = v(S ∪ {d}) − v(S)"),
            ". The Shapley value is a weighted mean of these marginal contributions:",
        )
    )
    yield Equation(formula(sub("φ", "d"), " = ", sum_over("S ⊆ 𝒟∖{d}"), "w(D, |S|) · C(d|S)"))
    yield from _weights(len(steps.game.players))
    for player in steps.terms:
        yield Heading(f"Player {player}")
        yield _subsets_table(steps, player)
        yield Equation(_added_up(steps, player))


def _weights(count: int) -> Iterator[Block]:
    yield Heading("The weights")
    yield Paragraph(
        (
            ("A coalition of size ", formula("s"), " weighs "),
            formula("w(D, s) = ", ratio("s! · (D − s − 1)!", "D!")),
            (". Those of each size together weigh ", formula("1/D"), ", so the weights sum to 1."),
        )
    )
    sizes = [(s, comb(count - 1, s), weight(count, s)) for s in range(min(count, MAX_ROWS // 2))]
    rows: list[Sequence[Inline]] = [[s, many, w, many * w] for s, many, w in sizes]
    if more := count - len(sizes):
        others = 2 ** (count - 1) - sum(many for _, many, _ in sizes)
        rows.append([f"{more} more", others, DOTS, more * weight(count, 0)])
    yield Table(
        [("size ", formula("s")), "coalitions", formula("w(", count, ", s)"), "together"],
        rows,
        footer=[["sum", 2 ** (count - 1), "", total(row[-1] for row in rows)]],
    )


def _subsets_table(steps: Steps, player: Player) -> Table:
    v, name, terms = steps.game, label(player), steps.terms[player]
    rows: list[Sequence[Inline]] = [
        [_set(steps, t), v({*t.source, player}), v(t.source), t.amount, t.weight, t.value]
        for t in terms
    ]
    weights = [term.weight for term in terms]
    if steps.omitted:
        weights.append(1 - total(weights))
        rows.append([_more(steps), DOTS, DOTS, DOTS, weights[-1], steps.rest(player)])
    worths = [formula("v(S ∪ {", name, "})"), formula("v(S)"), formula("C(", name, "|S)")]
    footer = ["sum", "", "", "", total(weights), steps.values[player]]
    return Table([S, *worths, "weight", "term"], rows, [footer], note=_cut(steps, "coalitions"))


def _added_up(steps: Steps, player: Player) -> Math:
    """φ_d = w · C + w · C + …, with the contributions of one size gathered in a bracket."""
    parts = [sub("φ", label(player)), number(steps.values[player])]
    if not steps.omitted:
        sizes: dict[int, list[Term]] = {}
        for term in steps.terms[player]:
            sizes.setdefault(len(term.source), []).append(term)
        products = []
        for terms in sizes.values():
            amounts = joined(" + ", (operand(term.amount) for term in terms))
            gathered = formula("(", amounts, ")") if len(terms) > 1 else amounts
            products.append(formula(terms[0].weight, " · ", gathered))
        parts.insert(1, joined(" + ", products))
    return equal(*parts)


def _by_orderings(steps: Steps) -> Iterator[Block]:
    count = factorial(len(steps.game.players))
    yield Paragraph(
        (
            "Let the players arrive one at a time. Each is paid ",
            formula("C(d|S) = v(S ∪ {d}) − v(S)"),
            (", where ", S, " holds those who came earlier. The Shapley value is the mean payment"),
            (" over all ", formula("D! = ", count), " orderings."),
        )
    )

    def payment(player: Player, term: Term) -> Math:
        before = frozenset(list(term.source)[: list(term.source).index(player)])
        worths = steps.game(before | {player}), steps.game(before)
        if not all(isinstance(x, Fraction) and len(number(x).text) <= 6 for x in worths):
            return number(term.amount)
        return formula(worths[0], " - ", operand(worths[1]), " = ", term.amount)

    rows: list[Sequence[Inline]] = [
        [joined(", ", map(label, row[0].source)), *map(payment, steps.terms, row)]
        for row in zip(*steps.terms.values(), strict=True)
    ]
    if steps.omitted:
        rows.append([_more(steps), *(combine([(count, steps.rest(p))]) for p in steps.terms)])
    values = [steps.values[player] for player in steps.terms]
    yield Heading("The orderings")
    yield Table(
        ["order of arrival", *(formula("C(", label(player), "|S)") for player in steps.terms)],
        rows,
        footer=[["sum", *(combine([(count, value)]) for value in values)], ["mean", *values]],
        note=_cut(steps, "orderings"),
    )


def _by_dividends(steps: Steps) -> Iterator[Block]:
    yield from _dividends(steps)
    yield Heading("The shares")
    yield Paragraph("Each coalition splits its dividend equally among its members:")
    yield Equation(formula(sub("φ", "d"), " = ", sum_over("T ∋ d"), ratio(DIVIDEND, "|T|")))
    yield _shares(steps, T, lambda term: _set(steps, term))


def _dividends(steps: Steps) -> Iterator[Block]:
    yield Heading("The dividends")
    yield Paragraph(
        (
            ("The dividend ", DIVIDEND, " of a coalition is the part of its worth that the "),
            "dividends of the smaller coalitions within it do not account for. Start from ",
            (equal("Δ(∅)", "v(∅)", steps.values.base_value), " and work upwards."),
        )
    )
    rows: list[Sequence[Inline]] = []
    for term in _first_column(steps):
        worth = steps.game(term.source)
        rows.append([_set(steps, term), worth, difference(worth, term.amount), term.amount])
    if steps.omitted:
        rows.append([_more(steps), DOTS, DOTS, DOTS])
    are_all = len(_first_column(steps)) + steps.omitted == 2 ** len(steps.game.players) - 1
    note = "" if are_all else "Coalitions whose dividend is 0 are left out."
    yield Table([T, formula("v(T)"), "accounted for", DIVIDEND], rows, note=note)


def _shares(steps: Steps, heading: Inline, name: Callable[[Term], Inline]) -> Table:
    """A row for each dividend and a column for each player."""
    rows = [
        [name(row[0]), *(term.value for term in row)]
        for row in zip(*steps.terms.values(), strict=True)
    ]
    if steps.omitted:
        rows.append([_more(steps), *map(steps.rest, steps.terms)])
    return Table(
        [heading, *(f"to {player}" for player in steps.terms)],
        rows,
        footer=[["sum", *(steps.values[player] for player in steps.terms)]],
        note=_cut(steps, "dividends"),
    )


def _by_axioms(steps: Steps) -> Iterator[Block]:
    unanimity = sub("u", "T")
    yield Paragraph(
        "Suppose only that a rule meets four axioms: null player, symmetry, efficiency and "
        "additivity. They leave it no choice about what to pay."
    )
    yield from _dividends(steps)
    yield Heading("Split the game")
    yield Paragraph(
        (
            ("The unanimity game ", unanimity, " is worth 1 to a coalition that holds all of ", T),
            ", and 0 to any other. A worth is the sum of the dividends within the coalition, so",
        )
    )
    constant = [] if steps.values.base_value == 0 else [operand(steps.values.base_value)]
    parts = [*constant, *(_part(steps, t) for t in _first_column(steps)), *[DOTS][: steps.omitted]]
    yield Equation(formula("v = ", joined(" + ", parts)))
    yield Heading("Solve each part")
    if constant:
        yield Paragraph("In a constant game every player is null, so it pays nothing to anybody.")
    yield Paragraph(("In the game ", formula(DIVIDEND, " · ", unanimity), ":"))
    x = formula("x")
    yield Items(
        [
            (Strong("Null player."), " Those outside ", T, " never add anything, so they get 0."),
            (Strong("Symmetry."), " The members of ", T, " are alike: all get the same ", x, "."),
            (Strong("Efficiency."), " All of it is paid out, so ", formula("|T| · x = Δ(T)"), "."),
        ],
        numbered=True,
    )  # fmt: skip
    rows = [_solved(steps, term) for term in _first_column(steps)]
    if steps.omitted:
        rows.append([_more(steps), DOTS, DOTS, DOTS, DOTS])
    yield Table(["part", "null players", "symmetric", "efficiency", x], rows, align="lllrr")
    yield Heading("Add the parts")
    yield Paragraph((Strong("Additivity."), " A sum of games pays the sum of what each pays."))
    yield _shares(steps, "part", lambda term: _part_cell(steps, term))


def _part(steps: Steps, term: Term) -> Math:
    return formula(operand(term.amount), " · ", sub("u", _set(steps, term)))


def _part_cell(steps: Steps, term: Term) -> Inline:
    """A subscript cannot wrap, so long names stand beside the game and not under it."""
    if sum(len(str(player)) for player in steps.game.players) <= 14:
        return _part(steps, term)
    return formula(operand(term.amount), " · ", sub("u", "T")), ", ", equal(T, _set(steps, term))


def _solved(steps: Steps, term: Term) -> Sequence[Inline]:
    players, size = steps.game.players, len(term.source)
    outside = [label(player) for player in players if player not in term.source]
    return [
        _part_cell(steps, term),
        "the others" if len(outside) > 5 else joined(", ", outside) if outside else "none",
        joined(", ", (label(player) for player in players if player in term.source)),
        formula(size, " · x = ", term.amount),
        combine([(Fraction(1, size), term.amount)]),
    ]


def _players(steps: Steps) -> Block:
    players = steps.game.players
    everyone = formula("𝒟 = ", players_set(players))
    shown = f"player {next(iter(steps.terms))}"
    if len(steps.terms) > 1:
        shown = f"the first {len(steps.terms)}; ask for any other by name"
    part = f" The working is shown for {shown}." * (len(steps.terms) < len(players))
    return Paragraph(
        ("The players are ", everyone, ", so ", formula("D = ", len(players)), ".", part)
    )


def _result(steps: Steps) -> Iterator[Block]:
    yield Heading("Result")
    values, everyone = steps.values, frozenset(steps.game.players)
    if len(steps.terms) < len(everyone):
        yield from (Equation(equal(sub("φ", label(p)), values[p])) for p in steps.terms)
        return
    rows = [[str(player), value] for player, value in values.items()]
    yield Table(["player", formula("φ")], rows, footer=[["sum", values.total]])
    yield Paragraph(("As efficiency requires, the sum is ", _gain(steps, everyone), "."))


def _gain(steps: Steps, everyone: Coalition) -> Math:
    whole, base = steps.game(everyone), steps.game(EMPTY)
    return equal("v(𝒟) − v(∅)", formula(whole, " - ", operand(base)), difference(whole, base))


def _first_column(steps: Steps) -> Sequence[Term]:
    """The dividends are the same in every player's terms."""
    return next(iter(steps.terms.values()))


def _set(steps: Steps, term: Term) -> Math:
    return coalition(term.source, steps.game.players)


def _more(steps: Steps) -> str:
    return f"{steps.omitted:,} more"


def _cut(steps: Steps, things: str) -> str:
    if not steps.omitted:
        return ""
    shown = len(_first_column(steps))
    return (
        f"The table is cut after {shown:,} of {shown + steps.omitted:,} {things}. The row for the "
        f"others is found by subtraction, from the exact value (method: {steps.values.method})."
    )


_ROUTES = {
    "subsets": ("by subsets", _by_subsets),
    "orderings": ("by orderings", _by_orderings),
    "dividends": ("by dividends", _by_dividends),
    "axioms": ("from the axioms", _by_axioms),
}
