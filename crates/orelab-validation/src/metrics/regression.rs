use ndarray::{ArrayRef1, Zip};
use orelab_core::{Error, Result};
use orelab_numeric::order::{quantile, sorted};
use serde::{Deserialize, Serialize};

use crate::statistics::mean;

/// How well predictions match observations. Errors are in the target's unit.
///
/// A prediction of NaN is counted as unestimated and left out. A score that is undefined, such as
/// R² for a constant target, is NaN.
///
/// ```
/// use ndarray::array;
/// use orelab_validation::metrics::Scores;
///
/// let scores = Scores::new(&array![1.0, 3.0, 8.0], &array![1.5, 2.5, f64::NAN])?;
/// assert_eq!((scores.r2, scores.rmse, scores.unestimated), (0.75, 0.5, 1));
/// # Ok::<(), orelab_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Scores {
    /// Rows scored.
    pub count: usize,
    /// Rows without a prediction.
    pub unestimated: usize,
    /// 1 - SSE / SST. It is not a squared correlation, and is negative for a model worse than the mean.
    pub r2: f64,
    /// Root mean square error.
    pub rmse: f64,
    /// Mean absolute error.
    pub mae: f64,
    /// The mean of predicted minus observed.
    pub bias: f64,
    /// The observations' standard deviation (dividing by n - 1) over the RMSE.
    pub rpd: f64,
    /// The observations' interquartile range over the RMSE.
    pub rpiq: f64,
    /// Lin's (1989) concordance correlation.
    pub concordance: f64,
}

impl Scores {
    /// Scores `predicted` against `observed`.
    ///
    /// # Errors
    /// If their lengths differ, or an observation is not finite.
    pub fn new(observed: &ArrayRef1<f64>, predicted: &ArrayRef1<f64>) -> Result<Self> {
        check_observed(observed, predicted.len())?;
        let pairs = observed.iter().copied().zip(predicted.iter().copied());
        let pairs: Vec<(f64, f64)> = pairs.filter(|(_, predicted)| !predicted.is_nan()).collect();
        let mean_of = |term: &dyn Fn(f64, f64) -> f64| mean(pairs.iter().map(|&(o, p)| term(o, p)));

        let (observed_mean, predicted_mean) = (mean_of(&|o, _| o), mean_of(&|_, p| p));
        let observed_variance = mean_of(&|o, _| (o - observed_mean).powi(2));
        let predicted_variance = mean_of(&|_, p| (p - predicted_mean).powi(2));
        let covariance = mean_of(&|o, p| (o - observed_mean) * (p - predicted_mean));
        let (bias, squared_error) = (mean_of(&|o, p| p - o), mean_of(&|o, p| (p - o).powi(2)));
        let (count, rmse) = (pairs.len() as f64, squared_error.sqrt());
        let ascending = sorted(pairs.iter().map(|pair| pair.0));
        Ok(Self {
            count: pairs.len(),
            unestimated: observed.len() - pairs.len(),
            r2: if observed_variance > 0.0 {
                1.0 - squared_error / observed_variance
            } else {
                f64::NAN
            },
            rmse,
            mae: mean_of(&|o, p| (p - o).abs()),
            bias,
            rpd: (observed_variance * count / (count - 1.0)).sqrt() / rmse,
            rpiq: (quantile(&ascending, 0.75) - quantile(&ascending, 0.25)) / rmse,
            concordance: 2.0 * covariance / (observed_variance + predicted_variance + bias * bias),
        })
    }
}

/// The share of observations inside their interval, ends included. An interval of NaN is a miss.
///
/// # Errors
/// If the lengths differ, or an observation is not finite.
///
/// ```
/// use ndarray::array;
/// use orelab_validation::metrics::interval_coverage;
///
/// assert_eq!(interval_coverage(&array![1.0, 5.0], &array![0.0, 0.0], &array![1.0, 4.0])?, 0.5);
/// # Ok::<(), orelab_core::Error>(())
/// ```
pub fn interval_coverage(
    observed: &ArrayRef1<f64>,
    lower: &ArrayRef1<f64>,
    upper: &ArrayRef1<f64>,
) -> Result<f64> {
    check_observed(observed, lower.len())?;
    Error::require_rows("upper bounds", observed.len(), upper.len())?;
    let inside = Zip::from(observed)
        .and(lower)
        .and(upper)
        .fold(0, |inside, value, low, high| inside + usize::from((low..=high).contains(&value)));
    Ok(inside as f64 / observed.len() as f64)
}

fn check_observed(observed: &ArrayRef1<f64>, predictions: usize) -> Result<()> {
    Error::require_rows("predictions", observed.len(), predictions)?;
    observed.indexed_iter().find(|(_, value)| !value.is_finite()).map_or(Ok(()), |(row, &value)| {
        Err(Error::NotFinite { what: "observations", row, column: 0, value })
    })
}
