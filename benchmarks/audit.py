"""Auditing attributions."""

import lightgbm
import shap
from sklearn.datasets import load_diabetes, load_iris
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import train_test_split

from benchmarks.measure import Result, timed
from exactshap.validation import audit


def iris():
    train, held, classes, _ = train_test_split(
        *load_iris(return_X_y=True), train_size=100, random_state=0
    )
    model = RandomForestClassifier(random_state=0).fit(train, classes)
    claimed = shap.TreeExplainer(model, train)(held, check_additivity=False)
    for name, output in (("one class", 1), ("three classes", None)):
        found, seconds = timed(
            lambda k=output: audit(model, held, claimed, background=train, output=k), 1
        )
        case = f"shap on iris, {name}: {len(found.wrong_rows)} of 50 rows wrong, and diagnosed"
        yield Result(case, seconds, target="under 10 s", met=seconds < 10)


def diabetes():
    rows, targets = load_diabetes(return_X_y=True)
    model = lightgbm.LGBMRegressor(verbose=-1).fit(rows, targets)
    claimed = model.predict(rows, pred_contrib=True)
    found, seconds = timed(lambda: audit(model, rows, claimed), 1)
    assert found.ok
    yield Result("LightGBM's own contributions, 442 rows and 100 trees", seconds)


def run():
    yield from iris()
    yield from diabetes()
