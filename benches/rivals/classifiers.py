"""Races of classifiers on four domains in 14 variables. The quality is the share of held-out rows classed rightly."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

import data
from race import THREADS, Job, Race, Rivals


def classify(race: Race, holes: int, module: str, name: str, **settings: Any) -> Rivals:
    """Race a classifier of scikit-learn, and Intel's version of it."""
    _, values, planted = data.domains(race, holes)

    def model(package: str) -> Callable[[], Any]:
        classifier = getattr(import_module(f"{package}.{module}"), name)
        return lambda: classifier(**settings)

    models = {package: model(package) for package in ["sklearn", "sklearnex"]}
    return race.fit_and_score(values, planted, models, score=lambda found, true: float((found == true).mean()))


def classify_forest(race: Race) -> Rivals:
    """100 full trees on 50,000 samples."""
    return classify(race, 1000, "ensemble", "RandomForestClassifier", n_jobs=THREADS)


def classify_svm(race: Race) -> Rivals:
    """A radial kernel on 10,000 samples."""
    return classify(race, 200, "svm", "SVC")


def classify_knn(race: Race) -> Rivals:
    """Ten neighbours among 50,000 samples."""
    return classify(race, 1000, "neighbors", "KNeighborsClassifier", n_neighbors=10, n_jobs=THREADS)


def classify_logistic(race: Race) -> Rivals:
    """Multinomial, on 200,000 samples."""
    return classify(race, 4000, "linear_model", "LogisticRegression")


JOBS: list[Job] = [classify_forest, classify_svm, classify_knn, classify_logistic]
