"""The strategies give what they promise, by the definitions, and reach the awkward games."""

import subprocess
import sys
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import find, given, settings
from hypothesis import strategies as st

from exactshap import ExactShapError, rules, shapley
from exactshap.validation.strategies import MAX_PLAYERS, games, worths


def pairs(v):
    return product(range(len(v)), repeat=2)


DEFINITIONS = {
    None: lambda v: True,
    "monotone": lambda v: all(v[S & T] <= v[T] for S, T in pairs(v)),
    "convex": lambda v: all(v[S] + v[T] <= v[S | T] + v[S & T] for S, T in pairs(v)),
    "simple": lambda v: set(v) == {0, 1} and DEFINITIONS["monotone"](v),
}


def table(game):
    return game.to_vector(order="binary")


@pytest.mark.parametrize("family", DEFINITIONS)
@given(data=st.data(), null=st.integers(0, 2), symmetric=st.integers(0, 3), zero=st.booleans())
def test_every_promise_holds_with_every_other(family, data, null, symmetric, zero):
    v, D = data.draw(worths(family=family, null=null, symmetric=symmetric, zero_empty=zero))
    assert (v.dtype, v.shape) == (np.float64, (2**D,))
    assert DEFINITIONS[family](v)
    assert v[0] == 0 or not zero
    for S in range(2**D):
        assert all(v[S | 1 << d] == v[S] for d in range(D - null, D))
        outside = [d for d in range(symmetric) if not S >> d & 1]
        assert len({v[S | 1 << d] for d in outside}) <= 1


@pytest.mark.slow
def test_the_awkward_games_are_reached():
    assert table(find(games(), lambda game: game(()) != 0))[0] != 0
    for family in ("monotone", "convex", "simple"):
        assert not DEFINITIONS[family](table(find(games(), _outside(family))))
    negative = find(
        games(family="convex", min_players=3, max_players=3),
        lambda game: game.dividends().get(frozenset({1, 2, 3}), 0) < 0,
    )
    assert DEFINITIONS["convex"](table(negative))


def _outside(family):
    return lambda game: not DEFINITIONS[family](table(game))


def test_a_failure_shrinks_to_the_fewest_players():
    game = find(games(max_players=4), lambda game: dict(rules.banzhaf(game)) != dict(shapley(game)))
    assert len(game.players) == 3
    assert sum(map(abs, table(game))) == 1


@settings(max_examples=3)
@given(worths(min_players=MAX_PLAYERS, max_players=MAX_PLAYERS, family="convex"))
def test_the_largest_games_can_be_drawn(arguments):
    assert arguments[1] == MAX_PLAYERS


@given(
    games(numbers=st.just("1/3"), max_players=2),
    worths(numbers=st.sampled_from([1, "1/3"]), max_players=1),
)
def test_numbers_are_exact_and_never_rounded_into_an_array(game, arguments):
    assert set(table(game)) == {Fraction(1, 3)}
    assert set(arguments[0]) == {1}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"family": "concave"}, "family must be"),
        ({"null": 3, "symmetric": 3}, "at least 6 players"),
        ({"null": 5, "family": "simple"}, "at least 6 players"),
        ({"null": True}, "null must be a number of players"),
        ({"max_players": 9}, "the limit is 8"),
    ],
)
def test_bad_options_are_refused_at_once(options, message):
    with pytest.raises(ExactShapError, match=message):
        games(**options)


def test_without_hypothesis_the_extra_is_named():
    script = (
        "import sys; sys.modules['hypothesis'] = None\n"
        "from exactshap.validation import strategies\n"
        "strategies.games()"
    )
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "'hypothesis' extra" in run.stderr
