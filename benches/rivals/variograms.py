"""Races on variograms and domains."""

import numpy as np

from race import Job, Race, Rivals
from simulate import deposit


def variogram(race: Race) -> Rivals:
    """Twenty lags of 15 m over 50,000 samples. The quality is the last lag's semivariance."""
    import boitata

    xyz, grade = deposit(race.rng, race.size(500), 100)
    race.share(xyz=xyz, grade=grade)
    return {"boitata": lambda: float(boitata.experimental_variogram(xyz, grade, 15.0, 300.0).gammas[-1])}


def domain(race: Race) -> Rivals:
    """Four planted domains in 20,000 samples of 14 variables. The quality is the adjusted Rand index.

    No rival has orelab's method. Spectral clustering on values and coordinates is the nearest.
    """
    from sklearn.cluster import SpectralClustering
    from sklearn.metrics import adjusted_rand_score

    xyz, _ = deposit(race.rng, race.size(400), 50)
    east, north, up = ((xyz - xyz.min(axis=0)) / np.ptp(xyz, axis=0)).T
    past_fault = east + 0.15 * np.sin(6 * north) > 0.5
    above_contact = up > 0.3 + 0.4 * north
    planted = 2 * past_fault + above_contact
    means = race.rng.normal(0, 0.5, (4, 14))
    values = means[planted] + race.rng.normal(size=(len(xyz), 14))
    race.share(xyz=xyz, values=values, planted=planted)

    columns = np.column_stack([values, (xyz - xyz.mean(axis=0)) / xyz.std(axis=0)])
    spectral = SpectralClustering(4, affinity="nearest_neighbors", n_neighbors=35, eigen_solver="lobpcg", n_jobs=-1)
    return {"sklearn": lambda: float(adjusted_rand_score(planted, spectral.fit_predict(columns)))}


JOBS: list[Job] = [variogram, domain]
