"""Races on drillholes."""

from typing import Any

import numpy as np

from race import Floats, Job, Race, Rivals

STATIONS = 21
STATION_SPACING = 15.0
SAMPLES_PER_HOLE = 200
COMPOSITE_LENGTH = 5.0
ASSAYS = ["CU", "NI", "S"]


def holes(race: Race, count: int) -> tuple[Floats, Floats]:
    """Collars, and for each hole its stations as depth, azimuth and dip."""
    collars = race.rng.uniform((0, 0, 900), (5000, 5000, 950), (count, 3))
    stations = np.empty((count, STATIONS, 3))
    stations[:, :, 0] = STATION_SPACING * np.arange(STATIONS)
    start = race.rng.uniform((30, 50), (330, 70), (count, 1, 2))
    stations[:, :, 1:] = start + race.rng.normal(0, 0.5, (count, STATIONS, 2)).cumsum(axis=1)
    race.share(collars=collars, stations=stations)
    return collars, stations


def columns(values: Floats, names: list[str]) -> dict[str, Any]:
    """A table as contiguous columns."""
    return dict(zip(names, np.ascontiguousarray(values.T), strict=True))


def tables(collars: Floats, stations: Floats) -> tuple[dict[str, Any], dict[str, Any]]:
    """The collar and survey tables, as boitata names their columns."""
    names = np.array([f"DH{hole:05}" for hole in range(len(collars))])
    collar = columns(collars, ["X", "Y", "Z"]) | {"HOLE_ID": names.tolist()}
    survey = columns(stations.reshape(-1, 3), ["DEPTH", "AZIMUTH", "DIP"])
    return collar, survey | {"HOLE_ID": names.repeat(STATIONS).tolist()}


def desurvey(race: Race) -> Rivals:
    """200 depths in each of 2,000 holes, by minimum curvature. The quality is their mean elevation."""
    import boitata
    import wellpathpy

    collars, stations = holes(race, race.size(2000))
    depths = np.linspace(0.5, stations[0, -1, 0] - 0.5, SAMPLES_PER_HOLE)
    race.share(depths=depths)
    collar, survey = tables(collars, stations)
    names, all_depths = np.repeat(collar["HOLE_ID"], len(depths)).tolist(), np.tile(depths, len(collars))

    def with_boitata() -> float:
        return float(boitata.Drillholes(collar, survey).at(names, all_depths)[:, 2].mean())

    def with_wellpathpy() -> float:
        surveys = (wellpathpy.deviation(md=hole[:, 0], inc=90 - hole[:, 2], azi=hole[:, 1]) for hole in stations)
        below = [survey.minimum_curvature().resample(depths=depths).depth.mean() for survey in surveys]
        return float(np.mean(collars[:, 2] - below))

    return {"boitata": with_boitata, "wellpathpy": with_wellpathpy}


def assayed_holes(race: Race) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
    """Collars, surveys, and a million intervals with three assays."""
    collars, stations = holes(race, race.size(5000))
    bottoms = race.rng.uniform(0.5, 2.5, (len(collars), SAMPLES_PER_HOLE)).cumsum(axis=1).round(2)
    tops = np.column_stack([np.zeros(len(collars)), bottoms[:, :-1]])
    grades = race.rng.lognormal(0, 0.7, (tops.size, 3))
    race.share(tops=tops, bottoms=bottoms, grades=grades)
    collar, survey = tables(collars, stations)
    names = np.repeat(collar["HOLE_ID"], SAMPLES_PER_HOLE).tolist()
    return collar, survey, columns(grades, ASSAYS) | {"FROM": tops.ravel(), "TO": bottoms.ravel(), "HOLE_ID": names}


def composite(race: Race) -> Rivals:
    """Desurvey and composite. The quality is the mean grade."""
    import boitata

    given = assayed_holes(race)
    return {"boitata": lambda: float(np.mean(boitata.Drillholes(*given).composite(COMPOSITE_LENGTH, ASSAYS)["CU"]))}


JOBS: list[Job] = [desurvey, composite]
