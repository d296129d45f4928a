"""The races on choosing a calibration by nested cross-validation."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from race import Floats, Job, Race, Rivals
from simulate import mixtures

Rows = NDArray[np.intp]

FOLDS, INNER_FOLDS, TARGETS, BIN, PICKS, MOST_MEMBERS, COMPONENTS, HIDDEN = 10, 3, 3, 5, 25, 8, 20, 60
RIDGES = (2e-5, 4e-4, 6e-3, 0.1)


def views_of(spectra: Floats) -> list[Floats]:
    """orelab's thirteen ways of preprocessing spectra of 1 nm bands."""
    from scipy.signal import savgol_filter

    whole = spectra.shape[1] // BIN * BIN
    reflectance = np.maximum(spectra[:, BIN : whole - BIN].reshape(len(spectra), -1, BIN).mean(axis=2), 0.002)
    absorbance = -np.log10(reflectance)
    snv = (absorbance - absorbance.mean(axis=1, keepdims=True)) / absorbance.std(axis=1, keepdims=True)
    third = reflectance.shape[1] // 3

    def derivative(values: Floats, order: int, width: int, part: slice = slice(None)) -> Floats:
        return np.asarray(savgol_filter(values, width, 2, deriv=order)[:, part][:, :: width // 5])

    return [
        derivative(absorbance, 1, 21),
        absorbance[:, ::2],
        snv[:, ::2],
        derivative(snv, 1, 7),
        derivative(snv, 1, 21),
        derivative(snv, 2, 7),
        derivative(reflectance, 1, 7),
        derivative(absorbance, 1, 35),
        root(derivative(absorbance, 1, 5)),
        root(derivative(absorbance, 1, 21)),
        derivative(absorbance, 2, 7, slice(third)),
        derivative(absorbance, 1, 5, slice(-third, None)),
        derivative(absorbance, 2, 13, slice(-third, None)),
    ]


def root(values: Floats) -> Floats:
    """The signed square root."""
    return np.asarray(np.sign(values) * np.sqrt(np.abs(values)))


def kernel_ridge(view: Floats, assays: Floats, train: Rows) -> Floats:
    """Predictions of the assays and of their roots, by leave-one-out for training rows: rows, 2, targets.

    RidgeCV on the kernel's Cholesky factor is kernel ridge with an intercept, and tries every ridge and
    target on one decomposition. A grid search over KernelRidge would be many times slower.
    """
    from scipy.linalg import cholesky, solve_triangular
    from sklearn.linear_model import RidgeCV
    from sklearn.metrics.pairwise import euclidean_distances
    from sklearn.preprocessing import StandardScaler

    scaled = StandardScaler().fit(view[train]).transform(view)
    distances = euclidean_distances(scaled, scaled[train]) / np.sqrt(6 * view.shape[1])
    kernel = (1 + distances) * np.exp(-distances)
    factor = cholesky(kernel[train] + 1e-10 * np.eye(len(train)), lower=True)
    targets = np.hstack([assays, root(assays)])[train]
    ridge = RidgeCV(RIDGES, alpha_per_target=True, store_cv_results=True, scoring="neg_mean_squared_error")
    ridge.fit(factor, targets)
    predicted = kernel @ solve_triangular(factor.T, ridge.coef_.T) + ridge.intercept_
    predicted[train] = ridge.cv_results_[:, np.arange(targets.shape[1]), np.searchsorted(RIDGES, ridge.alpha_)]
    plain, roots = np.split(predicted, 2, axis=1)
    return np.stack([plain, roots * np.abs(roots)], axis=1)


def pls(x: Floats, y: Floats, new: Floats) -> Floats:
    """PLS with its components chosen on five folds, from one fit a fold."""
    from sklearn.cross_decomposition import PLSRegression
    from sklearn.model_selection import KFold

    def by_count(rows: Any, points: Floats) -> Floats:
        model = PLSRegression(COMPONENTS, scale=False).fit(x[rows], y[rows])
        return np.asarray(np.cumsum(model.transform(points) * model.y_loadings_, axis=1) + y[rows].mean())

    folds = KFold(5, shuffle=True, random_state=0).split(x)
    errors = sum(np.square(by_count(seen, x[unseen]) - y[unseen, None]).sum(axis=0) for seen, unseen in folds)
    return by_count(slice(None), new)[:, np.argmin(errors)]


def other_learner(name: str, x: Floats, y: Floats, new: Floats) -> Floats:
    """The predictions of one of the four other learners, on z-scores."""
    from scipy.special import expit
    from sklearn.ensemble import RandomForestRegressor
    from sklearn.linear_model import RidgeCV
    from sklearn.svm import SVR

    x, new = ((rows - x.mean(axis=0)) / x.std(axis=0) for rows in (x, new))
    if name == "pls":
        return pls(x, y, new)
    if name == "bn-elm":
        weights = np.random.default_rng(0).normal(size=(x.shape[1], HIDDEN))
        weights /= (x @ weights).std(axis=0)
        return np.asarray(RidgeCV(np.logspace(-7, 5, 37)).fit(expit(x @ weights), y).predict(expit(new @ weights)))
    forest = RandomForestRegressor(50, min_samples_leaf=3, max_features="sqrt", random_state=0)
    model = forest if name == "forest" else SVR(C=10, gamma=0.25 / x.shape[1])
    return np.asarray(model.fit(x, (y - y.mean()) / y.std()).predict(new) * y.std() + y.mean())


def greedy_weights(errors: Floats) -> Floats:
    """Forward selection with replacement among the columns."""
    products, counts = errors.T @ errors, np.zeros(errors.shape[1])
    for _ in range(PICKS):
        is_open = (counts > 0) | (np.count_nonzero(counts) < MOST_MEMBERS)
        counts[np.argmin(np.where(is_open, 2 * products @ counts + products.diagonal(), np.inf))] += 1
    return counts / PICKS


def predict_fold(views: list[Floats], assays: Floats, train: Rows, others: list[str]) -> Floats:
    """Every row's predictions, by the averages that the training rows choose."""
    from sklearn.model_selection import KFold

    kernels = np.concatenate([kernel_ridge(view, assays, train) for view in views], axis=1)
    predicted, x = np.empty_like(assays), views[0][train]
    for target, y in enumerate(assays[train].T):
        inner = np.empty((len(train), len(others)))
        for seen, unseen in KFold(INNER_FOLDS, shuffle=True, random_state=0).split(x):
            for at, name in enumerate(others):
                inner[unseen, at] = other_learner(name, x[seen], y[seen], x[unseen])
        weights = greedy_weights(np.hstack([kernels[train, :, target], inner]) - y[:, None])
        predicted[:, target] = kernels[:, :, target] @ weights[: kernels.shape[1]]
        for name, weight in zip(others, weights[kernels.shape[1] :], strict=True):
            if weight > 0:
                predicted[:, target] += weight * other_learner(name, x, y, views[0])
    return np.maximum(predicted, 0)


def nested_search(race: Race, others: list[str]) -> Rivals:
    """Three targets on ten folds, then on all rows; the quality is the mean held-out RMSE.

    orelab's side also looks for outliers, fits intervals, and writes its models and report.
    """
    from joblib import Parallel, delayed

    nm, spectra, proportions = mixtures(race.rng, max(race.size(400), 60), 1)
    assays = 100 * proportions[:, : 3 * TARGETS].reshape(-1, TARGETS, 3).sum(axis=2)
    assays *= race.rng.lognormal(0, 0.1, assays.shape)
    folds = np.arange(len(assays)) % FOLDS
    race.share(nm=nm, spectra=spectra, assays=assays, folds=folds)

    def run() -> float:
        views = views_of(spectra)
        trains = [np.flatnonzero(folds != fold) for fold in range(FOLDS + 1)]
        by_fold = Parallel(n_jobs=-1)(delayed(predict_fold)(views, assays, train, others) for train in trains)
        held_out = np.array(by_fold)[folds, np.arange(len(folds))]
        return float(np.sqrt(np.square(held_out - assays).mean(axis=0)).mean())

    return {"scikit-learn": run}


def calibrate(race: Race) -> Rivals:
    """The default search."""
    return nested_search(race, ["pls", "forest", "svr", "bn-elm"])


def calibrate_kernel(race: Race) -> Rivals:
    """The search over kernel ridge alone."""
    return nested_search(race, [])


JOBS: list[Job] = [calibrate, calibrate_kernel]
