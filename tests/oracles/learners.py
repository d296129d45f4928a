"""Write learners.json: scikit-learn's answers, which tests/src/learners.rs compares with ours."""

import json
import os
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import sklearn
from sklearn.compose import TransformedTargetRegressor
from sklearn.cross_decomposition import PLSRegression
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, Matern
from sklearn.linear_model import ElasticNet, Lasso, LinearRegression, LogisticRegression, Ridge
from sklearn.metrics import log_loss, root_mean_squared_error
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from sklearn.svm import SVC, SVR

HERE = Path(__file__).resolve().parent
DATA = Path(os.environ.get("ORELAB_TEST_DATA", HERE.parents[2] / "shared/data"))
SEEDS = 60
JURA = "classic/jura_prediction.csv"
JURA_FEATURES = ["Xloc", "Yloc", "Co", "Cr", "Pb", "Zn"]
NETWORK_CASES = [
    (JURA, JURA_FEATURES, "Ni"),
    ("classic/windarling.csv", ["Easting", "Northing", "P", "LOI"], "Fe"),
    ("calibration/soil_nsw_geeves_391_reflectance.csv.gz", [str(nm) for nm in range(400, 2500, 70)], "clay_pct"),
]


def scaled(model):
    """The model on z-scored features."""
    return make_pipeline(StandardScaler(), model)


def both_scaled(model):
    """The model on z-scored features and targets."""
    return TransformedTargetRegressor(scaled(model), transformer=StandardScaler())


def kernel_ridge(kernel):
    """A Gaussian process with a huge constant term has an unpenalised intercept."""
    return GaussianProcessRegressor(kernel + ConstantKernel(1e5), alpha=0.1, optimizer=None, normalize_y=True)


def predictions():
    """Answers at every 40th row of the Jura set, from the other rows."""
    table = pd.read_csv(DATA / JURA)
    x, y = scale(table[JURA_FEATURES]), table[["Ni", "Cu"]].to_numpy()
    rocks = np.unique(table["Rock"], return_inverse=True)[1]
    test = np.arange(len(x)) % 40 == 0

    def answers(model, target, method="predict"):
        return getattr(model.fit(x[~test], target[~test]), method)(x[test]).ravel().tolist()

    kernels = {
        "rbf": {},
        "polynomial": {"kernel": "poly", "degree": 2, "coef0": 1.0, "gamma": "auto"},
        "linear": {"kernel": "linear"},
        "sigmoid": {"kernel": "sigmoid", "gamma": 0.01, "coef0": -0.5},
    }
    found = {}
    for name, kernel in kernels.items():
        found[f"svr_{name}"] = answers(SVR(C=10, epsilon=0.5, tol=1e-6, **kernel), y[:, 0])
        svc = SVC(C=10, tol=1e-6, decision_function_shape="ovo", **kernel)
        found[f"svm_margins_{name}"] = answers(svc, rocks, "decision_function")
        found[f"svm_classes_{name}"] = answers(svc, rocks)
    for name, search in {"uniform": {}, "distance": {"weights": "distance", "metric": "manhattan"}}.items():
        found[f"knn_{name}"] = answers(KNeighborsRegressor(7, **search), y)
        found[f"knn_classifier_{name}"] = answers(KNeighborsClassifier(7, **search), rocks, "predict_proba")
    regressors = {
        "pls": PLSRegression(3, scale=False, tol=1e-24, max_iter=5000),
        "pls_scaled": PLSRegression(3, tol=1e-24, max_iter=5000),
        "matern32": kernel_ridge(Matern(4.0, nu=1.5)),
        "matern52": kernel_ridge(Matern(4.0, nu=2.5)),
        "gaussian": kernel_ridge(RBF(4.0)),
        "linear": LinearRegression(),
        "ridge": scaled(Ridge(30.0)),
        "lasso": both_scaled(Lasso(0.05, tol=1e-12)),
        "elastic_net": both_scaled(ElasticNet(0.1, l1_ratio=0.3, tol=1e-12)),
    }
    found |= {name: answers(model, y) for name, model in regressors.items()}
    for name, classes in {"logistic": rocks, "logistic_binary": np.minimum(rocks, 1)}.items():
        model = scaled(LogisticRegression(C=2.0, tol=1e-12, max_iter=5000))
        found[name] = answers(model, classes, "predict_proba")
    return found


def network_errors(file, features, target):
    """Mean errors over seeds at every third row. The classes are above and below the mean."""
    table = pd.read_csv(DATA / file)
    x, y = table[features].to_numpy(), table[target].to_numpy()
    high, test = y > y.mean(), np.arange(len(x)) % 3 == 0
    errors = []
    for seed in range(SEEDS):
        regressor = both_scaled(MLPRegressor(random_state=seed)).fit(x[~test], y[~test])
        classifier = scaled(MLPClassifier(random_state=seed)).fit(x[~test], high[~test])
        rmse = root_mean_squared_error(y[test], regressor.predict(x[test]))
        errors.append((rmse, log_loss(high[test], classifier.predict_proba(x[test]))))
    rmse, loss = np.mean(errors, axis=0)
    return {"file": file, "features": features, "target": target, "rmse": rmse, "log_loss": loss}


def main():
    """Write one line per entry."""
    warnings.simplefilter("ignore", ConvergenceWarning)
    networks = [network_errors(*case) for case in NETWORK_CASES]
    entries = {"tool": f"scikit-learn {sklearn.__version__}", "seeds": SEEDS, "networks": networks} | predictions()
    lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(value)}" for name, value in entries.items())
    (HERE / "learners.json").write_text(f"{{\n{lines}\n}}\n")


if __name__ == "__main__":
    main()
