"""How far a claimed number may be from the exact one, and the sentence that says why."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from statistics import NormalDist
from typing import Any, NamedTuple

from exactshap._errors import InputError
from exactshap._numbers.coerce import to_rational
from exactshap.models._request import ModelGame
from exactshap.validation._comparing.precision import Precision, are_float32
from exactshap.validation._comparing.truth import Truth, nearest


class Arithmetic(NamedTuple):
    """Correct code is off by at most ε · (per_spread · spread + per_size · size)."""

    epsilon: Fraction
    per_spread: int
    per_size: int
    smallest: Fraction
    """What underflow can lose."""


ARITHMETIC = {
    "exact": Arithmetic(Fraction(0), 0, 0, Fraction(0)),
    "float64": Arithmetic(Fraction(1, 2**52), 4096, 64, Fraction(1, 2**1064)),
    "mixed": Arithmetic(
        Fraction(1, 2**23), 4, 4, Fraction(1, 2**144)
    ),  # float32 terms, float64 sums
    "float32": Arithmetic(Fraction(1, 2**23), 128, 8, Fraction(1, 2**144)),
    "float16": Arithmetic(Fraction(1, 2**10), 4, 2, Fraction(1, 2**24)),
}

MOST = Fraction(1, 1000)
"""However large the worths, rounding never excuses more than this share of the largest value."""


@dataclass(frozen=True)
class Allowance:
    """The rule by which a claim is judged."""

    precision: Precision
    stated: Fraction | None = None
    sigmas: Fraction | None = None
    """How many of its standard errors an estimate may be off by, besides."""

    def rounding(self, truth: Truth) -> Fraction:
        """What the arithmetic can lose on worths of this size."""
        epsilon, per_spread, per_size, smallest = ARITHMETIC[self.precision.arithmetic]
        if truth.trees is not None:  # a tree's sums are short, where a table's have 2^D terms
            per_spread = -(-per_spread // 4)
            if self.precision.arithmetic == "mixed":  # each leaf is rounded once or twice
                per_size //= 2
        return epsilon * (per_spread * truth.spread + per_size * truth.size) + smallest

    def for_values(self, truth: Truth) -> Fraction:
        """The rounding, unless it is so coarse that wrong values would pass."""
        epsilon, _, _, smallest = ARITHMETIC[self.precision.arithmetic]
        if not epsilon:
            return Fraction(0)
        # A model's own last bits can make up values where there should be none.
        last_bits = 4 * ARITHMETIC["float64"].epsilon * truth.size
        is_null = truth.largest <= (last_bits if isinstance(truth.game, ModelGame) else 0)
        most = max(MOST, 4 * epsilon) * truth.largest + smallest
        rounding = self.rounding(truth)
        return (rounding if is_null else min(rounding, most)) + 2 * truth.noise

    def for_cell(self, number: Any, rounding: Fraction, error: Fraction) -> Fraction:
        """The tolerance of one number, given that of the arithmetic and its standard error."""
        sampling = (self.sigmas or 0) * error
        if self.stated is not None:
            return self.stated + sampling
        return rounding + self.precision.half_unit(nearest(number) or Fraction(0)) + sampling

    def __str__(self) -> str:
        precision, parts = self.precision, []
        if self.stated is not None:
            parts.append("as stated")
        elif precision.arithmetic == "exact":
            parts.append("none, for exact numbers")
        else:
            name = "float32" if precision.arithmetic == "mixed" else precision.arithmetic
            parts.append(f"{name} rounding on these worths ({precision.reason})")
        if self.stated is None and precision.decimals is not None:
            digits = f"{precision.decimals} decimals"
            if precision.significant is not None:
                digits = f"{precision.significant} significant digits"
            parts.append(f"half a unit in the last of {digits}")
        if self.sigmas is not None:
            parts.append(f"{float(self.sigmas):g} standard errors")
        return ", plus ".join(parts)


def allowance_for(
    precision: Precision, truth: Truth, tolerance: Any = None, estimates: int = 0
) -> Allowance:
    """The rule for a claim of this precision, of which so many numbers have a standard error."""
    stated = None if tolerance is None else read_margins([tolerance], "tolerance")[0]
    may_hide = precision.arithmetic == "float64" and not precision.is_stated
    if may_hide and (hidden := _hidden_float32(truth)):
        precision = replace(precision, arithmetic=hidden.arithmetic, reason=hidden.reason)
    # An unbiased normal estimate is then failed at most once in 1,000, however many numbers it has.
    sigmas = max(4, round(-NormalDist().inv_cdf(0.0005 / max(estimates, 1)) + 0.05, 1))
    return Allowance(precision, stated, Fraction(str(sigmas)) if estimates else None)


def read_margins(cells: Sequence[Any], what: str) -> list[Fraction]:
    margins = [to_rational(cell, what, floats="decimal") for cell in cells]
    if any(margin < 0 for margin in margins):
        raise InputError(f"{what} must not be negative")
    return margins


def _hidden_float32(truth: Truth) -> Precision | None:
    """Some correct results are computed in float32, and only handed over as float64."""
    game = truth.game
    if not isinstance(game, ModelGame):
        return None
    if truth.trees is None:
        output = game(frozenset(game.players))
        is_single = isinstance(output, Fraction) and abs(output) < 2**128
        is_single = is_single and float(output) == output and are_float32([float(output)])
        return Precision("float32", "the model returns float32") if is_single else None
    if truth.trees.library == "XGBoost":
        return Precision("float32", "XGBoost computes in float32")
    if game.request.removal in ("marginal", "baseline"):
        return Precision("mixed", "with a background, shap rounds the leaves to float32")
    return None
