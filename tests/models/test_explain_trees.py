from fractions import Fraction as F
from pathlib import Path

import numpy as np
import pytest

from exactshap import ExactShapError, explain
from exactshap.models import Discrete

RENT = Path(__file__).parents[2] / "examples" / "trees" / "rent.txt"
X = np.random.default_rng(0).integers(3, size=(40, 4)).astype(float)
Y = X[:, 0] * X[:, 1] + X[:, 2] / 7


@pytest.mark.parametrize(
    "options",
    [
        {"baseline": X[1]},
        {"background": X[:9], "weights": range(9), "groups": {"g": [1, 3]}},
        {"background": X, "removal": "conditional", "groups": {"g": [2, 4]}},
        {"background": Discrete({(0, 0, 0, 0): "1/3", (2, 1, 2, 0): "2/3"})},
    ],
)
def test_one_tree_is_the_same_game_as_its_predict(options):
    model = pytest.importorskip("sklearn.tree").DecisionTreeRegressor(max_depth=4).fit(X, Y)
    trees, box = explain(model, X[0], **options), explain(model.predict, X[0], **options)
    assert list(trees.items()) == list(box.items())
    assert trees.base_value + trees.total == trees.prediction == box.prediction
    assert (trees.solved, box.solved, trees.gap) == ("trees", "black box", 0)
    assert (trees.removal, trees.background_size, trees.x) == (
        box.removal,
        box.background_size,
        box.x,
    )


def test_the_gap_to_a_rounded_prediction_is_reported():
    model = pytest.importorskip("xgboost").XGBRegressor(n_estimators=9, n_jobs=1).fit(X, Y)
    result = explain(model, X[0])
    assert result.prediction + result.gap == F(float(model.predict(X[:1])[0]))
    assert 0 < abs(result.gap) < 1e-5
    assert "differs by" in str(result)


def test_a_saved_model_has_path_removal_and_no_gap():
    result = explain(RENT, [80, 2, 1])
    assert (result.removal, result.background_size, result.gap) == ("path", None, None)
    assert result.x == {"area": 80, "floor": 2, "lift": 1}
    with pytest.raises(ExactShapError, match="takes no background"):
        explain(RENT, [80, 2, 1], background=[[1, 1, 1]], removal="path")
