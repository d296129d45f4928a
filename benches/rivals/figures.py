"""A race on figures."""

import data
from race import Job, Race, Rivals


def figure(race: Race) -> Rivals:
    """Draw a plan of 200,000 samples coloured by grade, as SVG. The quality is its size in kB."""
    from matplotlib.figure import Figure

    xyz, grade = data.deposit(race, 2000, 100)
    race.share(xyz=xyz, grade=grade)
    path = race.folder / "matplotlib.svg"

    def with_matplotlib() -> float:
        page = Figure()
        page.colorbar(page.subplots().hexbin(xyz[:, 0], xyz[:, 1], grade, gridsize=50))
        page.savefig(path)
        return path.stat().st_size / 1e3

    return {"matplotlib": with_matplotlib}


JOBS: list[Job] = [figure]
