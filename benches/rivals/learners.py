"""Races on learners."""

from typing import Any

import numpy as np

import data
from programs import rust
from race import THREADS, Floats, Job, Race, Rivals, rmse
from simulate import grid_over, z_scores

PLS_FOLDS = 10
PLS_COMPONENTS = 20
ELM_UNITS, ELM_RIDGE = 300, 0.01


def svr(race: Race) -> Rivals:
    """Fit grades to z-scored positions with C = 500; the quality is the test RMSE."""
    from sklearn.svm import SVR
    from sklearnex.svm import SVR as IntelSVR

    xyz, grade = data.deposit(race, 71, 58)
    settings = {"C": 500.0, "epsilon": 0.5}
    models = {"sklearn": lambda: SVR(**settings), "sklearnex": lambda: IntelSVR(**settings)}
    rivals = {**race.fit_and_score(z_scores(xyz), grade, models), "smartcore": rust(race, "svr", *settings.values())}
    return race.field(rivals, slow=["smartcore"])


def knn(race: Race) -> Rivals:
    """Average the ten nearest grades at every node of a grid; the quality is the mean estimate."""
    from scipy.spatial import cKDTree
    from sklearn.neighbors import KNeighborsRegressor
    from sklearnex.neighbors import KNeighborsRegressor as IntelRegressor

    xyz, grade = data.deposit(race, 1000, 100)
    nodes = grid_over(xyz, (race.size(200), 200, 25))
    race.share(xyz=xyz, grade=grade, nodes=nodes)

    def mean_estimate(regressor: Any) -> float:
        return float(regressor(n_neighbors=10, n_jobs=THREADS).fit(xyz, grade).predict(nodes).mean())

    def with_scipy() -> float:
        _, nearest = cKDTree(xyz).query(nodes, k=10, workers=THREADS)
        return float(grade[nearest].mean())

    rivals = {
        "sklearn": lambda: mean_estimate(KNeighborsRegressor),
        "sklearnex": lambda: mean_estimate(IntelRegressor),
        "scipy": with_scipy,
        "smartcore": rust(race, "knn", 10),
    }
    return race.field(rivals, slow=["sklearn", "smartcore"])


def knn_spectra(race: Race) -> Rivals:
    """Average the ten nearest of 8,500 spectra of 2,121 bands; the quality is the test RMSE."""
    from sklearn.neighbors import KNeighborsRegressor
    from sklearnex.neighbors import KNeighborsRegressor as IntelRegressor

    models = {"sklearn": lambda: KNeighborsRegressor(10), "sklearnex": lambda: IntelRegressor(10)}
    return race.fit_and_score(*data.laboratory(race, 10_000), models)


def elm(race: Race) -> Rivals:
    """A ridge on 300 random sigmoids of 85,000 positions; the quality is the test RMSE."""
    from scipy.special import expit
    from sklearn.linear_model import Ridge
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import FunctionTransformer, StandardScaler

    weights, biases = race.rng.normal(size=(3, ELM_UNITS)), race.rng.normal(size=ELM_UNITS)

    def hidden(scores: Floats) -> Floats:
        sums = scores @ weights
        sums += biases
        return np.asarray(expit(sums, out=sums))

    def model() -> Any:
        return make_pipeline(StandardScaler(), FunctionTransformer(hidden), Ridge(ELM_RIDGE, copy_X=False))

    return race.fit_and_score(*data.deposit(race, 1000, 100), {"sklearn": model})


def pls(race: Race) -> Rivals:
    """Cross-validate 1 to 20 components over ten folds; the quality is the RMSE at 20."""
    from ikpls.numpy import PLS

    spectra, target = data.laboratory(race, 2000)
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


JOBS: list[Job] = [svr, knn, knn_spectra, elm, pls]
