"""Slips that show in the numbers themselves, with no need of the game."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from typing import Any

from exactshap.validation._diagnosing.suspect import CLEARLY, Outcome, Slip, Suspect
from exactshap.validation._reporting.comparison import brief

KEPT_FEATURES = 10
"""What shap's KernelExplainer keeps, unless `l1_reg` is off."""


def pattern_slips(case: Suspect) -> Iterator[Slip]:
    base = case.found.base
    if base is not None and base.claimed == 0:
        words = "v(∅) dropped from the base value, which is reported as 0"
        yield Slip("empty-coalition", words, lambda: Outcome(case.exact, lambda: Fraction(0)))
    if not case.is_numeric or case.truth.is_interactions:
        return
    by_claim = sorted(case.claimed, key=case.claimed.__getitem__)
    by_truth = sorted(case.exact, key=case.exact.__getitem__)
    source = dict(zip(by_claim, by_truth, strict=True))
    moved = [f"{key} has the value of {source[key]}" for key in case.found.wrong]
    yield Slip(
        "permuted",
        f"permuted players: {', '.join(moved[:4])}{', …' * (len(moved) > 4)}",
        lambda: Outcome({key: case.exact[source[key]] for key in source}),
    )
    kept = [key for key, each in case.claimed.items() if each]
    # With one feature kept, any claim that has the right total would fit.
    if 1 < len(kept) <= KEPT_FEATURES < len(case.players):
        count = "ten" if len(kept) == KEPT_FEATURES else len(kept)
        words = f"only {count} features kept, as by shap's KernelExplainer unless l1_reg=False"
        for refit in (True, False):
            if refit or len(kept) == KEPT_FEATURES:
                yield Slip("ten-features", words, partial(_only, case, kept, refit))


def last_resorts(case: Suspect) -> Iterator[Slip]:
    """Descriptions that are fitted to the claim, and so are tried only if no slip is found."""
    if not case.is_numeric or not any(case.claimed.values()):
        return
    yield Slip("negated", "the opposite sign", lambda: case.changed(lambda v: -v, base_too=True))
    # A claim of [0, 0, 1] is the rounding of too much for that to mean anything.
    for decimals in range(1, 13):
        words = f"rounding to {decimals} decimals (precision={decimals} accepts that)"
        yield Slip("rounded", words, partial(_rounded, case, decimals))
    top = max(case.exact, key=lambda key: abs(case.exact[key]))
    factor = case.claimed[top] / case.exact[top] if case.exact[top] else 1
    # One value, or equal ones, fit any factor. One near 1 fits any small error.
    least = max(abs(case.exact[top]) / 1000, CLEARLY * case.found.tolerance)
    is_far = abs(case.claimed[top] - case.exact[top]) > least
    if is_far and len(set(filter(None, case.exact.values()))) > 1:
        words = f"the exact values times {brief(factor, 6)}, as from a wrong weight or divisor"
        yield Slip("scaled", words, lambda: case.changed(lambda v: v * factor, base_too=True))


def _only(case: Suspect, kept: list[Any], refit: bool) -> Outcome:
    """The Shapley kernel treats all players alike, so a refit shares what is lost equally."""
    lost = sum(case.exact.values()) - sum(case.exact[key] for key in kept)
    share = lost / len(kept) if refit else 0
    return Outcome({key: (each + share) * (key in kept) for key, each in case.exact.items()})


def _rounded(case: Suspect, decimals: int) -> Outcome | None:
    if any(abs(each - round(each, decimals)) > abs(each) / 2**23 for each in case.claimed.values()):
        return None
    return case.changed(
        lambda each: round(each, decimals) if isinstance(each, Fraction) else each, base_too=True
    )
