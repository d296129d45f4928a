//! Reading, writing and resampling spectra. The quality is the mean value.

use anyhow::Result;
use orelab::ndarray::Array2;
use orelab::spectra::{Resampler, Sensor, Spectra, read, write_table};
use rayon::prelude::*;

use super::{Job, Run};
use crate::inputs::Inputs;
use crate::referee::aside;

pub const JOBS: &[Job] = &[
    Job { name: "spectra_csv", prepare: |inputs| reading(inputs, "spectra.csv") },
    Job { name: "spectra_write", prepare: writing },
    Job { name: "envi_library", prepare: |inputs| reading(inputs, "library.hdr") },
    Job { name: "tsg", prepare: |inputs| reading(inputs, "hole.tsg") },
    Job { name: "asd", prepare: folder },
    Job { name: "sed", prepare: folder },
    Job { name: "sig", prepare: folder },
    Job { name: "viewspec", prepare: folder },
    Job { name: "usgs", prepare: folder },
    Job { name: "ecostress", prepare: folder },
    Job { name: "jcamp", prepare: folder },
    Job { name: "interpolate", prepare: |inputs| resampling(inputs, None) },
    Job { name: "convolve", prepare: |inputs| resampling(inputs, Some(10.0)) },
];

fn mean(values: &Array2<f64>) -> f64 {
    values.outer_iter().into_par_iter().map(|row| row.sum()).sum::<f64>() / values.len() as f64
}

fn reading(inputs: &Inputs, name: &str) -> Result<Run> {
    let path = inputs.path(name);
    Ok(Box::new(move || Ok(mean(read(&path)?.into_single()?.values()))))
}

fn folder(inputs: &Inputs) -> Result<Run> {
    reading(inputs, "files")
}

fn writing(inputs: &Inputs) -> Result<Run> {
    let sets = [Spectra::new(inputs.vector("nm")?.to_vec(), inputs.matrix("spectra")?)?];
    let path = inputs.path("orelab.csv");
    Ok(Box::new(move || {
        write_table(&path, &sets)?;
        aside(|| Ok(mean(read(&path)?.into_single()?.values())))
    }))
}

fn resampling(inputs: &Inputs, fwhm: Option<f64>) -> Result<Run> {
    let (nm, centres) = (inputs.vector("nm")?.to_vec(), inputs.vector("centres")?.to_vec());
    let sensor = match fwhm {
        Some(fwhm) => Sensor::gaussian(&centres, &vec![fwhm; centres.len()])?,
        None => Sensor::points(&centres),
    };
    let spectra = inputs.matrix("spectra")?;
    Ok(Box::new(move || Ok(mean(&Resampler::new(&nm, &sensor)?.apply(&spectra)?))))
}
