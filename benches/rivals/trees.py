"""Races of forests and boosting: fit, then predict the held-out rows."""

import os
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from race import Job, Race, Rivals
from simulate import deposit, mixtures

THREADS = os.cpu_count()


def forests(max_depth: int | None) -> dict[str, Callable[[], Any]]:
    """scikit-learn's forest of 100 trees, and Intel's version of it."""
    from sklearn import ensemble as stock
    from sklearnex import ensemble as intel

    return {
        name: partial(module.RandomForestRegressor, max_depth=max_depth, n_jobs=THREADS)
        for name, module in [("sklearn", stock), ("sklearnex", intel)]
    }


def forest(race: Race) -> Rivals:
    """Grade from position, in a thousand holes."""
    return race.fit_and_score(*deposit(race.rng, race.size(1000), 100), forests(max_depth=16))


def forest_multi(race: Race) -> Rivals:
    """Three proportions from four noisy measurements. Intel's forest takes only one target."""
    proportions = race.rng.dirichlet([1, 1, 1], race.size(150_000))
    measured = np.tanh(proportions @ race.rng.normal(size=(3, 4)))
    measured += race.rng.normal(0, 0.03, measured.shape)
    return race.fit_and_score(measured, proportions, {"sklearn": forests(max_depth=16)["sklearn"]})


def forest_wide(race: Race) -> Rivals:
    """The summed share of eight minerals, from few spectra of many bands."""
    _, spectra, proportions = mixtures(race.rng, race.size(400), 1)
    return race.fit_and_score(spectra, proportions[:, :8].sum(axis=1), forests(max_depth=None))


def boosting(race: Race) -> Rivals:
    """Grade from position, in three thousand holes."""
    from lightgbm import LGBMRegressor
    from xgboost import XGBRegressor

    settings: dict[str, Any] = {"n_estimators": 200, "max_depth": 6, "learning_rate": 0.1, "n_jobs": THREADS}
    models: dict[str, Callable[[], Any]] = {
        "xgboost": partial(XGBRegressor, **settings),
        "lightgbm": partial(LGBMRegressor, num_leaves=2**6, verbose=-1, **settings),
    }
    return race.fit_and_score(*deposit(race.rng, race.size(3000), 100), models)


JOBS: list[Job] = [forest, forest_multi, forest_wide, boosting]
