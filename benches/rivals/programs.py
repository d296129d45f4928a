"""Rivals that are programs. Each runs in the job's folder, times itself, and prints its seconds and quality."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from race import Lap, Race, Rival, Rivals

HERE = Path(__file__).resolve().parent


def lap(race: Race, *command: object) -> Lap:
    """Run a program once."""
    return Lap(*map(float, subprocess.check_output([str(word) for word in command], cwd=race.folder).split()))


def rust(race: Race, job: str, *settings: float) -> Rival:
    """The crate that does this job in rust/, which is built on first use."""
    target = Path(os.environ.get("ORELAB_RIVALS_TARGET", HERE.parents[1] / "target/rust-rivals"))
    build = ["cargo", "build", "--release", "--locked", "--quiet", "--target-dir", str(target)]

    def run() -> Lap:
        subprocess.run(build, cwd=HERE / "rust", check=True)
        return lap(race, target / "release/rust-rivals", job, *settings)

    return run


def gstat(race: Race, job: str, *settings: float) -> Rivals:
    """R's gstat, which is slow, if it is installed."""
    if not race.slow_rivals:
        return {}
    if not shutil.which("Rscript") or subprocess.run(["Rscript", "-e", "library(gstat)"]).returncode:
        print("R's gstat is not installed, so it does not race", file=sys.stderr)
        return {}
    return {"gstat": lambda: lap(race, "Rscript", HERE / "gstat.R", job, *settings)}
