use anyhow::Result;
use orelab::Training;
use orelab::learn::{Knn, Pls, Svr};
use orelab::prelude::*;
use orelab::validation::Splitter;

use super::{Job, Run, fit_and_score};
use crate::inputs::Inputs;

pub const JOBS: &[Job] = &[
    Job { name: "svr", prepare: |inputs| fit_and_score(inputs, Svr::new().c(500.0).epsilon(0.5)) },
    Job { name: "knn", prepare: knn },
    Job { name: "pls", prepare: pls },
];

fn knn(inputs: &Inputs) -> Result<Run> {
    let (xyz, grade) = (inputs.matrix("xyz")?, inputs.vector("grade")?);
    let nodes = inputs.matrix("nodes")?;
    Ok(Box::new(move || {
        let estimates = Knn::new().neighbours(10).fit(&xyz, &grade)?.predict(&nodes)?.values;
        Ok(estimates.sum() / estimates.len() as f64)
    }))
}

fn pls(inputs: &Inputs) -> Result<Run> {
    let (x, y) = (inputs.matrix("x")?, inputs.vector("y")?);
    let splitter = Splitter::given(Vec::from_iter((0..y.len()).map(|row| row % 10)));
    Ok(Box::new(move || {
        let training = Training::new(&x, &y)?;
        let folds = splitter.split(&training)?;
        Ok(Pls::new().max_components(20).cross_validate(&training, &folds)?.rmse[[19, 0]])
    }))
}
