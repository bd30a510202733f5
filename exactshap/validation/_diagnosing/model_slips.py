"""Slips in turning a prediction into a game, whatever the kind of model."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from exactshap.models._black_box.game import function_of
from exactshap.models._black_box.hybrids import read_inputs
from exactshap.models._columns import Array, is_frame
from exactshap.models._distributions import Discrete, Gaussian
from exactshap.models._explain import is_formula, prepare
from exactshap.models._request import ModelGame
from exactshap.models._trees import TreeModel
from exactshap.models._trees.rows import Rows
from exactshap.models._trees.tree import as_float32
from exactshap.validation._comparing.tables import row_count, take_rows
from exactshap.validation._diagnosing.suspect import Outcome, Slip, Suspect

SUBSAMPLE = 100
"""The background rows that shap and shapiq keep by default."""

_MOST_OUTPUTS = 10


def model_slips(case: Suspect) -> Iterator[Slip]:
    game = case.truth.game
    if not isinstance(game, ModelGame) or not case.can_solve:
        return
    request, is_tree = game.request, isinstance(game.model, TreeModel)
    if request.removal != "path" and not isinstance(request.background, Discrete | Gaussian):
        yield from _background_slips(case, game)
    if is_tree and request.removal != "path":
        words = "another removal: path removal, by the trees' covers and with no background"
        path = partial(asked, case, removal="path", background=None, weights=None)
        yield Slip("removal", words, path)
    if request.removal in ("marginal", "conditional"):
        other = "conditional" if request.removal == "marginal" else "marginal"
        yield Slip("removal", f"another removal: {other}", partial(asked, case, removal=other))
    if request.output is not None:
        for k in range(min(game.model.output_count, _MOST_OUTPUTS) if is_tree else _MOST_OUTPUTS):
            if k != request.output:
                words = f"another class or target: output {k}"
                yield Slip("other-output", words, partial(asked, case, output=k))
    if not is_tree and not is_formula(game.model):
        yield from _black_box_slips(case, game)


def asked(case: Suspect, model: Any = None, **changes: Any) -> Outcome:
    """The outcome for another model, or another request, than the one that was meant."""
    game = case.game
    assert isinstance(game, ModelGame)
    request = replace(game.request, limit=case.budget.steps + 1, executor=None, **changes)
    again = prepare(game.model if model is None else model, request).game
    return case.solve(
        again.relabel(_labels(again, game)) if again.players != game.players else again
    )


def _labels(again: ModelGame | Any, game: ModelGame) -> dict[Any, Any]:
    """Rows that have lost their names give players 1, …, D, in the same order."""
    if set(again.players) == set(game.players):
        return {}
    return dict(zip(again.players, game.players, strict=True))


def _background_slips(case: Suspect, game: ModelGame) -> Iterator[Slip]:
    request, rows = game.request, game.request.background
    if isinstance(game.model, TreeModel):
        rows = game.model.read(rows, like=game.model.read(request.x))
    count = row_count(rows)

    def over(kept: Any) -> Outcome:
        return asked(case, background=take_rows(rows, kept), weights=None)

    def at(summary: Callable[..., Array]) -> Outcome:
        point = summary(_numbers(rows), axis=0)[None]
        return asked(case, removal="baseline", background=_like(rows, point), weights=None)

    if count > SUBSAMPLE:
        words = f"a subsampled background: {{}} of its {count:,} rows"
        shuffled = np.random.RandomState(0).permutation(count)[:SUBSAMPLE]
        drawn = words.format(f"the {SUBSAMPLE} that shap draws")
        yield Slip("subsampled-background", drawn, partial(over, shuffled))
        first = words.format(f"the first {SUBSAMPLE}")
        yield Slip("subsampled-background", first, partial(over, range(SUBSAMPLE)))
    if count > 1:
        words = "a sum for the mean over the background"
        yield Slip("sum-for-mean", words, lambda: case.changed(lambda v: v * count, base_too=True))
        words = "another removal: one baseline at the background's {}"
        yield Slip("removal", words.format("mean"), partial(at, np.mean))
        yield Slip("removal", words.format("median"), partial(at, np.median))
        yield Slip("removal", words.format("first row"), partial(over, [0]))
        yield Slip(
            "repeated-rows",
            "a background in which repeated rows count once",
            lambda: over(np.unique(_numbers(rows), axis=0, return_index=True)[1]),
        )
    if request.weights is not None:
        yield Slip("unweighted", "a background without its weights", partial(over, range(count)))
    zeros = partial(at, lambda table, axis: np.zeros(table.shape[1]))
    yield Slip("removal", "another removal: removed features set to 0", zeros)


def _black_box_slips(case: Suspect, game: ModelGame) -> Iterator[Slip]:
    function, request = function_of(game.model), game.request

    def seeing(change: Callable[[Array], Array]) -> Outcome:
        return asked(case, lambda rows: function(_like(rows, change(_numbers(rows)))))

    def giving(link: Callable[[Array], Array]) -> Outcome:
        return asked(case, lambda rows: link(np.asarray(function(rows), dtype=np.float64)))

    def ignoring_close_values() -> Outcome:
        columns = read_inputs(request.x, request.rows(), request.noun, None).hybrids.columns
        table = np.array(columns, dtype=np.float64).T
        x, rows = table[-1], table[:-1]
        # Such a feature is never switched from the background's value to x's.
        close = np.isclose(x, rows).all(axis=0) & (x != rows).any(axis=0)
        parts = [_like(request.background, row[None]) for row in np.where(close, rows, x)[:1]]
        return asked(case, x=parts[0])

    yield Slip("float32-inputs", "inputs rounded to float32", partial(seeing, as_float32))
    words = "inputs cut to integers, as when x is written into an integer background"
    yield Slip("integer-inputs", words, partial(seeing, np.trunc))
    words = "missing values read as 0"
    yield Slip("missing-values", words, partial(seeing, partial(np.nan_to_num, nan=0.0)))
    words = "values of x that are close to the background's taken as equal to them"
    yield Slip("close-values", words, ignoring_close_values)
    words = "margin for probability: the log-odds are explained, not the probability"
    yield Slip("output-space", words, partial(giving, lambda p: np.log(p / (1 - p))))
    owner = getattr(function, "__self__", None)
    if hasattr(owner, "decision_function") and function != owner.decision_function:  # type: ignore[union-attr]
        margin = owner.decision_function  # type: ignore[union-attr]
        for output in {request.output, None}:
            yield Slip("output-space", words, partial(asked, case, margin, output=output))
    words = "probability for margin: the probability is explained, not the log-odds"
    yield Slip("output-space", words, partial(giving, probabilities))


def probabilities(margins: Array) -> Array:
    """The logistic function of one margin, or the softmax of several."""
    if margins.ndim == 1 or margins.shape[1] == 1:
        return np.asarray(1 / (1 + np.exp(-margins)))
    powers = np.exp(margins - margins.max(axis=1, keepdims=True))
    return np.asarray(powers / powers.sum(axis=1, keepdims=True))


def _numbers(rows: Any) -> Array:
    if isinstance(rows, Rows):
        return rows.numbers
    if isinstance(rows, list) and hasattr(rows[0], "keys"):
        rows = [[row[name] for name in rows[0]] for row in rows]
    return np.atleast_2d(np.asarray(rows, dtype=np.float64))


def _like(rows: Any, numbers: Array) -> Any:
    """Other numbers, under the column names of these rows."""
    if isinstance(rows, Rows):
        if rows.categories or rows.typed:
            raise ValueError("categories have no mean")
        return replace(rows, numbers=numbers)
    if isinstance(rows, list) and hasattr(rows[0], "keys"):
        return [dict(zip(rows[0], row, strict=True)) for row in numbers.tolist()]
    return type(rows)(numbers, columns=rows.columns) if is_frame(rows) else numbers
