from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from exactshap import Game, shapley
from exactshap._numbers.arithmetic import total
from exactshap._numbers.kinds import symbols_in
from exactshap._numbers.printing import as_latex, as_text
from exactshap.exercises import check_answer
from tests.numbers.expressions import expressions

printers = pytest.mark.parametrize("printed", [as_text, as_latex])


@printers
@given(expression=expressions)
def test_what_is_printed_reads_back_as_correct(printed, expression):
    mark = check_answer(printed(expression), expression)
    assert mark.verdict == "correct", (printed(expression), mark)


@printers
@given(expression=expressions, change=st.sampled_from([1, -1, Fraction(1, 10**30)]), data=st.data())
def test_a_changed_one_is_incorrect(printed, expression, change, data):
    term = data.draw(st.sampled_from([1, *symbols_in(expression)]))
    changed = printed(total([expression, change * term]))
    mark = check_answer(changed, expression)
    assert mark.verdict == "incorrect", (changed, mark)


@printers
@pytest.mark.parametrize("players", [6, ["C", "N", "v"], ["New York", "R&D", "x_1"], [2, 1, 12]])
def test_the_generic_value_reads_back(printed, players):
    phi = shapley(Game.generic(players))
    entries = [printed(value) for value in phi.values()]
    assert check_answer(", ".join(entries), phi).verdict == "correct"
    assert check_answer(", ".join(reversed(entries)), phi).verdict == "incorrect"
