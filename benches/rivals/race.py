"""What a race is: inputs on disk, and rivals that each return a quality figure."""

import os
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

THREADS = os.cpu_count()


class Lap(NamedTuple):
    """One run of a rival that times itself."""

    seconds: float
    quality: float


Floats = NDArray[np.float64]
Rival = Callable[[], float | Lap]
Rivals = Mapping[str, Rival]


def rmse(predicted: Floats, observed: Floats) -> float:
    """Root mean square error over all targets."""
    return float(np.sqrt(np.square(predicted.ravel() - observed.ravel()).mean()))


@dataclass(frozen=True)
class Race:
    """The setting of one job."""

    folder: Path
    rng: np.random.Generator
    scale: float
    real: bool
    slow_rivals: bool

    def size(self, count: int) -> int:
        """A count at this race's scale."""
        return max(1, round(count * self.scale))

    def field(self, rivals: Rivals, slow: Collection[str]) -> Rivals:
        """Leave out the rivals known to be several times slower than the fastest, unless they were asked for."""
        return {name: rival for name, rival in rivals.items() if self.slow_rivals or name not in slow}

    def share(self, **arrays: ArrayLike) -> None:
        """Save arrays for orelab's side."""
        for name, array in arrays.items():
            np.save(self.folder / f"{name}.npy", np.ascontiguousarray(array, dtype=np.float64))

    def fit_and_score(
        self,
        x: Floats,
        y: Floats,
        models: Mapping[str, Callable[[], Any]],
        score: Callable[[Floats, Floats], float] = rmse,
    ) -> Rivals:
        """Hold out 15% of the rows; each rival fits on the rest and returns its score on them."""
        held_out = self.rng.random(len(x)) < 0.15
        x_train, y_train, x_test, y_test = x[~held_out], y[~held_out], x[held_out], y[held_out]
        self.share(x=x_train, y=y_train, x_test=x_test, y_test=y_test)

        def scorer(model: Callable[[], Any]) -> Callable[[], float]:
            return lambda: score(model().fit(x_train, y_train).predict(x_test), y_test)

        return {name: scorer(model) for name, model in models.items()}


Job = Callable[[Race], Rivals]
