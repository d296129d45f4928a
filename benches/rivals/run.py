"""Write one job's input into a folder, time its rivals, and leave their times in timings.json."""

import argparse
import json
from importlib import import_module
from pathlib import Path
from time import perf_counter

import numpy as np

from race import Job, Lap, Race, Rival

PLUMBING = {"data", "programs", "race", "run", "simulate"}


def find_job(name: str) -> Job:
    """The function of that name in any module's JOBS."""
    modules = {path.stem for path in Path(__file__).parent.glob("*.py")} - PLUMBING
    jobs: dict[str, Job] = {job.__name__: job for module in sorted(modules) for job in import_module(module).JOBS}
    return jobs[name]


def best_time(rival: Rival) -> Lap:
    """The best of at least four runs and 0.3 s, or of those that start within 5 s."""
    laps: list[Lap] = []
    spent = 0.0
    while (len(laps) < 4 or spent < 0.3) and spent < 5:
        started = perf_counter()
        result = rival()
        seconds = perf_counter() - started
        laps.append(result if isinstance(result, Lap) else Lap(seconds, float(result)))
        spent += laps[-1].seconds
    return min(laps)


def main() -> None:
    """Run the job named on the command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--scale", type=float, default=1.0)
    parser.add_argument("--real", action="store_true")
    parser.add_argument("--rivals", choices=["none", "fast", "all"], default="fast")
    parser.add_argument("--without", action="append", default=[])
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    race = Race(args.folder.resolve(), np.random.default_rng(args.seed), args.scale, args.real, args.rivals == "all")
    rivals = find_job(args.job)(race)
    names = [name for name in rivals if args.rivals != "none" and name not in args.without]
    timings = [{"tool": name, **best_time(rivals[name])._asdict()} for name in names]
    (args.folder / "timings.json").write_text(json.dumps(timings))


if __name__ == "__main__":
    main()
