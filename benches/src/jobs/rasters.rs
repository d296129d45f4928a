use std::path::PathBuf;

use anyhow::Result;
use orelab::Monitor;
use orelab::raster::{self, Output, Quality};

use super::{Job, Run};
use crate::inputs::Inputs;

pub const JOBS: &[Job] = &[
    Job { name: "envi_bsq", prepare: |inputs| mean_of(inputs.path("cube.img")) },
    Job { name: "envi_bil", prepare: |inputs| mean_of(inputs.path("cube.img")) },
    Job { name: "envi_bip", prepare: |inputs| mean_of(inputs.path("cube.img")) },
    Job { name: "geotiff", prepare: |inputs| mean_of(inputs.path("image.tif")) },
    Job { name: "geotiff_lzw", prepare: |inputs| mean_of(inputs.path("image.tif")) },
    Job { name: "landsat_map", prepare: landsat_map },
];

fn mean_of(path: PathBuf) -> Result<Run> {
    Ok(Box::new(move || {
        let image = raster::open(&path)?;
        let sums = image.scan_tiles(Monitor::default(), |tile| anyhow::Ok(tile.values.sum()))?;
        Ok(sums.iter().sum::<f64>() / (image.window().pixel_count() * image.bands().len()) as f64)
    }))
}

fn landsat_map(inputs: &Inputs) -> Result<Run> {
    let (metadata, output) =
        (inputs.path("scene_MTL.txt"), Output::new(inputs.path("map.tif"), ["mean"]));
    Ok(Box::new(move || {
        let scene = raster::open(&metadata)?;
        let sums = scene.map_tiles(&output, Monitor::default(), |tile, mapped| {
            let spectra = tile.values.as_slice().unwrap_or_default().as_chunks::<7>().0;
            let mut sum = 0.0;
            for ((mean, spectrum), quality) in
                mapped.into_iter().zip(spectra).zip(tile.quality.iter().flatten())
            {
                if *quality == Quality::Clear {
                    *mean = spectrum.iter().sum::<f64>() / 7.0;
                    sum += *mean;
                }
            }
            anyhow::Ok(sum)
        })?;
        Ok(sums.iter().sum::<f64>() / scene.window().pixel_count() as f64)
    }))
}
