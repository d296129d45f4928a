"""The race on tuning and comparing grade models."""

from itertools import product
from typing import Any

import numpy as np

from race import Floats, Job, Race, Rivals, rmse
from simulate import deposit

FOLDS, INNER_FOLDS, CANDIDATES, PER_HOLE, LAGS = 5, 3, 20, 40, 16
SMALL_STEPS = [0.01, 0.025, 0.05, 0.075, 0.1]
# In the order of orelab's `search_space`, so that an index means one setting to both sides.
SPACES: dict[str, dict[str, Any]] = {
    "forest": {
        "n_estimators": [50, 100, 200],
        "max_depth": [5, 7, 10, 15],
        "min_samples_split": range(2, 11),
        "min_samples_leaf": range(2, 11),
    },
    "boosting": {
        "n_estimators": [50, 100, 200],
        "learning_rate": SMALL_STEPS,
        "max_depth": range(3, 7),
        "min_child_weight": [2, 5, 10],
        "gamma": SMALL_STEPS,
        "booster": ["gbtree", "dart"],
    },
    "knn": {
        "estimator__n_neighbors": [5, 10, 15, 20],
        "n_estimators": [20, 30, 40, 50],
        "max_samples": [0.7, 0.8, 0.9, 1.0],
        "estimator__metric": ["euclidean", "manhattan"],
    },
    "svr": {
        "C": [0.01, 0.1, 1, 10, 100, 500],
        "epsilon": [0.001, 0.01, 0.1, 0.2, 0.5],
        "kernel": ["rbf", "poly"],
        "degree": range(2, 5),
        "gamma": ["scale", "auto"],
    },
}


def draw(race: Race, name: str) -> list[dict[str, list[Any]]]:
    """Random settings of one model, as a grid for scikit-learn. orelab gets their indices."""
    settings = list(product(*SPACES[name].values()))
    drawn = race.rng.choice(len(settings), CANDIDATES, replace=False)
    race.share(**{name: drawn})
    prefix = "regressor__model__"
    return [{prefix + key: [value] for key, value in zip(SPACES[name], settings[at], strict=True)} for at in drawn]


def kriged(xyz: Floats, values: Floats, targets: Floats) -> Floats:
    """Ordinary kriging from the 32 nearest, under a fitted spherical variogram."""
    import boitata

    reach = float(np.linalg.norm(np.ptp(xyz, axis=0))) / 3
    variogram = boitata.Variogram.fit(boitata.experimental_variogram(xyz, values, reach / LAGS, reach), "spherical")
    kriging: Any = boitata.OrdinaryKriging(variogram, boitata.Search(1e4, max_samples=32))
    return np.asarray(kriging.fit(xyz, values).predict(targets))


def grade(race: Race) -> Rivals:
    """Five models on five folds of holes, four of them tuned; the quality is the learners' mean RMSE.

    Both sides hold out the same holes, pick by squared error, and keep within the samples' range.
    orelab's side does all that `compare` does, which is much more: `auto`, intervals, the same again
    on random folds, a block model and the report.
    """
    from sklearn.compose import TransformedTargetRegressor
    from sklearn.ensemble import BaggingRegressor, RandomForestRegressor
    from sklearn.model_selection import GridSearchCV, GroupKFold, PredefinedSplit
    from sklearn.neighbors import KNeighborsRegressor
    from sklearn.pipeline import Pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import SVR
    from xgboost import XGBRegressor

    xyz, values = deposit(race.rng, max(race.size(100), 2 * FOLDS), PER_HOLE)
    holes = np.arange(len(xyz)) // PER_HOLE
    grids = {name: draw(race, name) for name in SPACES}
    folds = race.rng.permutation(holes[-1] + 1)[holes] % FOLDS
    race.share(xyz=xyz, grade=values, holes=holes, folds=folds)
    models = {
        "forest": RandomForestRegressor(max_features="sqrt", random_state=0),
        "boosting": XGBRegressor(n_jobs=1),
        "knn": BaggingRegressor(KNeighborsRegressor(), random_state=0),
        "svr": SVR(max_iter=1_000_000),
    }

    def run() -> float:
        predicted = {name: np.empty(len(xyz)) for name in [*models, "kriging"]}
        for train, test in PredefinedSplit(folds).split():
            predicted["kriging"][test] = kriged(xyz[train], values[train], xyz[test])
            for name, model in models.items():
                pipeline = Pipeline([("scale", StandardScaler()), ("model", model)])
                scaled = TransformedTargetRegressor(pipeline, transformer=StandardScaler())
                search = GridSearchCV(
                    scaled, grids[name], scoring="neg_mean_squared_error", cv=GroupKFold(INNER_FOLDS), n_jobs=-1
                )
                search.fit(xyz[train], values[train], groups=holes[train])
                predicted[name][test] = search.predict(xyz[test]).clip(values[train].min(), values[train].max())
        return float(np.mean([rmse(predicted[name], values) for name in models]))

    return {"python": run}


JOBS: list[Job] = [grade]
