"""A race on unmixing."""

import numpy as np

from race import Job, Race, Rivals
from simulate import endmembers

MINERALS = 8


def unmix(race: Race) -> Rivals:
    """Weights of eight minerals, none negative, in 50,000 spectra. The quality is the mean RMSE of the fits."""
    from scipy.optimize import nnls

    minerals = endmembers(4)[1][:MINERALS]
    spectra = race.rng.dirichlet([0.3] * MINERALS, race.size(50_000)) @ minerals
    spectra += race.rng.normal(0, 2e-3, spectra.shape)
    race.share(endmembers=minerals, spectra=spectra)

    def with_scipy() -> float:
        # The same problem in eight dimensions, which is several times quicker than in all the bands.
        basis, triangle = np.linalg.qr(minerals.T)
        weights = np.array([nnls(triangle, reduced)[0] for reduced in spectra @ basis])
        residuals = spectra - weights @ minerals
        return float(np.sqrt(np.einsum("ij,ij->i", residuals, residuals) / spectra.shape[1]).mean())

    return {"scipy": with_scipy}


JOBS: list[Job] = [unmix]
