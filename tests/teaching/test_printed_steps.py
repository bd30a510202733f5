"""Read the steps back from each format, as a student would, and redo their arithmetic.

The readers here share no code with the library, and the worths come from a plain dictionary.
"""

import re
from functools import cache
from itertools import combinations, permutations
from math import factorial
from xml.etree import ElementTree

import pytest
import sympy
from sympy.parsing.sympy_parser import (
    convert_xor,
    implicit_multiplication,
    parse_expr,
    standard_transformations,
)

from exactshap import Game
from exactshap.teaching import steps

pytestmark = pytest.mark.slow

PLAYERS = (1, 2, 3)
COALITIONS = [frozenset(S) for size in range(4) for S in combinations(PLAYERS, size)]
WORTHS = {
    "numbers": ["2", "3", "2", "-1/3", "-6", "7/2", "8", "-11"],
    "symbols": ["1 - x", "a", "-1/3", "-x^2", "2*a + x", "sqrt(2)", "(a - 1)/x", "11"],
}
SYMBOLS = {name: sympy.Symbol(name, real=True) for name in "axy"}
POINT = {SYMBOLS["a"]: sympy.Rational(101, 7), SYMBOLS["x"]: sympy.Rational(-37, 13)}


@cache
def value(text):
    """A printed expression, at a point where no two of ours agree by chance."""
    how = (*standard_transformations, implicit_multiplication, convert_xor)
    text = text.replace("−", "-").replace("·", "*").replace("⋅", "*")
    return parse_expr(text, dict(SYMBOLS), how).subs(POINT).expand()


def from_latex(latex):
    latex = re.sub(r"\\left|\\right|\\[()]|\$|\\displaystyle|\\,", " ", latex)
    for command, sign in {r"\cdot": "·", r"\varphi": "φ", r"\emptyset": "∅"}.items():
        latex = latex.replace(command, sign)
    latex = re.sub(r"\\\{|\\\}|\\[lr]brace|\\allowbreak", "", latex)
    for _ in range(3):
        latex = re.sub(r"\\sqrt\{([^{}]*)\}", r" sqrt(\1)", latex)
        latex = re.sub(r"([_^])\{([^{}]*)\}", r"\1(\2)", latex)
        latex = re.sub(r"\\frac\{([^{}]*)\}\{([^{}]*)\}", r"((\1)/(\2))", latex)
    return latex


def from_mathml(node):
    parts = [from_mathml(child) for child in node]
    forms = {"mfrac": "(({})/({}))", "msup": "{}^({})", "msub": "{}_({})", "msqrt": "sqrt({})"}
    if node.tag in forms:
        return forms[node.tag].format(*parts)
    return " ".join([node.text or "", *parts])


def read_text(page):
    tables = []
    for block in page.split("\n\n"):
        lines = block.splitlines()
        if len(lines) > 2 and re.fullmatch(r"-+(  -+)+", lines[1]):
            spans = [found.span() for found in re.finditer("-+", lines[1])]
            rows = [line for line in lines[2:] if line != lines[1] and "  " in line]
            tables.append([[row[start:end] for start, end in spans] for row in rows])
    return tables, re.findall("^    (.*)", page, re.MULTILINE)


def read_markdown(page):
    blocks = [block.splitlines()[2:] for block in page.split("\n\n") if block.startswith("|")]
    tables = [[from_latex(row).split("|")[1:-1] for row in rows] for rows in blocks]
    return tables, [*map(from_latex, re.findall(r"\$\$(.*)\$\$", page))]


def read_latex(page):
    blocks = re.findall(r"\\midrule(.*?)\\bottomrule", page, re.DOTALL)
    rows = [re.findall(r"(.*) \\\\$", block, re.MULTILINE) for block in blocks]
    tables = [[from_latex(row).split("&") for row in each] for each in rows]
    return tables, [*map(from_latex, re.findall(r"\$(.*)\$", page))]


def read_html(page):
    tree = ElementTree.fromstring(page.replace("<wbr>", ""))
    rows = [table.findall(".//tr")[1:] for table in tree.iter("table")]
    tables = [[[*map(from_mathml, row)] for row in each] for each in rows]
    return tables, [*map(from_mathml, tree.findall(".//div[@class='wide equation']"))]


READERS = {"text": read_text, "markdown": read_markdown, "latex": read_latex, "html": read_html}


@pytest.fixture(params=[(w, form) for w in WORTHS for form in READERS], ids="-".join)
def printed(request):
    """The worths, their Shapley value, and a function that prints a route and reads it back."""
    typed, form = WORTHS[request.param[0]], request.param[1]
    v = dict(zip(COALITIONS, map(value, typed), strict=True))
    phi = [sum(added(v, order, d) for order in permutations(PLAYERS)) / 6 for d in PLAYERS]

    def read(route, max_rows):
        working = steps(Game.from_vector(typed, order="size"), route=route, max_rows=max_rows)
        (*tables, result), equations = READERS[form](working.render(form, standalone=False))
        assert [value(row[1]) for row in result] == [*phi, sum(phi)]
        return tables, equations

    return v, phi, read


def added(v, order, d):
    return v[frozenset(order[: order.index(d) + 1])] - v[frozenset(order[: order.index(d)])]


def members(cell):
    return [int(digit) for digit in re.findall("[0-9]", cell)]


def agreed(equation):
    """The value that all sides of an equation have."""
    [common] = {value(side) for side in equation.split("=")}
    return common


def column_sums(rows, start=1):
    return [sum(map(agreed, column)) for column in list(zip(*rows, strict=True))[start:]]


def shown(rows, count, max_rows):
    """The rows that are written out, once the row for the others is seen to count them."""
    assert len(rows) == min(count, max_rows + 1)
    if count > max_rows:
        assert rows[-1][0].strip() == f"{count - max_rows} more"
    return rows[:max_rows]


@pytest.mark.parametrize("max_rows", [2, 32])
def test_by_subsets(printed, max_rows):
    v, phi, read = printed
    (_, *tables), (_, *equations) = read("subsets", max_rows)
    for d, (*rows, total), equation in zip(PLAYERS, tables, equations, strict=True):
        for row in shown(rows, 4, max_rows):
            S = frozenset(members(row[0]))
            w = sympy.Rational(factorial(len(S)) * factorial(2 - len(S)), 6)
            gain = v[S | {d}] - v[S]
            assert [*map(value, row[1:])] == [v[S | {d}], v[S], gain, w, w * gain]
        assert column_sums(rows, 4) == [*map(value, total[4:])] == [1, phi[d - 1]]
        assert agreed(equation.partition("=")[2]) == phi[d - 1]


@pytest.mark.parametrize("max_rows", [2, 32])
def test_by_orderings(printed, max_rows):
    v, phi, read = printed
    [(*rows, total, mean)], _ = read("orderings", max_rows)
    for row in shown(rows, 6, max_rows):
        assert [*map(agreed, row[1:])] == [added(v, members(row[0]), d) for d in PLAYERS]
    assert column_sums(rows) == [*map(value, total[1:])] == [6 * x for x in phi]
    assert [*map(value, mean[1:])] == phi


@pytest.mark.parametrize("max_rows", [2, 32])
@pytest.mark.parametrize("route", ["dividends", "axioms"])
def test_by_dividends_and_from_the_axioms(printed, route, max_rows):
    v, phi, read = printed
    moebius = {T: sum((-1) ** len(T - S) * v[S] for S in COALITIONS if S <= T) for T in COALITIONS}
    count = sum(moebius[T] != 0 for T in COALITIONS[1:])
    (dividends, *solved, (*shares, total)), _ = read(route, max_rows)
    tables = [shown(rows, count, max_rows) for rows in (dividends, shares, *solved)]
    for row, share, *parts in zip(*tables, strict=True):
        T = frozenset(members(row[0]))
        each = moebius[T] / len(T)
        assert [*map(value, row[1:])] == [v[T], v[T] - moebius[T], moebius[T]]
        assert [*map(value, share[1:])] == [each * int(d in T) for d in PLAYERS]
        for part, null, symmetric, efficiency, payoff in parts:
            assert value(part.rpartition("·" if "·" in part else "⋅")[0]) == moebius[T]
            assert (set(members(null)), set(members(symmetric))) == (set(PLAYERS) - T, T)
            left, right = efficiency.split("=")
            assert left.strip()[-1] not in "".join(cell for row in dividends for cell in row[1:])
            assert value(left.strip()[:-1] + f"({payoff})") == value(right) == moebius[T]
    assert column_sums(shares) == [*map(value, total[1:])] == phi
