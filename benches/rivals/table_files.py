"""Races on tables. The quality is the mean of the numbers read, or the number of rows written."""

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

import simulate
from race import Job, Race, Rivals

SAMPLES_PER_HOLE = 200


def read_race(race: Race, separator: str = ",", decimal: str = ".") -> Rivals:
    """Read input.csv, keep its first column as text, and gather the rest in one array."""

    def with_pandas() -> float:
        frame = pd.read_csv(race.folder / "input.csv", sep=separator, decimal=decimal, dtype={"name": str})
        return float(frame.iloc[:, 1:].to_numpy().mean())

    def with_pyarrow() -> float:
        options = csv.ConvertOptions(column_types={"name": pa.string()}, decimal_point=decimal)
        table = csv.read_csv(race.folder / "input.csv", None, csv.ParseOptions(delimiter=separator), options)
        return float(table.drop_columns("name").to_pandas().to_numpy().mean())

    return {"pandas": with_pandas, "pyarrow": with_pyarrow}


def samples(race: Race) -> pd.DataFrame:
    """A million samples, rounded as a database holds them."""
    holes = race.size(5000)
    points, grades = simulate.deposit(race.rng, holes, SAMPLES_PER_HOLE)
    frame = pd.DataFrame((points + np.array([640_000, 8_420_000, 900])).round(3), columns=["x", "y", "z"])
    frame.insert(0, "name", np.repeat([f"DH{hole:05}" for hole in range(holes)], SAMPLES_PER_HOLE))
    return frame.assign(Fe=grades.round(2), P=race.rng.lognormal(-3, 0.5, len(frame)).round(4))


def table_read(race: Race) -> Rivals:
    """A long table of samples."""
    samples(race).to_csv(race.folder / "input.csv", index=False)
    return read_race(race)


def table_read_commas(race: Race) -> Rivals:
    """The same, with semicolons and decimal commas."""
    samples(race).to_csv(race.folder / "input.csv", index=False, sep=";", decimal=",")
    return read_race(race, ";", ",")


def table_read_wide(race: Race) -> Rivals:
    """2,000 spectra of 2,121 bands."""
    nm, spectra, _ = simulate.mixtures(race.rng, race.size(2000), 1)
    frame = pd.DataFrame(spectra.round(6), columns=nm.astype(int))
    frame.to_csv(race.folder / "input.csv", index_label="name")
    return read_race(race)


def table_write(race: Race) -> Rivals:
    """Half a million blocks, with numbers that read back exactly and a status.

    The quality is the sum of the estimates, which orelab reads back from its file.
    """
    points, grades = simulate.deposit(race.rng, race.size(2500), SAMPLES_PER_HOLE)
    values = np.column_stack([points.round(1), grades, race.rng.random(len(grades))])
    race.share(values=values)
    frame = pd.DataFrame(values, columns=["x", "y", "z", "estimate", "variance"]).assign(status="ok")

    total = float(grades.sum())

    def with_pandas() -> float:
        frame.to_csv(race.folder / "pandas.csv", index=False)
        return total

    table = pa.Table.from_pandas(frame)

    def with_pyarrow() -> float:
        csv.write_csv(table, race.folder / "pyarrow.csv")
        return total

    return {"pandas": with_pandas, "pyarrow": with_pyarrow}


JOBS: list[Job] = [table_read, table_read_commas, table_read_wide, table_write]
