"""Whether what was typed with decimals is an exact number, rounded or cut short."""

from __future__ import annotations

from fractions import Fraction
from itertools import permutations, product

from exactshap._numbers.arithmetic import difference, tidy, total
from exactshap._numbers.decide import sign
from exactshap._numbers.kinds import Expr, Number, to_sympy
from exactshap.exercises._reading import Link


def rounded_places(link: Link, exact: Number) -> int | None:
    """The fewest places among the decimals of a link, if each is a rounding of its part of `exact`.

    The parts are the coefficients, as in 0.333a + 0.167b, or one factor, as in 0.167(2a + b).
    """
    if not link.decimals:
        return None
    typed, right = _coefficients(link.value), _coefficients(exact)
    pairs = [(typed.get(term, Fraction(0)), right.get(term, Fraction(0))) for term in typed | right]
    differing = [(ours, theirs) for ours, theirs in pairs if ours != theirs]
    places = [_places(ours, theirs, link) for ours, theirs in differing]
    if places and None not in places:
        return min(each for each in places if each is not None)
    if len(pairs) > 1 and len(link.decimals) == 1 and all(ours for ours, _ in pairs):
        ratios = {tidy(theirs / ours) for ours, theirs in pairs}
        [factor] = link.decimals
        if len(ratios) == 1 and factor:
            return _places(factor, tidy(factor * ratios.pop()), link)
    return None


def unrounded(link: Link, expected: Expr) -> tuple[Expr, int] | None:
    """A condition with each decimal replaced by the bound that it rounds, and the fewest places.

    The bounds of `3a >= b` are the ratios of its coefficients: 3 and 1/3.
    """
    from sympy.core.relational import Relational

    bounds = [
        tidy(side * above / below)
        for comparison in sorted(expected.atoms(Relational), key=str)
        for above, below in permutations(_coefficients(difference(*comparison.args)).values(), 2)
        for side in (1, -1)
    ]
    exact: dict[Expr, Expr] = {}
    places = []
    for decimal, bound in product(link.decimals, bounds):
        if decimal not in bounds and (count := _places(decimal, bound, link)) is not None:
            exact |= {to_sympy(side * decimal): to_sympy(side * bound) for side in (1, -1)}
            places.append(count)
    return (to_sympy(link.value).xreplace(exact), min(places)) if places else None


def _places(typed: Number, exact: Number, link: Link) -> int | None:
    """Truncating moves a number less than one last place towards 0, and rounding at most half."""
    if not isinstance(typed, Fraction) or abs(typed) not in link.decimals:
        return None
    places = link.decimals[abs(typed)]
    if (
        places > 10
        and isinstance(exact, Fraction)
        and abs(exact) < 10**6
        and typed == Fraction(repr(float(exact)))
    ):
        return places  # rounded in binary, as Python's 2.3333333333333335 for 7/3
    unit = Fraction(-1 if typed < 0 or (not typed and sign(exact) == -1) else 1, 10**places)
    excess = tidy(difference(exact, typed) / unit)
    is_near = sign(difference(excess, Fraction(-1, 2))) in (0, 1)
    return places if is_near and sign(difference(excess, Fraction(1))) == -1 else None


def _coefficients(number: Number) -> dict[Number, Number]:
    """The constant that multiplies each term in the symbols. The constant term is that of 1."""
    if isinstance(number, Fraction) or number.is_number:
        return {1: number}
    import sympy

    parts: dict[Number, list[Number]] = {}
    for term in sympy.Add.make_args(to_sympy(number)):
        constant, rest = (
            term.as_independent(*term.free_symbols, as_Add=False)
            if term.free_symbols
            else (term, 1)
        )
        parts.setdefault(rest, []).append(constant)
    return {term: total(constants) for term, constants in parts.items()}
