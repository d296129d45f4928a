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
DOMAIN_SAMPLES_PER_HOLE = 50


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


def domains(rng: np.random.Generator, holes: int) -> tuple[Floats, Floats, Floats]:
    """Positions, 14 noisy variables, and which of four domains each sample was planted in."""
    xyz, _ = deposit(rng, holes, DOMAIN_SAMPLES_PER_HOLE)
    east, north, up = ((xyz - xyz.min(axis=0)) / np.ptp(xyz, axis=0)).T
    past_fault = east + 0.15 * np.sin(6 * north) > 0.5
    above_contact = up > 0.3 + 0.4 * north
    planted = 2 * past_fault + above_contact
    means = rng.normal(0, 0.5, (4, 14))
    return xyz, means[planted] + rng.normal(size=(len(xyz), 14)), planted


def z_scores(columns: Floats) -> Floats:
    """Each column with a mean of 0 and a variance of 1."""
    return np.asarray((columns - columns.mean(axis=0)) / columns.std(axis=0))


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


def iron_oxides(rng: np.random.Generator, each: int) -> tuple[Floats, Floats]:
    """Wavelengths, and the absorbance of hematites, ochreous and vitreous goethites, by mineral and specimen."""
    nm = np.arange(380.0, 2501, 4)
    # The iron band's centre, width and depth, the colour edge, and the rise across the SWIR.
    typical = np.array([[865, 85, 0.6, 570, 0.0], [925, 105, 0.55, 520, 0.05], [965, 150, 0.75, 550, 0.35]])
    varied = typical[:, None] + rng.normal(0, (5, 5, 0.05, 5, 0.02), (3, each, 5))
    centre, width, depth, edge, rise = np.moveaxis(varied, 2, 0)[..., None]
    band = depth * np.exp(-0.5 * ((nm - centre) / width) ** 2)
    shoulder = 0.5 * np.exp(-0.5 * ((nm - 650) / 60) ** 2)
    return nm, 0.6 + band + shoulder + 2 / (1 + np.exp((nm - edge) / 30)) + rise * np.maximum(nm - 1400, 0) / 1100


def iron_ores(rng: np.random.Generator, absorbance: Floats, count: int) -> tuple[Floats, Floats]:
    """Noisy spectra of mixtures of a specimen of each of `iron_oxides`, and their proportions."""
    proportions = rng.dirichlet([1, 1, 1], count)
    specimens = absorbance[np.arange(3), rng.integers(absorbance.shape[1], size=(count, 3))]
    spectra = np.exp(-np.einsum("nm,nmb->nb", proportions, specimens))
    return spectra + rng.normal(0, 2e-4, spectra.shape), proportions
