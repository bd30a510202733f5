"""Say how a wrong answer may have come about, and which axioms it breaks."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from exactshap._base.allocation import Allocation
from exactshap._base.game import Game
from exactshap._base.players import Player
from exactshap._errors import ExactShapError
from exactshap._numbers.decide import decide
from exactshap._numbers.kinds import Number, symbols_in
from exactshap.exercises._deciding import compare_numbers
from exactshap.exercises._key import Key
from exactshap.exercises._mark import Mark
from exactshap.exercises._mistakes import MAX_PLAYERS, MISTAKES, Mistaken, mistaken_values
from exactshap.exercises._reading import Link
from exactshap.rules._shapley import shapley

_STEPS = 2e6
_AXIOMS = {
    "efficiency": "efficiency: the values must add up to v(𝒟) − v(∅)",
    "symmetry": "symmetry: players who add the same to every coalition get the same",
    "null_player": "the null player axiom: a player who never adds anything gets 0",
    "dummy_player": "the dummy player axiom: a player who always adds the same gets just that",
}
_WITHHELD = {
    "incorrect": "This is not the right answer.",
    "rounded": "This is close, but an exact answer is wanted.",
    "undecided": "A person should look at this answer.",
}


@dataclass(frozen=True)
class Background:
    """What is known of a question besides its key."""

    mistaken: Mistaken = field(default_factory=dict)
    game: Game | None = None
    """The game, if the key holds its Shapley values."""
    values: Mapping[Player, Number] = field(default_factory=dict)
    asked: Sequence[Player] = ()
    """Whose value each entry of the key is."""


def background_of(game: Game, key: Key) -> Background:
    """Nothing, unless the key is this game's Shapley value, or that of just one of its players."""
    try:
        if key.shape == "condition" or not 0 < len(game.players) <= MAX_PLAYERS:
            return Background()
        values = shapley(game, limit=_STEPS)
        asked = list(key.players)
        if key.shape == "number":
            named = [d for d in game.players if key.asked in (None, str(d))]
            asked = [d for d in named if _equal(values[d], key.entries[0], key)]
        if len(asked) != len(key.entries) or not all(
            d in values and _equal(values[d], entry, key)
            for d, entry in zip(asked, key.entries, strict=True)
        ):
            return Background()
        everyones = mistaken_values(game)
    except ExactShapError:  # too large, or the number of players is a symbol
        return Background()
    places = [game.players.index(d) for d in asked]
    mistaken = {name: tuple(each[i] for i in places) for name, each in everyones.items()}
    return Background(mistaken, game, values, asked)


def harmless_mistakes(background: Background, key: Key) -> tuple[str, ...]:
    """The mistakes that give the right answer, so that the question cannot reveal them."""
    return tuple(
        name
        for name, entries in background.mistaken.items()
        if all(_equal(*pair, key) for pair in zip(entries, key.entries, strict=True))
    )


def with_mistakes(mark: Mark, links: Sequence[Link], key: Key, background: Background) -> Mark:
    """The mark, naming every known mistake that gives this answer, exactly or rounded."""
    names = tuple(
        name
        for name, entries in background.mistaken.items()
        if all(_matches(link, entry, key) for link, entry in zip(links, entries, strict=True))
    )
    feedback = " ".join([mark.feedback, *_mistakes_in_words(names)])
    return replace(mark, feedback=feedback, mistakes=names)


def with_axioms(mark: Mark, links: Sequence[Link], key: Key, background: Background) -> Mark:
    """The mark, naming the axioms that the answer is shown to break."""
    if background.game is None:
        return mark
    from exactshap.checker._check import check

    # An entry that is only rounded breaks nothing, so it counts as the value that it rounds.
    payoffs = dict(background.values)
    for d, link in zip(background.asked, links, strict=True):
        payoffs[d] = payoffs[d] if _matches(link, payoffs[d], key) else link.value
    # One player's value says nothing of what the others would get.
    axioms = list(_AXIOMS) if key.shape == "vector" else ["null_player", "dummy_player"]
    broken: list[str] = []
    with suppress(ExactShapError):  # too large, or the answer has no value at the witness
        game, claimed = background.game, Allocation(payoffs)
        if key.assumptions:  # a breach counts only at values that they allow, as the witness's are
            point = dict(mark.witness.point) if mark.witness else {}
            if not set(symbols_in(*key.assumptions)) <= set(point):
                return mark
            game, claimed = game.subs(point), claimed.subs(point)
        verdicts = check(game, claimed, axioms=axioms, limit=_STEPS / 10)
        broken = [name for name in axioms if verdicts[name].status == "violated"]
    if "null_player" in broken:  # a null player is a dummy too
        broken = [name for name in broken if name != "dummy_player"]
    feedback = " ".join([mark.feedback, *(f"It breaks {_AXIOMS[name]}." for name in broken)])
    return replace(mark, feedback=feedback, axioms=tuple(broken))


def for_practice(mark: Mark) -> Mark:
    """The hints alone. The mark is made anew from fixed sentences, so the key cannot be in it."""
    if mark.verdict not in _WITHHELD:
        return mark
    # To be told that the one player asked about is a null player is to be told the answer.
    axioms = mark.axioms if isinstance(mark.value, tuple) else ()
    sentences = [
        _WITHHELD[mark.verdict],
        *_mistakes_in_words(mark.mistakes),
        *(f"It breaks {_AXIOMS[name]}." for name in axioms),
    ]
    return replace(mark, feedback=" ".join(sentences), witness=None, axioms=axioms)


def _mistakes_in_words(names: Sequence[str]) -> list[str]:
    causes = "; or of ".join(MISTAKES[name] for name in names)
    return [f"Your answer is what comes of {causes}."] if names else []


def _matches(link: Link, value: Number, key: Key) -> bool:
    return compare_numbers(link, value, key).verdict in ("correct", "rounded")


def _equal(left: Number, right: Number, key: Key) -> bool:
    return left == right or bool(decide(left, "==", right, assume=key.assumptions))
