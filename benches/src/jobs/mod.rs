//! Our side of each race. Each module has a twin in `rivals/`.

mod calibration;
mod classifiers;
mod commands;
mod drillholes;
mod features;
mod figures;
mod grade;
mod kriging;
mod learners;
mod rasters;
mod scale;
mod spectra;
mod table_files;
mod trees;
mod unmixing;
mod variograms;

use anyhow::{Result, ensure};
use orelab::ndarray::{ArrayD, ArrayRef2, Ix2, IxDyn};
use orelab::prelude::*;

use crate::inputs::Inputs;
use crate::referee::show_array;

/// The headline jobs, and how many times faster than any rival each should be. For others it is 2.
pub const GOALS: [(&str, f64); 12] = [
    ("hull", 3.0),
    ("features", 10.0),
    ("variogram", 8.0),
    ("krige", 3.0),
    ("forest", 2.0),
    ("forest_multi", 8.0),
    ("forest_wide", 5.0),
    ("boosting", 2.0),
    ("svr", 3.0),
    ("knn", 2.0),
    ("pls", 4.0),
    ("domain", 5.0),
];

/// The timed work. It returns the same quality figure as the rivals do.
pub type Run = Box<dyn FnMut() -> Result<f64>>;

#[derive(Clone, Copy)]
pub struct Job {
    pub name: &'static str,
    /// Loads the input, which is not timed.
    pub prepare: fn(&Inputs) -> Result<Run>,
}

fn all() -> Vec<Job> {
    [
        features::JOBS,
        variograms::JOBS,
        kriging::JOBS,
        trees::JOBS,
        learners::JOBS,
        classifiers::JOBS,
        unmixing::JOBS,
        figures::JOBS,
        grade::JOBS,
        calibration::JOBS,
        table_files::JOBS,
        drillholes::JOBS,
        spectra::JOBS,
        rasters::JOBS,
        commands::JOBS,
        scale::JOBS,
    ]
    .concat()
}

/// The jobs that `patterns` name, in their order. None means all that have rivals.
pub fn named(patterns: &[String]) -> Result<Vec<Job>> {
    let matching = |accept: &dyn Fn(&str) -> bool| {
        Vec::from_iter(all().into_iter().filter(|job| accept(job.name)))
    };
    if patterns.is_empty() {
        return Ok(matching(&|name| !name.starts_with("scale_")));
    }
    let mut jobs = Vec::new();
    for pattern in patterns {
        let found = match pattern.strip_suffix('*') {
            Some(start) => matching(&|name| name.starts_with(start)),
            None if pattern == "headline" => named(&GOALS.map(|goal| goal.0.to_owned()))?,
            None => matching(&|name| name == pattern),
        };
        let names = Vec::from_iter(all().iter().map(|job| job.name)).join(", ");
        ensure!(!found.is_empty(), "no job is named {pattern}; the jobs are {names}");
        jobs.extend(found);
    }
    Ok(jobs)
}

fn rmse(predicted: &ArrayRef2<f64>, observed: &ArrayD<f64>) -> f64 {
    show_array(predicted);
    let squares: f64 = predicted.iter().zip(observed).map(|(a, b)| (a - b).powi(2)).sum();
    (squares / observed.len() as f64).sqrt()
}

fn mean_estimate(model: &dyn FittedRegressor, rows: &ArrayRef2<f64>) -> Result<f64> {
    let prediction = model.predict(rows)?;
    prediction.variances.iter().chain([&prediction.values]).for_each(|array| show_array(array));
    Ok(prediction.values.sum() / rows.nrows() as f64)
}

/// Fits on `x` and `y`, then predicts `x_test`; the quality is the RMSE against `y_test`.
fn fit_and_score(inputs: &Inputs, regressor: impl Regressor + 'static) -> Result<Run> {
    let (x, y) = (inputs.matrix("x")?, inputs.array::<IxDyn>("y")?);
    let (x_test, y_test) = (inputs.array::<Ix2>("x_test")?, inputs.array::<IxDyn>("y_test")?);
    let regressor = regressor.boxed();
    Ok(Box::new(move || Ok(rmse(&regressor.fit(&x, &y)?.predict(&x_test)?.values, &y_test))))
}
