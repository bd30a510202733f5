from pathlib import Path

import pytest

from exactshap.exercises import check_answer


def spellings():
    for line in Path(__file__).with_name("spellings.txt").read_text(encoding="utf-8").splitlines():
        first, _, rest = line.partition(" ")
        if first == "?":
            expected, _, names = rest.partition(" | ")
            players = names.split(",") if names else [1, 2, 3]
        elif first not in ("", "#"):
            yield pytest.param(rest.replace("⏎", "\n"), expected, players, first, id=rest)


@pytest.mark.parametrize(("typed", "expected", "players", "verdict"), list(spellings()))
def test_each_spelling_gets_its_verdict(typed, expected, players, verdict):
    mark = check_answer(typed, expected, players=players)
    assert mark.verdict == verdict, mark
    assert (mark.witness is not None) == (verdict == "incorrect")
    assert bool(mark.reading) == (verdict != "unreadable")


def test_reference_cases(shared_cases):
    cases = shared_cases("typed-answers.json")["cases"]
    marks = {c["id"]: check_answer(c["typed"], c["expected"], players=3).verdict for c in cases}
    assert marks == {case["id"]: case["verdict"] for case in cases}
