"""Sets of axioms that the Shapley value alone meets, on games with v(∅) = 0."""

from __future__ import annotations

import re
from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

from exactshap._errors import InputError


class Characterisation(NamedTuple):
    title: str
    independence: Mapping[str, str]
    """For each axiom, the name of a rule that breaks it and keeps the others."""
    domain: str
    """The games on which the axioms leave only the Shapley value."""

    @property
    def axioms(self) -> tuple[str, ...]:
        return tuple(self.independence)


def _system(title: str, domain: str = "games", **independence: str) -> Characterisation:
    return Characterisation(title, MappingProxyType(independence), f"{domain} with v(∅) = 0")


CHARACTERISATIONS: Mapping[str, Characterisation] = MappingProxyType(
    {
        "textbook": _system(
            "The textbook axioms",
            efficiency="banzhaf",
            symmetry="fixed_order",
            null_player="equal_division",
            additivity="equal_among_non_null",
        ),
        "shapley": _system(
            "Shapley 1953",
            carrier="equal_division",
            anonymity="fixed_order",
            additivity="equal_among_non_null",
        ),
        "young": _system(
            "Young 1985",
            efficiency="banzhaf",
            symmetry="fixed_order",
            monotonicity="equal_division",
        ),
        "myerson": _system(
            "Myerson 1980", efficiency="banzhaf", balanced_contributions="equal_division"
        ),
        "hart_mas_colell": _system(
            "Hart, Mas-Colell 1989",
            standard_two_player="equal_division",
            consistency="equal_surplus",
        ),
        "chun": _system(
            "Chun 1989",
            efficiency="banzhaf",
            triviality="shapley_plus_constant",
            strategic_equivalence="equal_division",
            fair_ranking="fixed_order",
        ),
        "van_den_brink": _system(
            "van den Brink 2001",
            efficiency="banzhaf",
            null_player="equal_division",
            fairness="equal_among_non_null",
        ),
        "casajus": _system(
            "Casajus 2011",
            efficiency="banzhaf",
            null_player="equal_division",
            differential_marginality="equal_among_non_null",
        ),
        "dubey": _system(
            "Dubey 1975",
            domain="monotone 0/1 games",
            efficiency="banzhaf",
            symmetry="fixed_order",
            null_player="equal_division",
            transfer="equal_among_non_null",
        ),
    }
)


def characterisation_named(name: str) -> Characterisation:
    """The characterisation with this name or title: "young" and "Young 1985" are the same."""
    for key, system in CHARACTERISATIONS.items():
        if _letters(name) in (_letters(key), _letters(system.title)):
            return system
    raise InputError(
        f"there is no characterisation called {name!r}: choose from {', '.join(CHARACTERISATIONS)}"
    )


def _letters(text: str) -> str:
    return re.sub("[^a-z]", "", text.lower())
