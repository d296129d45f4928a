"""Races on kriging."""

from typing import Any

from race import Job, Race, Rivals
from simulate import deposit, grid_over

NUGGET, PARTIAL_SILL, RANGE, NEIGHBOURS = 1.0, 9.0, 300.0, 32


def krige(race: Race) -> Rivals:
    """Ordinary kriging with variances, from the 32 nearest; the quality is the mean estimate."""
    import boitata
    import krigekit

    xyz, grade = deposit(race.rng, race.size(1000), 100)
    targets = grid_over(xyz, (race.size(100), 100, 20))
    race.share(xyz=xyz, grade=grade, targets=targets)

    def run_boitata() -> float:
        variogram = boitata.Variogram([("spherical", PARTIAL_SILL, RANGE)], nugget=NUGGET)
        estimator: Any = boitata.OrdinaryKriging(variogram, boitata.Search(1e4, max_samples=NEIGHBOURS))
        estimates, _ = estimator.fit(xyz, grade).predict(targets, return_variance=True)
        return float(estimates.mean())

    def run_krigekit() -> float:
        job = krigekit.Kriging(ndim=3)
        job.set_obs(ivar=1, coord=xyz, value=grade)
        job.set_grid(coord=targets)
        job.set_vgm(1, 1, "sph", nugget=NUGGET, sill=PARTIAL_SILL, a_major=RANGE)
        job.set_search(nmax=NEIGHBOURS)
        job.solve()
        return float(job.get_results()[0].mean())

    return {"boitata": run_boitata, "krigekit": run_krigekit}


JOBS: list[Job] = [krige]
