"""Ten times the usual size, beside the usual size."""

import random
from functools import partial

import numpy as np
from sklearn.ensemble import RandomForestRegressor

from benchmarks.measure import Result, peak_memory, timed
from exactshap import Game, explain, games, models, shapley
from exactshap.validation import audit

ROWS = np.random.default_rng(0).normal(size=(2000, 10))


def vote(total):
    weights = [random.Random(d).randrange(total // 25) for d in range(50)]
    return partial(shapley, games.voting(sum(weights) // 2, weights))


def airport(players):
    return partial(shapley, games.airport(random.Random(0).sample(range(10**6), players)))


def dividends(count):
    rng = random.Random(0)
    listed = {frozenset(rng.sample(range(1, 1001), 8)): d for d in range(count)}
    return partial(shapley, Game.from_dividends(listed, players=1000))


def black_box(rows):
    return partial(explain, lambda X: np.sin(X).prod(axis=1), ROWS[-1], background=ROWS[:rows])


def forest_of(trees):
    forest = RandomForestRegressor(trees, max_depth=6, max_features=0.3, random_state=0)
    return models.load_model(forest.fit(ROWS, ROWS[:, 0] * ROWS[:, 1] + ROWS[:, 2]))


def trees(count):
    return partial(explain, forest_of(count), ROWS[-1], background=ROWS[:100])


def audited(rows):
    model = forest_of(10)
    claimed = np.array([list(explain(model, x).values()) for x in ROWS[:rows]], dtype=float)
    return partial(audit, model, ROWS[:rows], claimed)


def run():
    for case, work_of, usual in [
        ("50 voters, a total weight near {:,}", vote, 10_000),
        ("airport, {:,} players", airport, 1000),
        ("{:,} dividends", dividends, 5000),
        ("black box, 10 features, {:,} background rows", black_box, 100),
        ("forest of {:,} trees, 100 background rows", trees, 100),
        ("audit of {:,} rows, 10 trees", audited, 50),
    ]:
        small, large = work_of(usual), work_of(10 * usual)
        seconds, other = timed(large, 2)[1], timed(small, 2)[1]
        yield Result(case.format(10 * usual), seconds, peak_memory(large), f"{usual:,}", other)
