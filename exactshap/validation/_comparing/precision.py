"""How a claim was rounded, as far as its own cells show. Looking short is never evidence."""

from __future__ import annotations

import math
import numbers
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from exactshap._errors import InputError

ARITHMETICS = ("exact", "float64", "float32", "float16")
"""From the finest to the coarsest."""

_DECIMAL = re.compile(r"\s*[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]{1,3})?\s*")
_GENERAL_FORMAT = re.compile(r"-?([0-9.]{1,11}|[1-9](\.[0-9]{1,5})?E-(0[5-9]|[1-9][0-9]))")
_MOST_DECIMALS = 1000


@dataclass(frozen=True)
class Precision:
    """The arithmetic behind some numbers, and the digits to which they were then printed."""

    arithmetic: str
    reason: str
    decimals: int | None = None
    significant: int | None = None
    is_stated: bool = False

    def half_unit(self, number: Fraction) -> Fraction:
        """What printing can have moved a number by: half a unit in its last place.

        Where significant digits were counted, larger numbers end at coarser places.
        """
        if self.decimals is None:
            return Fraction(0)
        place = -self.decimals
        if self.significant is not None and number:
            leading = (Decimal(number.numerator) / number.denominator).adjusted()
            place = max(place, leading - self.significant + 1)
        return Fraction(10) ** place / 2


def precision_of(cells: Sequence[Any], stated: str | int | None = None) -> Precision:
    """The precision that is stated (a name, or a number of decimals), or else the one shown."""
    if stated is not None:
        return _stated(stated, cells)
    floats = [cell for cell in cells if isinstance(cell, float | np.floating)]
    texts = [str(c).strip() for c in cells if isinstance(c, Decimal) or is_decimal_text(c)]
    texts = list(filter(is_decimal_text, texts))
    if floats:
        for name in ("float16", "float32"):
            if any(getattr(cell, "dtype", None) == name for cell in floats):
                return Precision(name, f"the numbers are {name}")
        if are_float32(list(map(float, floats))):
            return Precision("float32", "the numbers are all float32 values")
        return Precision("float64", "the numbers are float64")
    if any(not text.lstrip("+-").isdigit() for text in texts):
        return _printed(texts)
    return Precision("exact", "the numbers are exact")


def is_decimal_text(cell: Any) -> bool:
    return isinstance(cell, str) and _DECIMAL.fullmatch(cell) is not None


def is_fraction(cell: Any) -> bool:
    """Whether a cell is written as a ratio or a formula, which no rounding produces."""
    is_plain = isinstance(cell, float | np.floating | numbers.Integral | Decimal)
    return not (is_plain or is_decimal_text(cell) or getattr(cell, "is_Float", False))


def are_float32(floats: Sequence[float]) -> bool:
    """Whether all fit in a float32, and some so tightly that this is no accident, as for 0.5."""
    finite = [each for each in floats if math.isfinite(each)]
    with np.errstate(over="ignore", under="ignore"):
        if any(float(np.float32(each)) != each for each in finite):
            return False
    return any(
        math.frexp(each)[0] * 2**16 % 1 and len(Decimal(repr(each)).normalize().as_tuple()[1]) > 8
        for each in finite
    )


def _printed(texts: Sequence[str]) -> Precision:
    """Writers drop trailing zeros, so it is the longest entry that shows how many digits count."""
    written = [Decimal(text.removesuffix(".0") or "0") for text in texts]
    decimals = max(-int(each.as_tuple().exponent) for each in written)
    significant = max(len(each.as_tuple().digits) for each in written)
    if _is_from_spreadsheet(texts):
        return Precision("float64", "the numbers are text", 9, 10)
    if decimals < 2 and (significant < 3 or not any("." in str(each) for each in written)):
        return Precision("float64", "the text is too short to show any rounding")
    is_shortest = significant in (8, 9) and all(map(_is_shortest_float32, written))
    if is_shortest or are_float32(list(map(float, written))):
        return Precision("float32", "the text is that of float32 values")
    # Significant digits show in long entries that end at different places, or in exponents.
    ends = {e.as_tuple().exponent for e in written if len(e.as_tuple().digits) == significant}
    floats_freely = len(ends) > 1 or all("e" in text.lower() for text in texts)
    counted = significant if floats_freely and significant > 2 else None
    return Precision("float64", "the numbers are text", decimals, counted)


def _is_from_spreadsheet(texts: Sequence[str]) -> bool:
    """Excel saves what it shows: 0.123456789 and 12.34567891, but 1.23457E-05."""
    fits = all(_GENERAL_FORMAT.fullmatch(text) for text in texts)
    is_long = any(len(text.lstrip("-")) == 11 and "E" not in text for text in texts)
    return fits and is_long and any("E" in text for text in texts)


def _is_shortest_float32(number: Decimal) -> bool:
    with np.errstate(over="ignore", under="ignore"):
        return Decimal(str(np.float32(float(number)))) == number


def _stated(stated: str | int, cells: Sequence[Any]) -> Precision:
    if isinstance(stated, str) and stated in ARITHMETICS:
        shown = precision_of(cells) if stated != "exact" else Precision(stated, "")
        return replace(shown, arithmetic=stated, reason="as stated", is_stated=True)
    is_whole = isinstance(stated, numbers.Integral) and not isinstance(stated, bool)
    if is_whole and abs(int(stated)) <= _MOST_DECIMALS:
        shown = precision_of(cells)
        shown = Precision("float64", "assumed") if shown.arithmetic == "exact" else shown
        return replace(shown, decimals=int(stated), significant=None)
    raise InputError(
        f"precision must be one of {', '.join(ARITHMETICS)}, or a count of decimals, not {stated!r}"
    )
