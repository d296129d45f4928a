"""Races on images: the mean reflectance of a file, and a map of a Landsat scene. All are simulated."""

import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from race import Job, Race, Rivals

SCALE_FACTOR = 10_000
GAIN, OFFSET = 2.75e-5, -0.2
# Fill, cloud and its margin, cirrus, shadow, snow and water.
NOT_CLEAR = 0b1011_1111


def terrain(race: Race, rows: int, columns: int, bands: int) -> NDArray[np.uint16]:
    """Bands by rows by columns of smooth counts with noise, which compress about as real ones do."""
    relief = np.sin(np.arange(rows) / 90)[:, None] * np.cos(np.arange(columns) / 70)
    counts = race.rng.integers(0, 200, (bands, rows, columns), dtype=np.uint16)
    counts += (3000 + 2000 * relief).astype(np.uint16)
    counts += np.linspace(0, 2000, bands).astype(np.uint16)[:, None, None]
    return counts


def write_geotiff(path: Path, counts: NDArray[np.uint16], compress: str) -> None:
    """Tiled with a predictor, as USGS delivers its scenes."""
    import rasterio

    bands, rows, columns = counts.shape
    place = {"crs": "EPSG:32650", "transform": rasterio.Affine(30, 0, 5e5, 0, -30, 7e6)}
    layout = {"tiled": True, "compress": compress, "predictor": 2, "num_threads": "all_cpus"}
    with rasterio.open(path, "w", "GTiff", columns, rows, bands, dtype="uint16", **place, **layout) as file:
        file.write(counts)


def mean_with_rasterio(path: Path) -> float:
    """Read with GDAL on all threads."""
    import rasterio

    with rasterio.Env(GDAL_NUM_THREADS="ALL_CPUS", GDAL_ONE_BIG_READ="YES"), rasterio.open(path) as file:
        return float(file.read(out_dtype="float32").mean())


def mean_by_windows(path: Path) -> float:
    """The same, a band of rows at a time, as orelab streams its tiles."""
    import rasterio

    with rasterio.Env(GDAL_NUM_THREADS="ALL_CPUS", GDAL_ONE_BIG_READ="YES"), rasterio.open(path) as file:
        rows = max(file.block_shapes[0][0], 16)
        windows = (((top, min(top + rows, file.height)), (0, file.width)) for top in range(0, file.height, rows))
        total = sum(float(file.read(window=window, out_dtype="float32").sum()) for window in windows)
        return total / float(file.count * file.height * file.width)


def envi(race: Race, interleave: str) -> Rivals:
    """A cube of 1,000 x 600 x 224 scaled integers."""
    from spectral.io import envi as spectral_envi

    header, data = race.folder / "cube.hdr", race.folder / "cube.img"
    counts = terrain(race, race.size(1000), 600, 224).astype(np.int16).transpose(1, 2, 0)
    metadata = {"reflectance scale factor": SCALE_FACTOR, "map info": "{UTM, 1, 1, 5e5, 7e6, 2, 2, 50, North, WGS-84}"}
    spectral_envi.save_image(str(header), counts, interleave=interleave, metadata=metadata, force=True)
    return {
        "Spectral Python": lambda: float(np.asarray(spectral_envi.open(header).load()).mean()),
        "rasterio": lambda: mean_with_rasterio(data) / SCALE_FACTOR,
        "rasterio, by windows": lambda: mean_by_windows(data) / SCALE_FACTOR,
    }


def envi_bsq(race: Race) -> Rivals:
    """Band after band."""
    return envi(race, "bsq")


def envi_bil(race: Race) -> Rivals:
    """Line after line."""
    return envi(race, "bil")


def envi_bip(race: Race) -> Rivals:
    """Pixel after pixel."""
    return envi(race, "bip")


def geotiff(race: Race) -> Rivals:
    """3,000 x 3,000 x 7 counts, compressed with deflate."""
    import tifffile

    path = race.folder / "image.tif"
    write_geotiff(path, terrain(race, race.size(3000), 3000, 7), "deflate")
    return {
        "rasterio": lambda: mean_with_rasterio(path),
        "rasterio, by windows": lambda: mean_by_windows(path),
        "tifffile": lambda: float(tifffile.imread(path, maxworkers=os.cpu_count()).astype(np.float32).mean()),
    }


def geotiff_lzw(race: Race) -> Rivals:
    """The same, compressed with LZW."""
    path = race.folder / "image.tif"
    write_geotiff(path, terrain(race, race.size(3000), 3000, 7), "lzw")
    return {"rasterio": lambda: mean_with_rasterio(path), "rasterio, by windows": lambda: mean_by_windows(path)}


def write_scene(race: Race, rows: int, columns: int) -> None:
    """Seven bands, a quality band that is a fifth cloud, and the metadata that a reader needs."""
    bands = range(1, 8)
    for band, counts in zip(bands, terrain(race, rows, columns, 7) + 7000, strict=True):
        write_geotiff(race.folder / f"B{band}.TIF", counts[None], "deflate")
    cloudy = terrain(race, rows, columns, 1) > 4000
    write_geotiff(race.folder / "QA.TIF", np.where(cloudy, 22280, 21824).astype(np.uint16), "deflate")
    lines = ["GROUP = PRODUCT_CONTENTS", "FILE_NAME_QUALITY_L1_PIXEL = QA.TIF"]
    lines += [f"FILE_NAME_BAND_{band} = B{band}.TIF" for band in bands]
    lines += ["GROUP = IMAGE_ATTRIBUTES", "SPACECRAFT_ID = LANDSAT_8", "GROUP = LEVEL2_SURFACE_REFLECTANCE_PARAMETERS"]
    lines += [f"REFLECTANCE_MULT_BAND_{band} = {GAIN}\nREFLECTANCE_ADD_BAND_{band} = {OFFSET}" for band in bands]
    (race.folder / "scene_MTL.txt").write_text("\n".join(lines))


def landsat_map(race: Race) -> Rivals:
    """A scene of 3,000 x 3,000 to a GeoTIFF of each clear pixel's mean reflectance."""
    import rasterio

    write_scene(race, race.size(3000), 3000)

    def read(name: str) -> tuple[NDArray[np.uint16], dict[str, Any]]:
        with rasterio.open(race.folder / name) as file:
            return file.read(1), {key: file.profile[key] for key in ("width", "height", "crs", "transform")}

    def with_rasterio() -> float:
        with rasterio.Env(GDAL_NUM_THREADS="ALL_CPUS"):
            quality, grid = read("QA.TIF")
            masked = quality & NOT_CLEAR != 0
            mean = np.zeros(quality.shape, np.float32)
            for band in range(1, 8):
                counts, _ = read(f"B{band}.TIF")
                masked |= counts == 0
                mean += counts * np.float32(GAIN) + np.float32(OFFSET)
            mean /= 7
            mean[masked] = np.nan
            with rasterio.open(race.folder / "rival.tif", "w", count=1, dtype="float32", nodata=np.nan, **grid) as file:
                file.write(mean, 1)
        return float(mean[~masked].sum()) / mean.size

    return {"rasterio": with_rasterio}


JOBS: list[Job] = [envi_bsq, envi_bil, envi_bip, geotiff, geotiff_lzw, landsat_map]
