"""Races on learners."""

import os
from typing import Any

import numpy as np

from race import Job, Race, Rivals, rmse
from simulate import deposit, grid_over, mixtures

PLS_FOLDS = 10
PLS_COMPONENTS = 20


def svr(race: Race) -> Rivals:
    """Fit grades to z-scored positions with C = 500; the quality is the test RMSE."""
    from sklearn.svm import SVR
    from sklearnex.svm import SVR as IntelSVR

    xyz, grade = deposit(race.rng, race.size(71), 58)
    scores = (xyz - xyz.mean(axis=0)) / xyz.std(axis=0)
    settings = {"C": 500.0, "epsilon": 0.5}
    models = {"scikit-learn": lambda: SVR(**settings), "scikit-learn-intelex": lambda: IntelSVR(**settings)}
    return race.fit_and_score(scores, grade, models)


def knn(race: Race) -> Rivals:
    """Average the ten nearest grades at every node of a grid; the quality is the mean estimate."""
    from scipy.spatial import cKDTree
    from sklearn.neighbors import KNeighborsRegressor
    from sklearnex.neighbors import KNeighborsRegressor as IntelRegressor

    xyz, grade = deposit(race.rng, race.size(1000), 100)
    nodes = grid_over(xyz, (race.size(200), 200, 25))
    race.share(xyz=xyz, grade=grade, nodes=nodes)
    threads = os.cpu_count()

    def mean_estimate(regressor: Any) -> float:
        return float(regressor(n_neighbors=10, n_jobs=threads).fit(xyz, grade).predict(nodes).mean())

    def with_scipy() -> float:
        _, nearest = cKDTree(xyz).query(nodes, k=10, workers=threads)
        return float(grade[nearest].mean())

    return {
        "scikit-learn": lambda: mean_estimate(KNeighborsRegressor),
        "scikit-learn-intelex": lambda: mean_estimate(IntelRegressor),
        "SciPy": with_scipy,
    }


def pls(race: Race) -> Rivals:
    """Cross-validate 1 to 20 components over ten folds; the quality is the RMSE at 20."""
    from ikpls.numpy import PLS

    _, spectra, proportions = mixtures(race.rng, race.size(2000), step=1)
    target = proportions[:, :8].sum(axis=1)
    race.share(x=spectra, y=target)

    def with_ikpls() -> float:
        estimates = np.zeros_like(target)
        for fold in range(PLS_FOLDS):
            tested = np.arange(len(target)) % PLS_FOLDS == fold
            model = PLS(algorithm=1, scale_X=False, scale_Y=False)
            model.fit(spectra[~tested], target[~tested], PLS_COMPONENTS)
            estimates[tested] = model.predict(spectra[tested])[PLS_COMPONENTS - 1, :, 0]
        return rmse(estimates, target)

    return {"ikpls": with_ikpls}


JOBS: list[Job] = [svr, knn, pls]
