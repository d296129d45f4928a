"""Races on variograms and domains."""

import numpy as np

import data
from programs import gstat, rust
from race import Floats, Job, Race, Rivals
from simulate import z_scores

LAG, LAGS = 15.0, 20


def variogram(race: Race) -> Rivals:
    """Twenty lags of 15 m over 50,000 samples. The quality is the last lag's semivariance."""
    import boitata

    xyz, grade = data.deposit(race, 500, 100)
    race.share(xyz=xyz, grade=grade)
    return {
        "boitata": lambda: float(boitata.experimental_variogram(xyz, grade, LAG, LAG * LAGS).gammas[-1]),
        "terrustrial": rust(race, "variogram", LAG, LAGS),
        **gstat(race, "variogram", LAG, LAGS),
    }


def spectral_domains(xyz: Floats, values: Floats) -> Floats:
    """No rival has orelab's method. Spectral clustering on values and coordinates is the nearest."""
    from sklearn.cluster import SpectralClustering

    spectral = SpectralClustering(4, affinity="nearest_neighbors", n_neighbors=35, eigen_solver="lobpcg", n_jobs=-1)
    return np.asarray(spectral.fit_predict(np.column_stack([values, z_scores(xyz)])))


def domain(race: Race) -> Rivals:
    """Four domains in 20,000 samples of 14 variables. The quality is the adjusted Rand index."""
    from sklearn.metrics import adjusted_rand_score

    xyz, values, planted = data.domains(race, 400)
    race.share(xyz=xyz, values=values, planted=planted)
    return {"sklearn": lambda: float(adjusted_rand_score(planted, spectral_domains(xyz, values)))}


def silhouette(race: Race) -> Rivals:
    """The mean silhouette width of the same domains."""
    from sklearn.metrics import silhouette_score

    _, values, planted = data.domains(race, 400)
    race.share(values=values, planted=planted)
    return {"sklearn": lambda: float(silhouette_score(values, planted))}


JOBS: list[Job] = [variogram, domain, silhouette]
