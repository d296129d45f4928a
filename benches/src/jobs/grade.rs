use anyhow::{Context, Result};
use orelab::Monitor;
use orelab::ndarray::Axis;
use orelab::workflows::grade::paper::search_space;
use orelab::workflows::grade::{Compare, Contender, Covariates, Study};
use orelab::workflows::samples::{Categories, Samples};

use super::{Job, Run};
use crate::inputs::Inputs;

pub const JOBS: &[Job] = &[Job { name: "grade", prepare: grade }];
const LEARNERS: [&str; 4] = ["forest", "boosting", "knn", "svr"];

/// All that `compare` does by default, but with the folds and the candidates that the rival drew.
fn grade(inputs: &Inputs) -> Result<Run> {
    let grades = inputs.vector("grade")?.insert_axis(Axis(1));
    let mut samples = Samples::from_arrays(inputs.matrix("xyz")?, grades, &["grade"])?;
    let holes: Vec<String> = inputs.vector("holes")?.iter().map(f64::to_string).collect();
    samples.holes = Some(Categories::new(holes.iter().map(String::as_str)));
    let folds: Vec<usize> = inputs.vector("folds")?.iter().map(|&fold| fold as usize).collect();
    let mut compare =
        Compare::new().models(["kriging", "auto"]).given_folds(folds).random_folds(true);
    for name in LEARNERS {
        let space = search_space(name, 0).context(name)?;
        let drawn = inputs.vector(name)?.into_iter().map(|at| space[at as usize].clone());
        compare = compare.contender(Contender::tuned(name, drawn));
    }
    let (study, folder) = (Study::new(compare), inputs.path("study"));
    Ok(Box::new(move || {
        let findings = study.run(&samples, &Covariates::new(), Monitor::default())?;
        findings.write(&folder)?;
        let entries = findings.compared.runs[0].comparison.entries.iter();
        let learners = entries.filter(|entry| LEARNERS.contains(&&*entry.name));
        Ok(learners.map(|entry| entry.scores.rmse).sum::<f64>() / LEARNERS.len() as f64)
    }))
}
