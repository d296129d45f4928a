"""The inputs that have a measured counterpart: simulated, or with --real no more rows of real data."""

import numpy as np
import pandas as pd

import simulate
from race import Floats, Race

OXIDES = "P2O5 CAO FE2O3 SIO2 AL2O3 MGO TIO2 NB2O5 BAO MNO CEO2 LA2O3 ND2O3 LOI".split()


def phosphate(assays: list[str], rows: int) -> pd.DataFrame:
    """The first samples of a phosphate deposit that have all these assays."""
    table = pd.read_csv(simulate.DATA / "drillholes/phosphate/drillholes.csv", na_values="-")
    return table.dropna(subset=assays).head(rows)


def numbers(table: pd.DataFrame, columns: str | list[str]) -> Floats:
    """A row-major copy."""
    return np.array(table[columns], dtype=float, order="C")


def deposit(race: Race, holes: int, per_hole: int) -> tuple[Floats, Floats]:
    """Positions and grades."""
    if not race.real:
        return simulate.deposit(race.rng, race.size(holes), per_hole)
    table = phosphate(["P2O5"], race.size(holes) * per_hole)
    return numbers(table, ["X", "Y", "Z"]), numbers(table, "P2O5")


def domains(race: Race, holes: int) -> tuple[Floats, Floats, Floats]:
    """Positions, 14 variables of about unit spread, and each sample's planted domain or logged rock type."""
    if not race.real:
        return simulate.domains(race.rng, race.size(holes))
    table = phosphate([*OXIDES, "LITO"], race.size(holes) * simulate.DOMAIN_SAMPLES_PER_HOLE)
    values = numbers(table, OXIDES)
    return numbers(table, ["X", "Y", "Z"]), simulate.z_scores(values), pd.factorize(table["LITO"])[0]


def composition(race: Race, rows: int) -> tuple[Floats, Floats]:
    """Four measurements, and three shares that go with them."""
    if race.real:
        table = phosphate(OXIDES[:7], race.size(rows))
        return numbers(table, OXIDES[:4]), numbers(table, OXIDES[4:7])
    proportions = race.rng.dirichlet([1, 1, 1], race.size(rows))
    measured = np.tanh(proportions @ race.rng.normal(size=(3, 4)))
    return measured + race.rng.normal(0, 0.03, measured.shape), proportions


def core(race: Race, count: int) -> tuple[Floats, Floats]:
    """Wavelengths and spectra at 4 nm."""
    if not race.real:
        return simulate.mixtures(race.rng, count, 4)[:2]
    nm = np.arange(380.0, 2501, 4)
    files = ["PE257D/PE257D_0001_tsg.bip", "SWMB007d/SWMB007d_chips_tsg.bip"]
    planes = [np.fromfile(simulate.DATA / "core" / name, "<f4").reshape(2, -1, len(nm))[0] for name in files]
    return nm, np.concatenate(planes, dtype=float)[:count]


def laboratory(race: Race, count: int) -> tuple[Floats, Floats]:
    """Spectra at 1 nm, with the summed share of eight minerals, or the clay in soils."""
    if race.real:
        table = pd.read_csv(simulate.DATA / "calibration/soil_nsw_geeves_391_reflectance.csv.gz")[: race.size(count)]
        return numbers(table, list(table.loc[:, "350":])), numbers(table, "clay_pct")
    _, spectra, proportions = simulate.mixtures(race.rng, race.size(count), 1)
    return spectra, proportions[:, :8].sum(axis=1)
