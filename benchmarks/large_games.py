"""Large games."""

import json
import random
from fractions import Fraction
from pathlib import Path

import powerindices

from benchmarks.measure import Result, peak_memory, require_agreement, timed
from exactshap import Game, games, rules, shapley

CASES = Path(__file__).parents[2] / "shared" / "cases" / "published.json"


def published_votes():
    """The US electoral college and the IMF, where the reference cases lie beside the checkout."""
    if not CASES.exists():
        yield Result("US college and IMF: skipped, their weights are not distributed", 0)
        return
    cases = {case["id"]: case for case in json.loads(CASES.read_text(encoding="utf-8"))["cases"]}
    us, imf = cases["us-51-castro"]["game"], cases["imf-2015-simp-shap"]

    def college():
        return shapley(games.voting(us["quota"], us["weights"]))

    exact, seconds = timed(college)
    theirs, other = timed(lambda: powerindices.compute_ssi(us["quota"], list(us["weights"])))
    require_agreement(exact.values(), theirs)
    memory, met = peak_memory(college), 20 * seconds <= other
    yield Result("US electoral college", seconds, memory, "powerindices", other, "≤ 0.05", met)
    weights = imf["game"]["weights"]
    for quota in imf["game"]["quota"], sum(weights) * 70 // 100, sum(weights) * 85 // 100:
        game = games.voting(quota, weights)
        phi, result = measured(f"IMF, quota {quota:,}", game)
        if quota == imf["game"]["quota"]:
            assert list(phi.values()) == list(map(Fraction, imf["exact"]))
        met = result.seconds <= 45 and result.peak_bytes < 2e9
        yield result._replace(target="45 s, 2 GB", met=met)


def measured(name, game, rule=shapley):
    phi, seconds = timed(lambda: rule(game), 1)
    return phi, Result(name, seconds, peak_memory(lambda: rule(game)))


def run():
    yield from published_votes()
    rng = random.Random(0)
    huge, claims = (
        [rng.randrange(1, top) for _ in range(n)] for top, n in [(10**40, 30), (200, 100)]
    )
    first, second = (games.airport(rng.sample(range(10**6), 10_000)) for _ in range(2))
    dividends = {tuple(rng.sample(range(1, 1001), 8)): d for d in range(5000)}
    for name, game in {
        "30 voters, 40-digit weights": games.voting(sum(huge) // 2, huge),
        "bankruptcy, 100 claims": games.bankruptcy(sum(claims) // 2, claims),
        "gloves, 500 + 500": games.glove(500, 500),
        "5,000 dividends, 1,000 players": Game.from_dividends(dividends, players=1000),
        "airport, 10,000 costs": first,
        "sum of two such airports": 3 * first + second,
    }.items():
        for rule in shapley, rules.banzhaf:
            yield measured(f"{name}: {rule.__name__}", game, rule)[1]
