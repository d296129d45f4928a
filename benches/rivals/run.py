"""Write one job's input into a folder, time its rivals, and leave their times in timings.json."""

import argparse
import json
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from time import perf_counter

import numpy as np

from race import Job, Race

PLUMBING = {"race", "run", "simulate"}


def find_job(name: str) -> Job:
    """The function of that name in any module's JOBS."""
    modules = {path.stem for path in Path(__file__).parent.glob("*.py")} - PLUMBING
    jobs: dict[str, Job] = {job.__name__: job for module in sorted(modules) for job in import_module(module).JOBS}
    return jobs[name]


def best_time(rival: Callable[[], float]) -> dict[str, float]:
    """The best of two to four runs: never one, since a first run may compile."""
    times: list[float] = []
    for attempt in range(4):
        if attempt >= 2 and sum(times) >= 10:
            break
        started = perf_counter()
        quality = rival()
        times.append(perf_counter() - started)
    return {"seconds": min(times), "quality": float(quality)}


def main() -> None:
    """Run the job named on the command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--scale", type=float, default=1.0)
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    rivals = find_job(args.job)(Race(args.folder, np.random.default_rng(args.seed), args.scale))
    timings = [{"tool": name, **best_time(rival)} for name, rival in rivals.items()]
    (args.folder / "timings.json").write_text(json.dumps(timings))


if __name__ == "__main__":
    main()
