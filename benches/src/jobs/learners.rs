use anyhow::Result;
use orelab::Training;
use orelab::learn::{Elm, Knn, Pls, Svr};
use orelab::prelude::*;
use orelab::validation::Splitter;

use super::{Job, Run, fit_and_score, mean_estimate};
use crate::inputs::Inputs;
use crate::referee::show_array;

pub const JOBS: &[Job] = &[
    Job { name: "svr", prepare: |inputs| fit_and_score(inputs, Svr::new().c(500.0).epsilon(0.5)) },
    Job { name: "knn", prepare: knn },
    Job { name: "knn_spectra", prepare: |inputs| fit_and_score(inputs, Knn::new().neighbours(10)) },
    Job {
        name: "elm",
        prepare: |inputs| fit_and_score(inputs, Elm::new().hidden(300).ridge(0.01)),
    },
    Job { name: "pls", prepare: pls },
];

fn knn(inputs: &Inputs) -> Result<Run> {
    let (xyz, grade) = (inputs.matrix("xyz")?, inputs.vector("grade")?);
    let nodes = inputs.matrix("nodes")?;
    Ok(Box::new(move || mean_estimate(&Knn::new().neighbours(10).fit(&xyz, &grade)?, &nodes)))
}

fn pls(inputs: &Inputs) -> Result<Run> {
    let (x, y) = (inputs.matrix("x")?, inputs.vector("y")?);
    let splitter = Splitter::given(Vec::from_iter((0..y.len()).map(|row| row % 10)));
    Ok(Box::new(move || {
        let training = Training::new(&x, &y)?;
        let folds = splitter.split(&training)?;
        let errors = Pls::new().max_components(20).cross_validate(&training, &folds)?.rmse;
        show_array(&errors);
        Ok(errors[[19, 0]])
    }))
}
