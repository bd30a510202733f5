"""The cases as JSON, described by vectors.schema.json."""

from __future__ import annotations

import json
import math
from collections.abc import Iterable, Sequence
from decimal import Decimal
from importlib import metadata, resources
from typing import Any

from exactshap._errors import InputError
from exactshap._numbers.kinds import Number
from exactshap._numbers.printing import as_decimal, as_text
from exactshap.validation._cases import Case, GameCase, ModelCase, cases
from exactshap.validation._cases.flags import FLAGS
from exactshap.validation._cases.formula import Factor, Term
from exactshap.validation._cases.listing import require_matches
from exactshap.validation._cases.numbers import Row

FORMAT, VERSION = "exactshap-vectors", 1

KINDS = ("game", "model")
"""A tree case holds a Python library's own fitted model, which other languages cannot take."""


def portable_cases(kinds: Iterable[str] = KINDS, only: Sequence[str] = ()) -> list[Case]:
    """The cases of these kinds. `only` keeps those that match an id, a pattern or a flag."""
    listed: list[Case] = []
    for kind in kinds:
        if kind not in KINDS:
            raise InputError(f"test vectors are of the kinds game and model, not {kind!r}")
        listed += cases(kind)
    require_matches(only, listed)
    return [case for case in listed if not only or any(map(case.matches, only))]


def vectors_json(chosen: Sequence[Case]) -> str:
    """Each field of a case has a line, so that the file can be read and compared."""
    used = {flag for case in chosen for flag in case.flags}
    head = {
        "format": FORMAT,
        "version": VERSION,
        "generator": f"exactshap {metadata.version('exactshap')}",
        "flags": {flag: meaning for flag, meaning in FLAGS.items() if flag in used},
    }
    entries = ",\n".join(
        "  {\n"
        + ",\n".join(f'   "{key}": {json.dumps(each)}' for key, each in _entry(case).items())
        + "\n  }"
        for case in chosen
    )
    opening = json.dumps(head, indent=1).removesuffix("\n}")
    return f'{opening},\n "cases": [\n{entries}\n ]\n}}\n'


def schema_json(name: str) -> str:
    """The JSON Schema of "vectors" or of "results"."""
    return (resources.files(__package__) / f"{name}.schema.json").read_text(encoding="utf-8")


def _entry(case: Case) -> dict[str, Any]:
    values, base = list(case.exact.values()), case.exact.base_value
    return {
        "id": case.id,
        "kind": case.kind,
        "description": case.description,
        "flags": case.flags,
        "players": len(values),
        **_question(case),
        "exact": {"values": list(map(as_text, values)), "base_value": as_text(base)},
        "rounded": {"values": list(map(_rounded, values)), "base_value": _rounded(base)},
    }


def _question(case: Case) -> dict[str, Any]:
    if isinstance(case, GameCase):
        return {"worths": _row(case.worths)}
    assert isinstance(case, ModelCase)
    inputs = {"x": case.x, "background": case.background[0]}
    return {
        "outputs": [list(map(_term, terms)) for terms in case.formula.outputs],
        "output": case.output or 0,
        "x": _row(case.x),
        "background": list(map(_row, case.background)),
        "integers": [name for name, row in inputs.items() if isinstance(row[0], int)],
    }


def _term(term: Term) -> dict[str, Any]:
    return {"coefficient": _float(term.coefficient), "factors": list(map(_factor, term.factors))}


def _factor(factor: Factor) -> dict[str, Any]:
    entry = {"feature": factor.feature, "test": factor.test}
    return (
        entry if factor.test in ("value", "missing") else {**entry, "value": _float(factor.value)}
    )


def _row(numbers: Row) -> list[str]:
    return list(map(_float, numbers))


def _float(number: float) -> str:
    """All of its digits, so that a reader of floats and a reader of fractions get one number."""
    return "NaN" if math.isnan(number) else f"{Decimal(number + 0):f}"


def _rounded(number: Number) -> str:
    return as_decimal(number, 17)
