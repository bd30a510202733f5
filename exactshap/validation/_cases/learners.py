"""The tree libraries' estimators, set to learn small tables exactly and repeatably."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from exactshap.validation._cases.numbers import row_of, rows_of
from exactshap.validation._cases.tree import Training


class Learner(NamedTuple):
    name: str
    """The second part of its cases' ids."""
    estimator: str
    """The class, less "Regressor" or "Classifier"."""
    settings: Mapping[str, Any]
    """For one tree that splits whatever it can."""
    boosted: Mapping[str, Any]
    """What changes for an ordinary ensemble."""
    threshold: float
    """Where it splits between 1 and 2."""

    def on(self, X: Any, y: Any = None, task: str = "Regressor", **settings: Any) -> Training:
        """Training on rows and their targets, or on what a function of `tree_data` makes."""
        data = X if y is None else (rows_of(X), row_of(y))
        return Training(self.estimator + task, {**self.settings, **settings}, data)


SKLEARN = Learner("sklearn", "sklearn.tree.DecisionTree", {"random_state": 0}, {}, 1.5)
FOREST = SKLEARN._replace(
    name="sklearn-forest",
    estimator="sklearn.ensemble.RandomForest",
    boosted={"n_estimators": 5, "max_depth": 3},
)
BOOSTING = FOREST._replace(name="sklearn-boosting", estimator="sklearn.ensemble.GradientBoosting")
HISTOGRAM = Learner(
    "sklearn-histogram",
    "sklearn.ensemble.HistGradientBoosting",
    {"max_iter": 1, "learning_rate": 1, "min_samples_leaf": 1, "random_state": 0},
    {"max_iter": 5, "learning_rate": 0.3, "max_depth": 3, "min_samples_leaf": 3},
    1.5,
)
XGBOOST = Learner(
    "xgboost",
    "xgboost.XGB",
    {"n_estimators": 1, "learning_rate": 1, "reg_lambda": 0, "min_child_weight": 0, "n_jobs": 1},
    {"n_estimators": 5, "learning_rate": 0.3, "max_depth": 3, "reg_lambda": 1},
    2.0,
)
LIGHTGBM = Learner(
    "lightgbm",
    "lightgbm.LGBM",
    {
        "n_estimators": 1,
        "learning_rate": 1,
        "min_child_samples": 1,
        "min_data_in_bin": 1,
        "n_jobs": 1,
        "verbose": -1,
    },
    {"n_estimators": 5, "learning_rate": 0.3, "max_depth": 3, "min_child_samples": 3},
    1.5000000000000002,
)
CATBOOST = Learner(
    "catboost",
    "catboost.CatBoost",
    {
        "iterations": 1,
        "learning_rate": 1,
        "l2_leaf_reg": 0,
        "random_strength": 0,
        "bootstrap_type": "No",
        "thread_count": 1,
        "verbose": 0,
        "allow_writing_files": False,
    },
    {"iterations": 5, "learning_rate": 0.3, "depth": 3, "l2_leaf_reg": 1},
    1.5,
)

SINGLE_TREES = (SKLEARN, HISTOGRAM, XGBOOST, LIGHTGBM, CATBOOST)
"""One for each way of sending a row down a tree."""
ENSEMBLES = (FOREST, BOOSTING, HISTOGRAM, XGBOOST, LIGHTGBM, CATBOOST)
