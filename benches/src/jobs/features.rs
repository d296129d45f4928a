//! Hulls, absorption features and preprocessing.

use anyhow::{Context, Result};
use orelab::features::{Absorption, Preprocessing, SavitzkyGolay, Splice, SpliceCorrection};
use orelab::features::{Step, WhiteReference, Window, remove_hull};
use orelab::ndarray::{Array2, s};

use super::{Job, Run};
use crate::inputs::Inputs;
use crate::referee::{show, show_array};

pub const JOBS: &[Job] = &[
    Job { name: "hull", prepare: hull },
    Job { name: "features", prepare: features },
    Job { name: "spectra_copy", prepare: |inputs| step(inputs, Step::Mask(Vec::new())) },
    Job { name: "replicates", prepare: |inputs| step(inputs, Step::AverageReplicates(4)) },
    Job { name: "white_reference", prepare: white_reference },
    Job {
        name: "splice",
        prepare: |inputs| step(inputs, Splice::new(&[1000.0, 1800.0], SpliceCorrection::Ratio)),
    },
    Job { name: "join_sensors", prepare: join_sensors },
    Job {
        name: "band_mask",
        prepare: |inputs| step(inputs, Step::Drop(Window::WATER_VAPOUR.to_vec())),
    },
    Job {
        name: "savitzky_golay",
        prepare: |inputs| step(inputs, SavitzkyGolay::new(11, 2).derivative(1)),
    },
    Job { name: "absorbance", prepare: |inputs| step(inputs, Step::Absorbance) },
    Job { name: "snv", prepare: |inputs| step(inputs, Step::Snv) },
    Job { name: "msc", prepare: |inputs| step(inputs, Step::Msc) },
];

fn core_spectra(inputs: &Inputs) -> Result<(Vec<f64>, Array2<f64>)> {
    Ok((inputs.vector("nm")?.to_vec(), inputs.matrix("spectra")?))
}

/// The mean absolute value in a sample of the rows.
fn mean_size(result: &Array2<f64>) -> f64 {
    show_array(result);
    let sample = result.slice(s![..;97, ..]);
    let known = sample.iter().filter(|value| !value.is_nan());
    let (sum, count) =
        known.fold((0.0, 0.0), |(sum, count), value| (sum + value.abs(), count + 1.0));
    sum / count
}

fn hull(inputs: &Inputs) -> Result<Run> {
    let (nm, spectra) = core_spectra(inputs)?;
    Ok(Box::new(move || Ok(mean_size(&remove_hull(&nm, &spectra)?))))
}

fn features(inputs: &Inputs) -> Result<Run> {
    let (nm, spectra) = core_spectra(inputs)?;
    Ok(Box::new(move || {
        let found = Absorption::new(Window::IRON_OXIDE).measure(&nm, &spectra)?;
        show(found.iter().map(|feature| format!("{feature:?}")));
        let mut minima: Vec<f64> =
            found.iter().map(|feature| feature.wavelength).filter(|nm| !nm.is_nan()).collect();
        let middle = minima.len().checked_sub(1).context("no spectrum has a feature")? / 2;
        Ok(*minima.select_nth_unstable_by(middle, f64::total_cmp).1)
    }))
}

fn step(inputs: &Inputs, step: impl Into<Step>) -> Result<Run> {
    let (nm, spectra) = core_spectra(inputs)?;
    let chain = Preprocessing::new(&nm).then(step);
    Ok(Box::new(move || Ok(mean_size(&chain.apply(&spectra)?))))
}

fn white_reference(inputs: &Inputs) -> Result<Run> {
    let (white, dark) = (inputs.vector("white")?.to_vec(), inputs.vector("dark")?.to_vec());
    step(inputs, WhiteReference::new(&white).dark(&dark))
}

fn join_sensors(inputs: &Inputs) -> Result<Run> {
    let vnir_bands = inputs.vector("vnir_bands")?.sum() as usize;
    step(inputs, Step::JoinSensors { vnir_bands, at_nm: 1000.0 })
}
