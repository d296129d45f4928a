use anyhow::Result;
use orelab::Monitor;
use orelab::spectra::Spectra;
use orelab::workflows::calibration::{Assayed, Learner, Study};

use super::{Job, Run};
use crate::inputs::Inputs;

pub const JOBS: &[Job] = &[
    Job { name: "calibrate", prepare: |inputs| search(inputs, &Learner::DEFAULT) },
    Job { name: "calibrate_kernel", prepare: |inputs| search(inputs, &[Learner::KernelRidge]) },
];

/// All that `calibrate` does, on the rival's folds.
fn search(inputs: &Inputs, learners: &[Learner]) -> Result<Run> {
    let spectra = Spectra::new(inputs.vector("nm")?.to_vec(), inputs.matrix("spectra")?)?;
    let assays = inputs.matrix("assays")?;
    let targets = (0..assays.ncols()).map(|target| format!("target {target}"));
    let folds = inputs.vector("folds")?.iter().map(|&fold| fold as usize).collect();
    let samples = Assayed::new(spectra, targets, assays)?.with_folds(folds)?;
    let (calibration, folder) = (Study::new().learners(learners.to_vec()), inputs.path("out"));
    Ok(Box::new(move || {
        let findings = calibration.run(&samples, Monitor::default())?;
        let regressions = findings.outcomes.iter().flat_map(|outcome| &outcome.regression);
        let total: f64 = regressions.map(|regression| regression.scores.rmse).sum();
        findings.write(&folder)?;
        Ok(total / samples.targets().len() as f64)
    }))
}
