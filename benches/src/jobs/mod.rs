//! Our side of each race. Each module has a twin in `rivals/`.

mod drillholes;
mod features;
mod grade;
mod kriging;
mod learners;
mod rasters;
mod spectra;
mod table_files;
mod trees;
mod variograms;

use anyhow::Result;
use orelab::ndarray::{Ix2, IxDyn};
use orelab::prelude::*;

use crate::inputs::Inputs;

/// The timed work. It returns the same quality figure as the rivals do.
pub type Run = Box<dyn FnMut() -> Result<f64>>;

#[derive(Clone, Copy)]
pub struct Job {
    pub name: &'static str,
    /// Loads the input, which is not timed.
    pub prepare: fn(&Inputs) -> Result<Run>,
}

pub fn all() -> Vec<Job> {
    [
        features::JOBS,
        variograms::JOBS,
        kriging::JOBS,
        trees::JOBS,
        learners::JOBS,
        grade::JOBS,
        table_files::JOBS,
        drillholes::JOBS,
        spectra::JOBS,
        rasters::JOBS,
    ]
    .concat()
}

/// Fits on `x` and `y`, then predicts `x_test`; the quality is the RMSE against `y_test`.
fn fit_and_score(inputs: &Inputs, regressor: impl Regressor + 'static) -> Result<Run> {
    let (x, y) = (inputs.matrix("x")?, inputs.array::<IxDyn>("y")?);
    let (x_test, y_test) = (inputs.array::<Ix2>("x_test")?, inputs.array::<IxDyn>("y_test")?);
    let regressor = regressor.boxed();
    Ok(Box::new(move || {
        let predicted = regressor.fit(&x, &y)?.predict(&x_test)?.values;
        let squares: f64 = predicted.iter().zip(&y_test).map(|(a, b)| (a - b).powi(2)).sum();
        Ok((squares / y_test.len() as f64).sqrt())
    }))
}
