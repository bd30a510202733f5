"""The axiom checker."""

from functools import partial

from click.testing import CliRunner

from benchmarks.measure import Result, timed
from exactshap import checker, games, rules, shapley
from exactshap._cli.main import main
from exactshap.checker._axioms import AXIOMS


def seconds_for(status, work):
    verdict, seconds = timed(work, 1)  # a second search would find its cases built already
    if verdict.status != status:
        raise AssertionError(verdict)
    return seconds


def run():
    times = sorted(
        (seconds_for("no counterexample", partial(checker.refute, shapley, axiom)), axiom)
        for axiom in AXIOMS
    )
    median, _ = times[len(times) // 2]
    case = "refute finds nothing for the Shapley value"
    yield Result(f"{case}, median axiom", median, target="about 0.5 s", met=median < 0.75)
    yield Result(f"{case}, slowest axiom ({times[-1][1]})", times[-1][0])
    work = partial(checker.refute, rules.banzhaf, "efficiency")
    yield Result("refute Banzhaf's efficiency", seconds_for("violated", work))
    for axiom in ("efficiency", "monotonicity"):
        work = partial(checker.prove, shapley, axiom, players=8)
        yield Result(f"prove {axiom}, 8 players", seconds_for("proved", work))
    for weights in ([1, 2, 3] * 3 + [0], [7] * 5 + [1] * 10):
        game = games.voting(sum(weights) - 6, weights)
        report, seconds = timed(partial(checker.check, game), 1)
        if not report.ok:
            raise AssertionError(report)
        yield Result(f"check the default axioms, {len(weights)} players", seconds)
    result, seconds = timed(lambda: CliRunner().invoke(main, ["axioms"]), 1)
    if result.exit_code:
        raise AssertionError(result.output)
    yield Result("the whole table, `exactshap axioms`", seconds)
