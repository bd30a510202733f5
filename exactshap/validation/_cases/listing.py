"""Find the cases of a kind, by id or by flag."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from difflib import get_close_matches
from functools import cache

from exactshap._errors import InputError
from exactshap.validation._cases.case import Case
from exactshap.validation._cases.game_list import game_cases
from exactshap.validation._cases.model_list import model_cases
from exactshap.validation._cases.tree_list import tree_cases

_LISTS: dict[str, Callable[[], Iterable[Case]]] = {
    "game": game_cases,
    "model": model_cases,
    "tree": tree_cases,
}
KINDS = tuple(_LISTS)


def cases(kind: str, *, only: str | Iterable[str] | None = None) -> tuple[Case, ...]:
    """The conformance cases for a subject of the kind "game", "model" or "tree".

    `only` keeps those that match one of some ids, patterns such as "tree/xgboost/*", or flags.

    >>> (case,) = cases("game", only="game/additive")
    >>> case.flags, case.arguments()
    (('weights',), (array([0., 1., 2., 3., 3., 4., 5., 6.]), 3))
    >>> [int(value) for value in case.exact.values()]
    [1, 2, 3]
    """
    if kind not in KINDS:
        raise InputError(f"kind must be one of {', '.join(KINDS)}, not {kind!r}")
    listed = _listed(kind)
    if only is None:
        return listed
    patterns = list(only) if isinstance(only, Iterable) and not isinstance(only, str) else [only]
    if not patterns:
        raise InputError("only= is empty, so nothing would be checked")
    require_matches(patterns, listed)
    return tuple(case for case in listed if any(map(case.matches, patterns)))


def require_matches(patterns: Iterable[str], among: Sequence[Case]) -> None:
    """A mistyped name would otherwise select, or excuse, nothing without a word."""
    for pattern in patterns:
        if not isinstance(pattern, str) or not any(case.matches(pattern) for case in among):
            names = {name for case in among for name in (case.id, *case.flags)}
            close = get_close_matches(str(pattern), sorted(names), n=1)
            hint = f" Did you mean {close[0]!r}?" if close else ""
            raise InputError(f"no case of this kind has the id or the flag {pattern!r}.{hint}")


@cache
def _listed(kind: str) -> tuple[Case, ...]:
    return tuple(_LISTS[kind]())
