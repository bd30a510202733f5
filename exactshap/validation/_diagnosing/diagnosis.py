"""Why a claim differs from the exact values."""

from __future__ import annotations

from exactshap.validation._comparing.comparison import Comparison


class Diagnosis(str):
    """Text for people, with its findings as attributes for programs."""

    causes: tuple[str, ...] = ()
    broken: tuple[str, ...] = ()
    not_tried: tuple[str, ...] = ()


def diagnose(found: Comparison) -> Diagnosis:
    return Diagnosis("" if found.ok else found.problem or "The cause is unknown.")
