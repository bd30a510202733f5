"""A value must reach the feature that it is meant for, in whatever order things are given."""

from pathlib import Path

import numpy as np
import pytest

from exactshap import ExactShapError, explain
from exactshap.models import Discrete

RENT = Path(__file__).parents[2] / "examples" / "trees" / "rent.txt"
FLAT = {"area": 80, "floor": 4, "lift": 1}


def test_the_points_of_a_distribution_follow_x_and_not_the_model():
    x = {"lift": 1, "floor": 4, "area": 80}
    expected = explain(RENT, FLAT, baseline=[40, 2, 0])
    assert dict(explain(RENT, x, background=Discrete({(0, 2, 40): 1}))) == dict(expected)
    with pytest.raises(ExactShapError, match="each point has 2"):
        explain(RENT, x, background=Discrete({(0, 2): 1}))


def test_features_never_moves_a_name_to_another_feature():
    order = ["lift", "area", "floor"]
    found = explain(RENT, FLAT, features=order)
    assert (list(found), dict(found)) == (order, dict(explain(RENT, FLAT)))
    assert explain(RENT, [80, 4, 1], features=["area", "storey", "lift"]).x["storey"] == 4
    for x, features in (([1, 80, 4], order), (FLAT, ["lift", "size", "floor"])):
        with pytest.raises(ExactShapError, match="'lift' in place 1"):
            explain(RENT, x, features=features)


@pytest.mark.parametrize("library", ["catboost", "lightgbm", "xgboost"])
def test_a_librarys_predict_gets_its_columns_in_the_order_of_training(library):
    pd, module = pytest.importorskip("pandas"), pytest.importorskip(library)
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(99, 2)), columns=["a b", "c"])
    y = frame["a b"] - frame.c
    if library == "catboost":
        model = module.CatBoostRegressor(iterations=3, verbose=0, allow_writing_files=False)
        predict = model.fit(frame, y).predict
    elif library == "lightgbm":
        model = module.train({"verbose": -1, "num_threads": 1}, module.Dataset(frame, y), 3)
        predict = model.predict
    else:
        model = module.train({"nthread": 1}, module.DMatrix(frame, y), 3)
        predict = model.inplace_predict
    x, baseline = {"c": -1, "a b": 1}, {"c": 1, "a b": 0}
    box, trees = (explain(each, x, baseline=baseline) for each in (predict, model))
    assert [*map(float, box.values())] == pytest.approx([*map(float, trees.values())], abs=1e-6)


def test_unseen_categories_are_noted_and_are_not_each_other():
    pd = pytest.importorskip("pandas")
    frame = pd.DataFrame({"k": pd.Categorical(["a", "b"] * 40), "n": [0, 0, 1, 1] * 20})
    model = pytest.importorskip("lightgbm").LGBMRegressor(n_estimators=2, n_jobs=1, verbose=-1)
    model.fit(frame, frame.n)
    rows = pd.DataFrame({"k": pd.Categorical(["y", "z"]), "n": [0, 1]})
    found = explain(model, rows[:1], background=rows, removal="conditional")
    assert found["k"] == found["n"] != 0  # either feature alone tells the two rows apart
    assert found.notes[0] == "categories in x that training never saw count as missing: ('y')"
