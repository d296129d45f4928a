"""Races on ordinary kriging with variances, from 32 neighbours. The quality is the mean estimate."""

from typing import Any

import data
from programs import gstat, rust
from race import Floats, Job, Race, Rivals
from simulate import grid_over

NUGGET, PARTIAL_SILL, RANGE, NEIGHBOURS = 1.0, 9.0, 300.0, 32


def samples_and_targets(race: Race) -> tuple[Floats, Floats, Floats]:
    """100,000 samples, and a grid of 200,000 targets."""
    xyz, grade = data.deposit(race, 1000, 100)
    targets = grid_over(xyz, (race.size(100), 100, 20))
    race.share(xyz=xyz, grade=grade, targets=targets)
    return xyz, grade, targets


def estimator(ellipsoid: dict[str, Any] | None = None, block: tuple[int, ...] | None = None, **rules: Any) -> Any:
    """boitata's kriging, with an ellipsoid for both the variogram and the search."""
    import boitata

    variogram = boitata.Variogram([("spherical", PARTIAL_SILL, RANGE)], nugget=NUGGET, **ellipsoid or {})
    search = boitata.Search(1e4, max_samples=NEIGHBOURS, **ellipsoid or {}, **rules)
    if block:
        return boitata.BlockKriging(variogram, search, block, discretization=(4, 4, 2))
    return boitata.OrdinaryKriging(variogram, search)


def with_boitata(kriging: Any, xyz: Floats, grade: Floats, targets: Floats) -> Rivals:
    """Fit and estimate."""
    return {"boitata": lambda: float(kriging.fit(xyz, grade).predict(targets, return_variance=True)[0].mean())}


def krige(race: Race) -> Rivals:
    """Points, from their nearest samples."""
    import krigekit

    xyz, grade, targets = samples_and_targets(race)

    def with_krigekit() -> float:
        job = krigekit.Kriging(ndim=3)
        job.set_obs(ivar=1, coord=xyz, value=grade)
        job.set_grid(coord=targets)
        job.set_vgm(1, 1, "sph", nugget=NUGGET, sill=PARTIAL_SILL, a_major=RANGE)
        job.set_search(nmax=NEIGHBOURS)
        job.solve()
        return float(job.get_results()[0].mean())

    settings = NUGGET, PARTIAL_SILL, RANGE, NEIGHBOURS
    return {
        **with_boitata(estimator(), xyz, grade, targets),
        "krigekit": with_krigekit,
        "terrustrial": rust(race, "krige", *settings),
        **gstat(race, "krige", *settings),
    }


def krige_anisotropic(race: Race) -> Rivals:
    """Ranges of 300, 150 and 30 m, the longest at an azimuth of 30 degrees."""
    return with_boitata(estimator({"rotation": (30, 0, 0), "ratios": (0.5, 0.1)}), *samples_and_targets(race))


def krige_octants(race: Race) -> Rivals:
    """At most four samples from an octant."""
    return with_boitata(estimator(octant=True, max_per_sector=4), *samples_and_targets(race))


def krige_blocks(race: Race) -> Rivals:
    """Blocks of 15 x 15 x 5 m, as 32 points each."""
    return with_boitata(estimator(block=(15, 15, 5)), *samples_and_targets(race))


JOBS: list[Job] = [krige, krige_anisotropic, krige_octants, krige_blocks]
