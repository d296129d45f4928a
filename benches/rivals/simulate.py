"""Simulated inputs for the races."""

import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from race import Floats

DATA = Path(os.environ.get("ORELAB_TEST_DATA", Path(__file__).resolve().parents[3] / "shared/data"))
HOLE_SPACING = 50.0
WAVES = 64


def deposit(rng: np.random.Generator, holes: int, per_hole: int) -> tuple[Floats, Floats]:
    """Positions and grades of metre samples in vertical holes, on a jittered square grid.

    The grade is 60, plus a smooth field of variance 9, plus noise of variance 1.
    """
    north, east = np.divmod(np.arange(holes), int(np.ceil(holes**0.5)))
    jitter = rng.uniform(-0.3, 0.3, (holes, 2))
    xyz = np.empty((holes, per_hole, 3))
    xyz[:, :, :2] = (HOLE_SPACING * (np.column_stack([east, north]) + jitter))[:, None, :]
    xyz[:, :, 2] = rng.uniform(0, 5, (holes, 1)) - np.arange(per_hole)
    points = xyz.reshape(-1, 3)
    wavenumbers = rng.normal(size=(WAVES, 3)) / (150, 150, 15)
    field = np.zeros(len(points))
    for wavenumber, phase in zip(wavenumbers, rng.uniform(0, 2 * np.pi, WAVES), strict=True):
        field += np.cos(points @ wavenumber + phase)
    return points, 60 + 3 * field / np.sqrt(WAVES / 2) + rng.normal(size=len(points))


def grid_over(points: Floats, counts: tuple[int, int, int]) -> Floats:
    """Nodes that span the points' bounding box, with z running fastest."""
    steps = np.indices(counts).reshape(3, -1).T / np.maximum(np.array(counts) - 1, 1)
    return np.asarray(points.min(axis=0) + steps * np.ptp(points, axis=0))


def endmembers(step: int) -> tuple[Floats, Floats]:
    """Wavelengths from 380 to 2500 nm, and a row of reflectance per mineral."""
    measured = DATA / "endmembers/minerals_350-2500nm_1nm.csv"
    nm = np.arange(380, 2501, step)
    if measured.exists():
        complete = pd.read_csv(measured, index_col=0).loc[nm].dropna(axis="columns")
        return nm.astype(float), complete.to_numpy().T
    print("the measured endmembers are not here: using simulated ones", file=sys.stderr)
    rng = np.random.default_rng(0)
    shape = (30, 8, 1)
    centres, widths = rng.uniform(380, 2500, shape), rng.lognormal(4, 0.8, shape)
    bands = rng.exponential(0.25, shape) * np.exp(-0.5 * ((nm - centres) / widths) ** 2)
    return nm.astype(float), np.exp(-bands.sum(axis=1) - rng.uniform(0.1, 1.5, (30, 1)))


def mixtures(rng: np.random.Generator, count: int, step: int) -> tuple[Floats, Floats, Floats]:
    """Wavelengths, noisy spectra mixed in absorbance, and the proportions that made them."""
    nm, minerals = endmembers(step)
    proportions = rng.dirichlet([0.1] * len(minerals), count)
    spectra = np.exp(proportions @ np.log(np.maximum(minerals, 1e-3)))
    spectra += rng.normal(0, 5e-4, spectra.shape)
    return nm, spectra, proportions
