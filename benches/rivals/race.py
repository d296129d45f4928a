"""What a race is: inputs on disk, and rivals that each return a quality figure."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Rivals = Mapping[str, Callable[[], float]]


@dataclass(frozen=True)
class Race:
    """The setting of one job."""

    folder: Path
    rng: np.random.Generator
    scale: float

    def size(self, count: int) -> int:
        """A count at this race's scale."""
        return max(1, round(count * self.scale))

    def share(self, **arrays: ArrayLike) -> None:
        """Save arrays for orelab's side."""
        for name, array in arrays.items():
            np.save(self.folder / f"{name}.npy", np.ascontiguousarray(array, dtype=np.float64))

    def fit_and_score(self, x: Floats, y: Floats, models: Mapping[str, Callable[[], Any]]) -> Rivals:
        """Hold out 15% of the rows; each rival fits on the rest and returns its test RMSE."""
        held_out = self.rng.random(len(x)) < 0.15
        x_train, y_train, x_test, y_test = x[~held_out], y[~held_out], x[held_out], y[held_out]
        self.share(x=x_train, y=y_train, x_test=x_test, y_test=y_test)

        def scorer(model: Callable[[], Any]) -> Callable[[], float]:
            return lambda: rmse(model().fit(x_train, y_train).predict(x_test), y_test)

        return {name: scorer(model) for name, model in models.items()}


Job = Callable[[Race], Rivals]


def rmse(predicted: Floats, observed: Floats) -> float:
    """Root mean square error over all targets."""
    return float(np.sqrt(np.square(predicted.ravel() - observed.ravel()).mean()))
