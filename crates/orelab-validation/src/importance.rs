use orelab_core::random::stream;
use orelab_core::{Error, FittedRegressor, Result, Training};
use rand::seq::SliceRandom;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::statistics::{Summary, mean};

/// How much a model's RMSE rises when one feature is shuffled, in the target's unit.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Importance {
    /// The mean rise over the repeats.
    pub mean: f64,
    /// Its standard deviation between repeats; NaN after only one.
    pub standard_deviation: f64,
}

/// The permutation importance (Breiman 2001) of each feature, from `repeats` shuffles.
///
/// Give it samples that the model was not fitted on. Several targets are pooled into one RMSE, and
/// unestimated rows are left out. Correlated features stand in for each other, so each looks less
/// important than they are together.
///
/// # Errors
/// If `repeats` is 0, the samples do not fit the model in width, or the call is cancelled.
pub fn permutation_importance(
    model: &dyn FittedRegressor,
    held_out: &Training<'_>,
    repeats: usize,
    seed: u64,
) -> Result<Vec<Importance>> {
    Error::require(repeats > 0, "repeats", repeats, "at least 1")?;
    let (features, observed) = (held_out.features(), held_out.targets());
    Error::require_columns("targets", model.target_count(), observed.ncols())?;
    let rmse = |features: &ndarray::ArrayRef2<f64>| -> Result<f64> {
        let errors = model.predict(features)?.values - observed;
        Ok(mean(errors.iter().filter(|error| !error.is_nan()).map(|error| error * error)).sqrt())
    };
    let (intact, task) = (rmse(&features)?, held_out.monitor().task("features", features.ncols()));

    let importance = |shuffled: &mut ndarray::Array2<f64>, column: usize| {
        let (mut random, mut values) =
            (stream(seed, column as u64), features.column(column).to_vec());
        let rise = |_| {
            values.shuffle(&mut random);
            shuffled.column_mut(column).assign(&ndarray::aview1(&values));
            Ok(rmse(shuffled)? - intact)
        };
        let rises = (0..repeats).map(rise).collect::<Result<Vec<f64>>>();
        shuffled.column_mut(column).assign(&features.column(column));
        task.advance(1)?;
        let Summary { mean, standard_deviation, .. } = Summary::of(&rises?);
        Ok(Importance { mean, standard_deviation })
    };
    (0..features.ncols()).into_par_iter().map_init(|| features.to_owned(), importance).collect()
}
