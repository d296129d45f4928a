"""Races on hulls, absorption features and preprocessing."""

from typing import Any

import numpy as np

import data
from programs import rust
from race import Floats, Job, Race, Rivals

SAMPLED_ROWS = 97
# The pixels in a line of the image that hyperspec is given.
HYPERSPEC_LINE = 100
REPLICATES = 4
JOINS_NM = (1000.0, 1800.0)
WATER_VAPOUR_NM = ((1350.0, 1460.0), (1790.0, 1960.0))


def core_spectra(race: Race) -> tuple[Floats, Floats]:
    """Wavelengths and spectra as a core scanner gives them, shared with orelab's side."""
    nm, spectra = data.core(race, REPLICATES * race.size(100_000 // REPLICATES))
    race.share(nm=nm, spectra=spectra)
    return nm, spectra


def mean_size(result: Floats) -> float:
    """The quality figure: the mean absolute value in a sample of the rows."""
    return float(np.nanmean(np.abs(result[::SAMPLED_ROWS])))


def hull(race: Race) -> Rivals:
    """Divide whole spectra by their hulls, keeping the input."""
    from gfit.util import remove_hull

    _, spectra = core_spectra(race)
    remove_hull(spectra[:2].copy())  # The first call compiles.
    return {
        "hylite": lambda: mean_size(remove_hull(spectra.copy())),
        "hyperspec": rust(race, "hull", SAMPLED_ROWS, HYPERSPEC_LINE),
    }


def iron_minima(nm: Floats, spectra: Floats) -> Any:
    """hylite's position, width and depth of each spectrum's iron-oxide absorption."""
    from hylite import HyLibrary
    from hylite.analyse import minimum_wavelength

    return minimum_wavelength(HyLibrary(spectra[:, None, :], wav=nm), 740.0, 1360.0, method="quad", vb=False)


def features(race: Race) -> Rivals:
    """Measure the iron-oxide absorption; the quality is the median wavelength of its minimum."""
    nm, spectra = core_spectra(race)
    iron_minima(nm, spectra[:2])  # The first call compiles.
    return {"hylite": lambda: float(np.nanmedian(iron_minima(nm, spectra)[0, "pos"]))}


def spectra_copy(race: Race) -> Rivals:
    """A plain copy, which bounds every step that writes as much as it reads."""
    _, spectra = core_spectra(race)
    return {"numpy": lambda: mean_size(spectra.copy())}


def replicates(race: Race) -> Rivals:
    """Average each four rows."""
    nm, spectra = core_spectra(race)
    return {"numpy": lambda: mean_size(spectra.reshape(-1, REPLICATES, len(nm)).mean(axis=1))}


def white_reference(race: Race) -> Rivals:
    """Calibrate against white and dark readings."""
    nm, spectra = core_spectra(race)
    white, dark = race.rng.uniform(0.9, 1.1, len(nm)), race.rng.uniform(0, 0.01, len(nm))
    race.share(white=white, dark=dark)
    return {"numpy": lambda: mean_size((spectra - dark) / (white - dark))}


def splice(race: Race) -> Rivals:
    """Scale the outer detectors to the middle one, by lines through five bands on each side of a join."""
    nm, spectra = core_spectra(race)
    first, second = (int(band) for band in np.searchsorted(nm, JOINS_NM, side="right"))

    def level(join: int, start: int) -> Floats:
        offsets = nm[start : start + 5] - nm[join - 1 : join + 1].mean()
        return np.asarray(spectra[:, start : start + 5] @ np.linalg.pinv(np.vander(offsets, 2))[1])[:, None]

    def with_numpy() -> float:
        result = spectra.copy()
        result[:, :first] *= level(first, first) / level(first, first - 5)
        result[:, second:] *= level(second, second - 5) / level(second, second)
        return mean_size(result)

    return {"numpy": with_numpy}


def join_sensors(race: Race) -> Rivals:
    """Join two sensors that overlap by 100 nm, at 1000 nm."""
    nm, spectra = core_spectra(race)
    vnir_bands = int(np.searchsorted(nm, 1052.0))
    overlapping = np.concatenate([nm[:vnir_bands], nm[vnir_bands:] - 100])
    race.share(nm=overlapping, vnir_bands=[vnir_bands])
    stop, start = int((nm <= 1000).sum()), int((nm <= 1100).sum())
    return {"numpy": lambda: mean_size(np.hstack([spectra[:, :stop], spectra[:, start:]]))}


def band_mask(race: Race) -> Rivals:
    """Drop the water-vapour bands."""
    nm, spectra = core_spectra(race)
    kept = ~np.any([(low <= nm) & (nm <= high) for low, high in WATER_VAPOUR_NM], axis=0)
    return {"numpy": lambda: mean_size(spectra.compress(kept, axis=1))}


def savitzky_golay(race: Race) -> Rivals:
    """The first derivative of quadratics over 11 bands."""
    from scipy.signal import savgol_filter

    nm, spectra = core_spectra(race)
    return {"scipy": lambda: mean_size(savgol_filter(spectra, 11, 2, deriv=1, delta=nm[1] - nm[0]))}


def absorbance(race: Race) -> Rivals:
    """Take log10(1 / R)."""
    _, spectra = core_spectra(race)

    def with_numpy() -> float:
        with np.errstate(invalid="ignore"):
            return mean_size(-np.log10(spectra))

    return {"numpy": with_numpy}


def snv(race: Race) -> Rivals:
    """Standardise each spectrum."""
    _, spectra = core_spectra(race)

    def with_numpy() -> float:
        centred = spectra - spectra.mean(axis=1, keepdims=True)
        centred /= np.sqrt(np.einsum("ij,ij->i", centred, centred) / (spectra.shape[1] - 1))[:, None]
        return mean_size(centred)

    return {"numpy": with_numpy}


def msc(race: Race) -> Rivals:
    """Learn the mean spectrum, and correct each spectrum's scatter against it."""
    _, spectra = core_spectra(race)

    def with_numpy() -> float:
        slopes, intercepts = np.linalg.pinv(np.vander(spectra.mean(axis=0), 2)) @ spectra.T
        corrected = spectra - intercepts[:, None]
        corrected /= slopes[:, None]
        return mean_size(corrected)

    return {"numpy": with_numpy}


JOBS: list[Job] = [
    hull,
    features,
    spectra_copy,
    replicates,
    white_reference,
    splice,
    join_sensors,
    band_mask,
    savitzky_golay,
    absorbance,
    snv,
    msc,
]
