"""Questions that are answered in words: yes or no, and a choice of axioms."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from typing import Any

from exactshap._errors import InputError
from exactshap.checker import prove, refute
from exactshap.exercises._check import as_typed
from exactshap.exercises._course.fields import Fields
from exactshap.exercises._course.question import Task
from exactshap.exercises._course.setting import Setting
from exactshap.exercises._mark import Mark, Witness
from exactshap.rules._named import rule_key, rule_named
from exactshap.teaching._document import Listing, Paragraph, Strong

RIGHT = "This is the right answer."
TEXTBOOK = ("efficiency", "symmetry", "null_player", "additivity")

_TRUTH = dict.fromkeys(["yes", "y", "true", "oui", "ja", "si", "sim"], True) | dict.fromkeys(
    ["no", "n", "false", "non", "nein", "nee", "nao"], False
)
_NONE = {"none", "nothing", "no axiom", "no axioms", "none of them"}
_EMPTY = {"∅", "{}", "()", "[]"}


def yes_or_no(wording: Any, holds: bool, reason: str) -> Task:
    """A question with one word for an answer. Any more needs a person to read it."""
    answer = "yes" if holds else "no"

    def judge(typed: str, seconds: float) -> Mark:
        said = _TRUTH.get(_plain(typed))
        if said is None:
            return unreadable("yes or no is wanted, and nothing else")
        reading = "yes" if said else "no"
        if said == holds:
            return Mark("correct", reading, RIGHT, said)
        feedback = f"The answer is {answer}. {reason}"
        return Mark("incorrect", reading, feedback, said, Witness((), said, holds))

    def spell(given: object) -> str:
        return str(given) if isinstance(given, bool) else as_typed(given)

    asked = wording, " Answer yes or no."
    return Task(asked, answer, judge, lambda: [Paragraph(reason)], spell=spell)


def broken_axioms(fields: Fields, setting: Setting) -> Iterator[Task]:
    """Which of some axioms a rule breaks. Each is refuted or proved, or the question is refused."""
    name, players = rule_key(fields.get("rule", str)), fields.count("players", 3, 2, 4)
    among = list(dict.fromkeys(map(_plain, fields.texts("among", TEXTBOOK))))
    if not among:
        raise InputError("among must name at least one axiom")
    verdicts = {axiom: _settled(name, axiom.replace(" ", "_"), players) for axiom in among}
    broken = [axiom for axiom in among if verdicts[axiom].status == "violated"]

    def judge(typed: str, seconds: float) -> Mark:
        typed = "none" if typed.strip() in _EMPTY else typed
        pieces = [_plain(piece) for piece in re.split(r"[,;&+\n]|\band\b", typed, flags=re.I)]
        named = {re.sub(r"^the | (axiom|property)$", "", piece) for piece in pieces if piece}
        if not named or not (named <= set(among) or (len(named) == 1 and named <= _NONE)):
            return unreadable(f"list some of {', '.join(among)}, or write none")
        said = [axiom for axiom in among if axiom in named]
        reading = ", ".join(said) or "none"
        if said == broken:
            return Mark("correct", reading, RIGHT, frozenset(said))
        wrong = [axiom for axiom in among if (axiom in said) != (axiom in broken)]
        feedback = " ".join(f"The rule {'breaks' if a in broken else 'keeps'} {a}." for a in wrong)
        witness = Witness((), wrong[0] in said, wrong[0] in broken)
        return Mark("incorrect", reading, feedback, frozenset(said), witness)

    def solution() -> list[Any]:
        return [
            block
            for axiom, verdict in verdicts.items()
            for block in (
                [
                    Paragraph((Strong(axiom.capitalize()), " is broken.")),
                    Listing(str(verdict).replace("↦", "→")),
                ]
                if axiom in broken
                else [Paragraph((Strong(axiom.capitalize()), " is proved on these games."))]
            )
        ]

    wording = (
        f"On games of up to {players} players with v(∅) = 0, which of these axioms does the rule "
        f"“{name.replace('_', ' ')}” break: {', '.join(among)}? List them, or write none."
    )
    yield Task(wording, ", ".join(broken) or "none", judge, solution)


def _settled(name: str, axiom: str, players: int) -> Any:
    """A counterexample, or a proof for each number of players. A fruitless search is neither."""
    rule = rule_named(name)
    for count in range(1, players + 1):
        verdict = prove(rule, axiom, players=count, zero_empty=True)
        if verdict.status not in ("proved", "vacuous"):
            break
    else:
        return verdict
    if verdict.status != "violated":
        verdict = refute(rule, axiom, max_players=players, zero_empty=True)
    if verdict.status != "violated":
        raise InputError(
            f"{axiom} was neither refuted nor proved for the rule {name} on up to {players} "
            "players, so the question has no key: leave that axiom out of `among`"
        )
    return verdict


def unreadable(cause: str) -> Mark:
    return Mark("unreadable", "", f"This cannot be read: {cause}.")


def _plain(text: str) -> str:
    """Lower case, with no accents, hyphens or punctuation at the ends."""
    letters = "".join(c for c in unicodedata.normalize("NFD", text) if not unicodedata.combining(c))
    return " ".join(re.sub("[-_]", " ", letters.casefold()).split()).strip(" .!'\"()[]{}")
