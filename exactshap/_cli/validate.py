"""exactshap validate"""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import partial
from typing import Any

import click
from click.core import ParameterSource

from exactshap._cli import exits
from exactshap._cli.options import import_object
from exactshap._errors import InputError
from exactshap._formats.reading import located, parse_json, read_text
from exactshap.validation._cases import KINDS
from exactshap.validation._estimators import judge as estimators
from exactshap.validation._estimators.problems import PROBLEMS
from exactshap.validation._estimators.result import EstimatorValidation
from exactshap.validation._estimators.result import Trial as EstimatorTrial
from exactshap.validation._validating.isolation import IsolatedCaller, Lost
from exactshap.validation._validating.result import Validation
from exactshap.validation._validating.subject_code import import_code, search_code
from exactshap.validation._validating.trial import Trial
from exactshap.validation._validating.validate import run_cases

TIMEOUT, ESTIMATOR_TIMEOUT = 30, 600

_NOT_FOR = {
    "--estimator": (
        "only",
        "expect",
        "expected_failures",
        "precision",
        "tolerance",
        "scripts",
        "form",
    ),
}


@click.command("validate", short_help="Run an implementation through the conformance cases.")
@click.argument("reference", metavar="[MODULE:FUNCTION]", required=False)
@click.option("--kind", type=click.Choice(KINDS, case_sensitive=False), help="What it is given.")
@click.option("--estimator", is_flag=True, help="It samples: judge its bias and its convergence.")
@click.option(
    "--only", multiple=True, metavar="CASES", help="An id, a pattern or a flag. May repeat."
)
@click.option(
    "--expect", multiple=True, metavar="CASES=REASON", help="An expected failure. May repeat."
)
@click.option("--expected-failures", metavar="FILE", help="A JSON object from cases to reasons.")
@click.option(
    "--precision",
    metavar="NAME|N",
    callback=lambda _, __, text: int(text) if text and text.isdecimal() else text,
    help="exact, float64, float32, float16, or so many decimals.  [default: what answers show]",
)
@click.option("--tolerance", metavar="NUMBER", help="An absolute tolerance, in place of the rule.")
@click.option(
    "--timeout",
    type=float,
    metavar="SECONDS",
    help=f"For one case.  [default: {TIMEOUT}; {ESTIMATOR_TIMEOUT} for an estimator's game]",
)
@click.option("--scripts", metavar="FOLDER", help="Write a stand-alone script for each failure.")
@click.option(
    "--format", "form", type=click.Choice(["text", "json"], case_sensitive=False), default="text"
)
def command(reference: str | None, kind: str | None, estimator: bool, **options: Any) -> None:
    """Call MODULE:FUNCTION on cases whose exact Shapley values are known, and say what is wrong.

    \b
    --kind game   function(worths, D), with the 2^D worths in binary order
    --kind model  function(f, x, background)
    --kind tree   function(model, x, background), with None for no background

    The function runs in another process, so a crash or a hang costs one case. Exits with 1 if a
    case fails, crashes or times out, and with 3 if none passes.
    """
    if reference is None or kind is None:
        raise click.UsageError("give MODULE:FUNCTION and --kind")
    if estimator:
        _refuse_options("--estimator")
        raise SystemExit(_estimate(reference, kind, options["timeout"]))
    raise SystemExit(_validate(reference, kind, **options))


def _validate(
    reference: str,
    kind: str,
    *,
    only: Sequence[str],
    expect: Sequence[str],
    expected_failures: str | None,
    precision: str | int | None,
    tolerance: str | None,
    timeout: float | None,
    scripts: str | None,
    form: str,
) -> int:
    reasons = _read_reasons(expect, expected_failures)
    with _caller(reference, TIMEOUT if timeout is None else timeout) as caller:
        trial = Trial(caller, precision, tolerance)
        return report(run_cases(trial, reference, kind, only or None, reasons), form, scripts)


def report(found: Validation, form: str, scripts: str | None = None) -> int:
    """Print a validation, write its scripts, and return the exit code."""
    click.echo(found.to_json() if form == "json" else f"{found}\n", nl=False)
    if scripts is not None:
        click.echo(f"Scripts written to {scripts}: {len(found.write_scripts(scripts))}", err=True)
    return exits.OK if found.ok else exits.FAILED if found.failures else exits.UNDECIDED


def _estimate(reference: str, kind: str, timeout: float | None) -> int:
    terms = (kind, estimators.BUDGETS, estimators.SEEDS)

    def trial(name: str) -> Any:
        try:
            return caller.run(estimators.run_trial, name, *terms)
        except Lost as lost:
            return EstimatorTrial(name, failure=f"{lost.reply.status}: {lost.reply.reason}")

    with _caller(reference, ESTIMATOR_TIMEOUT if timeout is None else timeout) as caller:
        caller.run(estimators.require_estimator, *terms)
        found = EstimatorValidation(tuple(map(trial, PROBLEMS)), estimators.SEEDS)
    click.echo(str(found))
    return exits.OK if found.ok else exits.UNDECIDED if found.is_undecided else exits.FAILED


def _caller(reference: str, timeout: float) -> IsolatedCaller:
    """The subject is imported only in the worker. A script imports it in the same way."""
    place, _, name = reference.rpartition(":")
    folder, module = os.path.split(place.removesuffix(".py"))
    code = f"{search_code(folder or os.curdir)}\n{import_code(module, name)}"
    return IsolatedCaller(partial(import_object, reference), timeout, code)


def _read_reasons(typed: Sequence[str], path: str | None) -> dict[str, str]:
    reasons = {}
    if path is not None:
        text = read_text(path)
        with located(path):
            reasons = parse_json(text)
        if not isinstance(reasons, dict):
            raise InputError(f'{path} must hold one object, such as {{"game/huge": "overflows"}}')
    pairs = (each.partition("=") for each in typed)
    return reasons | {pattern.strip(): reason.strip() for pattern, _, reason in pairs}


def _refuse_options(mode: str) -> None:
    """An option that would be ignored is a mistake."""
    context = click.get_current_context()
    for option in context.command.params:
        is_given = context.get_parameter_source(str(option.name)) is not ParameterSource.DEFAULT
        if is_given and option.name in _NOT_FOR[mode]:
            raise click.UsageError(f"{option.opts[0]} does not go with {mode}")
