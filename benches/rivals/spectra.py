"""Races on reading, writing and resampling simulated spectra. The quality is the mean value."""

import struct
from collections.abc import Callable
from contextlib import chdir
from pathlib import Path

import numpy as np
import pandas as pd

from race import Floats, Job, Race, Rivals
from simulate import mixtures

FILES = 500
SCALARS = 150


def table(race: Race, count: int) -> pd.DataFrame:
    """Spectra at 1 nm, along rows."""
    nm, spectra, _ = mixtures(race.rng, race.size(count), 1)
    return pd.DataFrame(spectra, columns=nm.astype(int)).rename_axis("name")


def spectra_csv(race: Race) -> Rivals:
    """Read a table of 2,000 spectra."""
    path = race.folder / "spectra.csv"
    frame = table(race, 2_000)
    with path.open("w") as file:
        file.write(",".join(map(str, ["name", *frame.columns])) + "\n")
        np.savetxt(file, frame.reset_index().to_numpy(), fmt="%.6g", delimiter=",")
    return {"pandas": lambda: pd.read_csv(path, index_col=0).to_numpy().mean()}


def spectra_write(race: Race) -> Rivals:
    """Write a table of 500 spectra, exactly. orelab reads its mean back from its file."""
    frame = table(race, 500)
    race.share(nm=frame.columns, spectra=frame.to_numpy())
    mean = float(frame.to_numpy().mean())

    def write() -> float:
        frame.to_csv(race.folder / "pandas.csv")
        return mean

    return {"pandas": write}


def envi_library(race: Race) -> Rivals:
    """Read a library of 50,000 spectra."""
    from spectral.io import envi

    nm, spectra, _ = mixtures(race.rng, race.size(50_000), 4)
    header = {"wavelength": list(nm), "spectra names": [f"mixture {row}" for row in range(len(spectra))]}
    envi.SpectralLibrary(spectra, header).save(str(race.folder / "library"))
    return {"spectral": lambda: envi.open(str(race.folder / "library.hdr")).spectra.astype(float).mean()}


def write_tsg(race: Race, spectra: Floats) -> tuple[Path, Path]:
    """Write hole.tsg and hole.bip, with depths and scalars."""
    rows, bands = spectra.shape
    minerals = race.rng.integers(0, 3, spectra.shape, dtype=np.int8)
    np.stack([spectra, minerals], dtype="<f4").tofile(race.folder / "hole.bip")
    sections = {
        "coordinates": [f"lastsample = {rows}", f"lastband = {bands}"],
        "dimensions": [f"samples = {rows}", f"bands = {bands}"],
        "band headers": [f"{n}:Scalar {n};0;2;2;{-1 if n % 8 else 1}" for n in range(SCALARS)],
        "sample headers": [f"{n}:DH1_{n}  T=1 L=1 P={n} D={n * 0.008:.6f} H=DH1" for n in range(rows)],
        "class 1": ["name = Minerals", "max = 3", "colours = 0 1 2", "0:Hematite", "1:Goethite", "2:Kaolinite"],
        "wavelength specs": ["380.000000 2500.000000 nm"],
        "batch": ["commands = 0"],
    }
    text = "".join(f"[{name}]\n" + "\n".join(lines) + "\n\n" for name, lines in sections.items())
    (race.folder / "hole.tsg").write_text(text)
    return race.folder / "hole.tsg", race.folder / "hole.bip"


def tsg(race: Race) -> Rivals:
    """Read a hole of 50,000 spectra."""
    from pytsg.parse_tsg import read_tsg_bip_pair

    files = write_tsg(race, mixtures(race.rng, race.size(50_000), 4)[1])
    return {"pytsg": lambda: read_tsg_bip_pair(*files, "nir").spectra.mean(dtype=float)}


def folder_of(
    race: Race, suffix: str, content: Callable[[Floats, Floats], bytes], read: Callable[[Path], Floats]
) -> Callable[[], float]:
    """Write a folder of 500 files, and return the job of reading them into one array."""
    folder = race.folder / "files"
    folder.mkdir(exist_ok=True)
    nm, spectra, _ = mixtures(race.rng, race.size(FILES), 1)
    paths = [folder / f"{row:05}{suffix}" for row in range(len(spectra))]
    for path, spectrum in zip(paths, spectra, strict=True):
        path.write_bytes(content(nm, spectrum))
    return lambda: np.stack([read(path) for path in paths]).mean()


def printed(header: str, row: str, *columns: Floats) -> bytes:
    """A header, then a formatted line for each band."""
    return (header + (row * len(columns[0])) % tuple(np.column_stack(columns).ravel())).encode()


def last_column(header: str, divisor: float) -> Callable[[Path], Floats]:
    """Read the numbers below a header of known length."""
    lines = header.count("\n")
    return lambda path: pd.read_csv(path, skiprows=lines, header=None, sep=r"\s+").to_numpy()[:, -1] / divisor


def asd(race: Race) -> Rivals:
    """Read ASD files. NumPy only divides the two arrays, at offsets that it is told, and keeps neither."""
    # Importing it starts a log file in the current folder.
    with chdir(race.folder):
        from pyASDReader import ASDFile

    def content(nm: Floats, spectrum: Floats) -> bytes:
        header = bytearray(struct.pack("<3s183xBiffB4xH278x", b"as7", 1, 10**9, nm[0], 1, 2, len(nm)))
        struct.pack_into("<6h", header, 160, 0, 0, 12, 1, 0, 120)  # When it was saved.
        struct.pack_into("<I", header, 390, 17)  # The integration time.
        struct.pack_into("<4H2f", header, 436, 2048, 2048, 0, 0, 1000, 1800)  # Gains, offsets and splices.
        reference = struct.pack("<hddH", -1, 43_831, 43_831, 0) + np.full_like(nm, 1e4).tobytes()
        # The blocks for a classifier, dependent variables and calibrations are empty.
        return bytes(header) + (spectrum * 1e4).tobytes() + reference + bytes(53)

    def read(path: Path) -> Floats:
        data = path.read_bytes()
        bands = struct.unpack_from("<H", data, 204)[0]
        target = np.frombuffer(data, count=bands, offset=484)
        return target / np.frombuffer(data, count=bands, offset=504 + 8 * bands)

    def with_pyasdreader() -> float:
        return float(np.stack([ASDFile(str(path)).reflectance for path in (race.folder / "files").iterdir()]).mean())

    return {"numpy": folder_of(race, ".asd", content, read), "pyASDReader": with_pyasdreader}


def sed(race: Race) -> Rivals:
    """Read Spectral Evolution files."""
    header = "Version: 2.0\nData:\nWvl\tNorm. DN (Ref.)\tNorm. DN (Target)\tReflect. %\n"

    def content(nm: Floats, spectrum: Floats) -> bytes:
        return printed(header, "%.1f\t%.6E\t%.6E\t%.4f\n", nm, nm, nm * spectrum, 100 * spectrum)

    return {"pandas": folder_of(race, ".sed", content, last_column(header, 100))}


def sig(race: Race) -> Rivals:
    """Read Spectra Vista files."""
    header = "/*** Spectra Vista SIG Data ***/\ndata=\n"

    def content(nm: Floats, spectrum: Floats) -> bytes:
        return printed(header, "%.1f  %.2f  %.2f  %.2f\n", nm, nm, nm * spectrum, 100 * spectrum)

    return {"pandas": folder_of(race, ".sig", content, last_column(header, 100))}


def viewspec(race: Race) -> Rivals:
    """Read ViewSpec exports."""
    header = "Text conversion of header file a\nData is compared to a white reference:\nWavelength\ta.asd\n"

    def content(nm: Floats, spectrum: Floats) -> bytes:
        return printed(header, "%d\t %.14E \n", nm, spectrum)

    return {"pandas": folder_of(race, ".txt", content, last_column(header, 1))}


def usgs(race: Race) -> Rivals:
    """Read splib06 files."""
    header = "USGS Digital Spectral Library splib06a\n----------\nMixture AREF\nsimulated\n"

    def content(nm: Floats, spectrum: Floats) -> bytes:
        return printed(header, "%15.6f%15.6f\n", nm / 1000, spectrum)

    return {"pandas": folder_of(race, ".asc", content, last_column(header, 1))}


def ecostress(race: Race) -> Rivals:
    """Read ECOSTRESS files."""
    header = "Name: Mixture\nX Units: Wavelength (micrometers)\nY Units: Reflectance (percent)\n\n"

    def content(nm: Floats, spectrum: Floats) -> bytes:
        return printed(header, "%.4f\t%.4f\n", nm[::-1] / 1000, 100 * spectrum[::-1])

    return {"pandas": folder_of(race, ".txt", content, last_column(header, 100))}


def jcamp(race: Race) -> Rivals:
    """Read JCAMP-DX files of pairs."""
    header = "##TITLE=Mixture\n##XUNITS=NANOMETERS\n##YUNITS=REFLECTANCE\n##XYPOINTS=(XY..XY)\n"

    def content(nm: Floats, spectrum: Floats) -> bytes:
        return printed(header, "%.2f, %.6f\n", nm, spectrum) + b"##END=\n"

    def read(path: Path) -> Floats:
        return np.asarray(pd.read_csv(path, comment="#", header=None).to_numpy()[:, 1])

    return {"pandas": folder_of(race, ".jdx", content, read)}


def resampling_input(race: Race) -> tuple[Floats, Floats, Floats]:
    """50,000 spectra at 4 nm, and 205 centres to take them to."""
    nm, spectra, _ = mixtures(race.rng, race.size(50_000), 4)
    centres = np.arange(421.0, 2470.0, 10.0)
    race.share(nm=nm, spectra=spectra, centres=centres)
    return nm, spectra, centres


def interpolate(race: Race) -> Rivals:
    """Interpolate linearly."""
    from scipy.interpolate import interp1d

    nm, spectra, centres = resampling_input(race)
    return {"scipy": lambda: interp1d(nm, spectra, copy=False, assume_sorted=True)(centres).mean()}


def convolve(race: Race) -> Rivals:
    """Resample to Gaussian bands 10 nm wide. The rival's weights go through one matrix product."""
    from spectral import BandResampler

    nm, spectra, centres = resampling_input(race)
    return {"spectral": lambda: (spectra @ BandResampler(nm, centres, None, [10] * len(centres)).matrix.T).mean()}


JOBS: list[Job] = [
    spectra_csv,
    spectra_write,
    envi_library,
    tsg,
    asd,
    sed,
    sig,
    viewspec,
    usgs,
    ecostress,
    jcamp,
    interpolate,
    convolve,
]
