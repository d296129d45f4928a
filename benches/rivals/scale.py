"""The largest inputs that the commands are meant for. No rival runs on them."""

import numpy as np
import pandas as pd

import simulate
from commands import give, give_domains, give_samples
from race import Floats, Job, Race, Rivals
from rasters import write_scene
from spectra import write_tsg

DISTINCT_SPECTRA = 10_000
CUBE_WIDTH = 1000


def ores(race: Race) -> tuple[Floats, Floats, Floats]:
    """Wavelengths, spectra of iron ore to be repeated, and their shares of hematite."""
    nm, absorbance = simulate.iron_oxides(race.rng, 5)
    spectra, proportions = simulate.iron_ores(race.rng, absorbance, DISTINCT_SPECTRA)
    return nm, spectra.astype("<f4"), proportions[:, 0]


def scale_blocks(race: Race) -> Rivals:
    """1,000,000 samples, in 5 x 5 km."""
    give_samples(race, *simulate.deposit(race.rng, race.size(10_000), 100))
    return {}


def scale_variogram_fit(race: Race) -> Rivals:
    """The same."""
    return scale_blocks(race)


def scale_report(race: Race) -> Rivals:
    """As `scale_domain`."""
    return scale_domain(race)


def scale_domain(race: Race) -> Rivals:
    """1,000,000 samples of 14 variables."""
    give_domains(race, 20_000)
    return {}


def scale_domain_paper(race: Race) -> Rivals:
    """20,000 samples."""
    give_domains(race, 400)
    return {}


def scale_domain_anchors(race: Race) -> Rivals:
    """200,000 samples, more than the paper's method takes whole."""
    give_domains(race, 4000)
    return {}


def scale_cube_features(race: Race) -> Rivals:
    """An ENVI cube of 2,000 x 1,000 x 531 floats, 4.2 GB, and some of its spectra with their hematite."""
    from spectral.io.envi import write_envi_header

    nm, spectra, hematite = ores(race)
    give(race, "samples", pd.DataFrame(spectra, columns=nm.astype(int).astype(str)).assign(hematite=hematite)[:300])
    repeats = race.size(200)
    with (race.folder / "cube.img").open("wb") as file:
        for _ in range(repeats):
            spectra.tofile(file)
    shape = {"samples": CUBE_WIDTH, "lines": repeats * len(spectra) // CUBE_WIDTH, "bands": len(nm)}
    layout = {"header offset": 0, "data type": 4, "interleave": "bip", "byte order": 0}
    write_envi_header(race.folder / "cube.hdr", shape | layout | {"wavelength units": "nm", "wavelength": nm})
    return {}


def scale_cube_model(race: Race) -> Rivals:
    """The same."""
    return scale_cube_features(race)


def scale_landsat_model(race: Race) -> Rivals:
    """A scene of 7,800 x 7,700 x 7, and 300 spectra with a property."""
    nm, spectra, proportions = simulate.mixtures(race.rng, 300, 1)
    give(race, "samples", pd.DataFrame(spectra, columns=nm.astype(int).astype(str)).assign(share=proportions[:, 0]))
    write_scene(race, race.size(7800), 7700)
    return {}


def scale_iron_log(race: Race) -> Rivals:
    """A TSG data set of 1,000,000 spectra."""
    write_tsg(race, np.tile(ores(race)[1], (race.size(100), 1)))
    return {}


JOBS: list[Job] = [
    scale_blocks,
    scale_variogram_fit,
    scale_report,
    scale_domain,
    scale_domain_paper,
    scale_domain_anchors,
    scale_cube_features,
    scale_cube_model,
    scale_landsat_model,
    scale_iron_log,
]
