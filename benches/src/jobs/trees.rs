use anyhow::Result;
use orelab::encoding::{from_bytes, to_bytes};
use orelab::learn::{GradientBoosting, RandomForest};
use orelab::ndarray::{Array2, Axis, s};
use orelab::prelude::*;

use super::{Job, Run, fit_and_score, mean_estimate};
use crate::inputs::Inputs;

pub const JOBS: &[Job] = &[
    Job { name: "forest", prepare: |inputs| fit_and_score(inputs, forest()) },
    Job { name: "forest_multi", prepare: |inputs| fit_and_score(inputs, forest()) },
    Job { name: "forest_wide", prepare: |inputs| fit_and_score(inputs, full_forest()) },
    Job { name: "boosting", prepare: |inputs| fit_and_score(inputs, boosting()) },
    Job { name: "forest_predict", prepare: |inputs| predict(inputs, forest()) },
    Job { name: "forest_predict_one", prepare: |inputs| predict_singly(inputs, forest()) },
    Job { name: "boosting_predict", prepare: |inputs| predict(inputs, boosting()) },
    Job { name: "boosting_predict_one", prepare: |inputs| predict_singly(inputs, boosting()) },
    Job { name: "forest_save_load", prepare: save_and_load },
];
const SINGLE_ROWS: usize = 100;

type Model = Box<dyn FittedRegressor>;

fn full_forest() -> RandomForest {
    RandomForest::new().trees(100)
}

fn forest() -> RandomForest {
    full_forest().max_depth(16)
}

fn boosting() -> GradientBoosting {
    GradientBoosting::new().trees(200).max_depth(6).learning_rate(0.1)
}

/// A model, and the nodes to predict.
fn fitted(inputs: &Inputs, regressor: impl Regressor + 'static) -> Result<(Model, Array2<f64>)> {
    let model = regressor.boxed().fit(&inputs.matrix("xyz")?, &inputs.vector("grade")?)?;
    Ok((model, inputs.matrix("nodes")?))
}

fn predict(inputs: &Inputs, regressor: impl Regressor + 'static) -> Result<Run> {
    let (model, nodes) = fitted(inputs, regressor)?;
    Ok(Box::new(move || mean_estimate(&*model, &nodes)))
}

fn predict_singly(inputs: &Inputs, regressor: impl Regressor + 'static) -> Result<Run> {
    let (model, nodes) = fitted(inputs, regressor)?;
    let nodes = nodes.slice(s![..;nodes.nrows() / SINGLE_ROWS + 1, ..]).to_owned();
    Ok(Box::new(move || {
        let estimates = nodes.axis_chunks_iter(Axis(0), 1).map(|row| mean_estimate(&*model, &row));
        Ok(estimates.sum::<Result<f64>>()? / nodes.nrows() as f64)
    }))
}

fn save_and_load(inputs: &Inputs) -> Result<Run> {
    let ((model, nodes), path) = (fitted(inputs, forest())?, inputs.path("model"));
    Ok(Box::new(move || {
        std::fs::write(&path, to_bytes(&model)?)?;
        let loaded: Model = from_bytes(&std::fs::read(&path)?)?;
        loaded.validate()?;
        mean_estimate(&*loaded, &nodes.slice(s![..1, ..]))
    }))
}
