"""Races of forests and boosting. Unless stated, each fits and then predicts the held-out rows."""

import pickle
from collections.abc import Callable
from functools import partial
from typing import Any

import data
from programs import rust
from race import THREADS, Floats, Job, Race, Rival, Rivals
from simulate import grid_over

Models = dict[str, Callable[[], Any]]
FOREST_TREES, FOREST_DEPTH = 100, 16
BOOSTED_TREES, BOOSTED_DEPTH, RATE = 200, 6, 0.1
UNLIMITED_DEPTH = 2**16 - 1
SINGLE_ROWS = 100


def forests(max_depth: int | None) -> Models:
    """scikit-learn's forest, Intel's version of it, and fastforest's approximate one, which has no depth."""
    from fastforest import FastForest
    from sklearn import ensemble as stock
    from sklearnex import ensemble as intel

    settings = {"n_estimators": FOREST_TREES, "max_depth": max_depth, "n_jobs": THREADS}
    return {
        "sklearn": partial(stock.RandomForestRegressor, **settings),
        "sklearnex": partial(intel.RandomForestRegressor, **settings),
        "fastforest": partial(FastForest, n_trees=FOREST_TREES, date_columns={}),
    }


def boosters() -> Models:
    """Histogram boosters with the same trees, depth and rate."""
    import forust
    from lightgbm import LGBMRegressor
    from xgboost import XGBRegressor

    shared: dict[str, Any] = {"max_depth": BOOSTED_DEPTH, "learning_rate": RATE}
    scikit: dict[str, Any] = {"n_estimators": BOOSTED_TREES, "n_jobs": THREADS, **shared}
    return {
        "xgboost": partial(XGBRegressor, **scikit),
        "lightgbm": partial(LGBMRegressor, num_leaves=2**BOOSTED_DEPTH, verbose=-1, **scikit),
        "forust": partial(
            forust.GradientBooster,
            objective_type="SquaredLoss",
            iterations=BOOSTED_TREES,
            tiled_histograms=True,
            **shared,
        ),
    }


def forest_race(race: Race, x: Floats, y: Floats, max_depth: int | None) -> Rivals:
    """Every forest that takes one target."""
    smartcore = rust(race, "forest", FOREST_TREES, max_depth or UNLIMITED_DEPTH)
    rivals = {**race.fit_and_score(x, y, forests(max_depth)), "smartcore": smartcore}
    return race.field(rivals, slow=["sklearn"])


def forest(race: Race) -> Rivals:
    """Grade from position, in a thousand holes."""
    return forest_race(race, *data.deposit(race, 1000, 100), FOREST_DEPTH)


def forest_multi(race: Race) -> Rivals:
    """Three proportions from four noisy measurements. The other forests take only one target."""
    return race.fit_and_score(*data.composition(race, 150_000), {"sklearn": forests(FOREST_DEPTH)["sklearn"]})


def forest_wide(race: Race) -> Rivals:
    """A property from few spectra of many bands."""
    return forest_race(race, *data.laboratory(race, 400), max_depth=None)


def boosting(race: Race) -> Rivals:
    """Grade from position, in three thousand holes."""
    smartcore = rust(race, "boosting", BOOSTED_TREES, BOOSTED_DEPTH, RATE)
    rivals = {**race.fit_and_score(*data.deposit(race, 3000, 100), boosters()), "smartcore": smartcore}
    return race.field(rivals, slow=["smartcore"])


def fitted(race: Race, models: Models) -> tuple[dict[str, Any], Floats]:
    """Models of 30,000 grades, whose fitting is not timed, and a grid of 2,000,000 nodes."""
    xyz, grade = data.deposit(race, 300, 100)
    nodes = grid_over(xyz, (race.size(400), 200, 25))
    race.share(xyz=xyz, grade=grade, nodes=nodes)
    return {name: model().fit(xyz, grade) for name, model in models.items()}, nodes


def predict(race: Race, models: Models, singly: bool) -> Rivals:
    """Predict the whole grid in one call, or some nodes in a call each. The quality is the mean estimate."""
    fits, nodes = fitted(race, models)
    batches = nodes[:: len(nodes) // SINGLE_ROWS + 1, None] if singly else [nodes]

    def rival(model: Any) -> Rival:
        return lambda: sum(float(model.predict(rows).mean(dtype=float)) for rows in batches) / len(batches)

    return {name: rival(model) for name, model in fits.items()}


def forest_predict(race: Race) -> Rivals:
    """Millions of rows."""
    return predict(race, forests(FOREST_DEPTH), singly=False)


def forest_predict_one(race: Race) -> Rivals:
    """One row at a time."""
    return predict(race, forests(FOREST_DEPTH), singly=True)


def boosting_predict(race: Race) -> Rivals:
    """Millions of rows."""
    return predict(race, boosters(), singly=False)


def boosting_predict_one(race: Race) -> Rivals:
    """One row at a time."""
    return predict(race, boosters(), singly=True)


def forest_save_load(race: Race) -> Rivals:
    """Write a forest to a file and read it back. The quality is its estimate at the first node."""
    from fastforest import load

    fits, nodes = fitted(race, forests(FOREST_DEPTH))
    path = race.folder / "model"

    def with_pickle(model: Any) -> float:
        with path.open("wb") as file:
            pickle.dump(model, file, protocol=pickle.HIGHEST_PROTOCOL)
        with path.open("rb") as file:
            return float(pickle.load(file).predict(nodes[:1])[0])

    def with_fastforest() -> float:
        fits["fastforest"].save(str(path))
        return float(load(str(path)).predict(nodes[:1])[0])

    return {
        **{name: partial(with_pickle, fits[name]) for name in ["sklearn", "sklearnex"]},
        "fastforest": with_fastforest,
    }


JOBS: list[Job] = [
    forest,
    forest_multi,
    forest_wide,
    boosting,
    forest_predict,
    forest_predict_one,
    boosting_predict,
    boosting_predict_one,
    forest_save_load,
]
