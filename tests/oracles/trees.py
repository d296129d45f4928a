"""Held-out errors of scikit-learn's forests and of XGBoost on three real data sets.

    python tests/oracles/trees.py > tests/oracles/trees.json

Each error is pooled over five folds, then averaged over the seeds. For forests, row i is in fold i mod 5.
Boosting draws little at random, and one set of folds moves it by several per cent, so there the seed also
deals the folds.
"""

import json
import os
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import sklearn
import xgboost
from sklearn.ensemble import ExtraTreesRegressor, RandomForestClassifier, RandomForestRegressor

DATA = Path(os.environ.get("ORELAB_TEST_DATA", Path(__file__).resolve().parents[3] / "shared/data"))
FOLDS = 5
SEEDS = 10

# The classes are a column of labels, or the two sides of a threshold on the target.
CASES = {
    "windarling": {
        "file": "classic/windarling.csv",
        "features": ["Easting", "Northing"],
        "target": "Fe",
        "classes": "Lithotype",
    },
    "jura": {
        "file": "classic/jura_prediction.csv",
        "features": ["Xloc", "Yloc", "Cd", "Co", "Cr", "Cu", "Pb", "Zn"],
        "target": "Ni",
        "classes": "Rock",
    },
    "geeves": {
        "file": "calibration/soil_nsw_geeves_391_reflectance.csv.gz",
        "features": [str(nm) for nm in range(400, 2500, 25)],
        "target": "clay_pct",
        "threshold": 20,
    },
}

boosting = partial(xgboost.XGBRegressor, learning_rate=0.1, n_jobs=1)
REGRESSORS = {
    "forest": RandomForestRegressor,
    "pruned_forest": partial(
        RandomForestRegressor, max_depth=10, min_samples_split=5, min_samples_leaf=2, max_features="sqrt"
    ),
    "extra_trees": ExtraTreesRegressor,
    "boosting": boosting,
    "penalised_boosting": partial(
        boosting, max_depth=4, min_child_weight=5, reg_lambda=3, reg_alpha=0.01, subsample=0.8, colsample_bytree=0.8
    ),
    "dart": partial(boosting, booster="dart", n_estimators=50, learning_rate=0.3, max_depth=4, rate_drop=0.1),
}


def deal(rows, model, seed):
    """Each row's fold, by arithmetic that the Rust tests repeat."""
    row = np.arange(rows)
    return ((row + 1000 * seed) ** 3 % 10007 if isinstance(model, xgboost.XGBRegressor) else row) % FOLDS


def held_out(model, x, y, predict):
    """Each row's prediction by a model that was fitted without its fold."""
    fold = deal(len(y), model, model.random_state)
    parts = [predict(model.fit(x[fold != k], y[fold != k]), x[fold == k]) for k in range(FOLDS)]
    return np.concatenate(parts)[np.argsort(np.argsort(fold, kind="stable"))]


def rmse(model, x, y):
    return np.sqrt(np.mean((held_out(model, x, y, lambda fitted, rows: fitted.predict(rows)) - y) ** 2))


def brier_score(model, x, classes):
    """The mean squared distance of the probabilities from the true class."""
    truth = np.eye(classes.max() + 1)

    def probabilities(fitted, rows):
        return fitted.predict_proba(rows) @ truth[fitted.classes_]

    return np.mean(np.sum((held_out(model, x, classes, probabilities) - truth[classes]) ** 2, axis=1))


def errors(case):
    table = pd.read_csv(DATA / case["file"])
    x, y = table[case["features"]].to_numpy(), table[case["target"]].to_numpy()
    labels = table[case["classes"]] if "classes" in case else y > case["threshold"]
    classes = np.unique(labels, return_inverse=True)[1]

    def mean(score, model, answers):
        return float(f"{np.mean([score(model(random_state=seed), x, answers) for seed in range(SEEDS)]):.5g}")

    found = {name: mean(rmse, model, y) for name, model in REGRESSORS.items()}
    return found | {"classifier": mean(brier_score, RandomForestClassifier, classes)}


if __name__ == "__main__":
    tools = {"scikit-learn": sklearn.__version__, "xgboost": xgboost.__version__}
    print(json.dumps({"tools": tools, "errors": {name: errors(case) for name, case in CASES.items()}}, indent=2))
