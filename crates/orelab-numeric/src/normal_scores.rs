use orelab_core::{Error, Result};
use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, Normal};

use crate::order::sorted;

/// The normal-score transform of one variable, and its inverse.
///
/// A value of rank r among n gets the standard normal quantile of (r - ½) / n (Deutsch and Journel
/// 1998, *GSLIB*). Equal values share their mean rank, so ties are never split at random. Between
/// the fitted values both directions interpolate linearly, and beyond them they hold the end value.
/// NaN stands for a missing value, and stays NaN.
///
/// ```
/// let scores = orelab_numeric::NormalScores::fit([0.1, 0.3, 9.0])?;
/// assert_eq!(scores.score(0.3), 0.0);
/// assert!((scores.score(9.0) - 0.9674).abs() < 1e-4);
/// assert_eq!(scores.value(scores.score(9.0)), 9.0);
/// # Ok::<(), orelab_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NormalScores {
    /// Each distinct value, ascending, and its score.
    knots: Vec<[f64; 2]>,
}

const VALUE: usize = 0;
const SCORE: usize = 1;

impl NormalScores {
    /// Ranks the finite values.
    ///
    /// # Errors
    /// [`Error::Empty`] if there are none.
    pub fn fit(values: impl IntoIterator<Item = f64>) -> Result<Self> {
        let values = sorted(values.into_iter().filter(|value| value.is_finite()));
        if values.is_empty() {
            return Err(Error::Empty { what: "values" });
        }
        let (normal, mut below) = (Normal::standard(), 0);
        let knot = |ties: &[f64]| {
            let probability = (below as f64 + ties.len() as f64 / 2.0) / values.len() as f64;
            below += ties.len();
            [ties[0], normal.inverse_cdf(probability)]
        };
        Ok(Self { knots: values.chunk_by(|a, b| a == b).map(knot).collect() })
    }

    /// The score of a value.
    pub fn score(&self, value: f64) -> f64 {
        self.interpolate(value, VALUE, SCORE)
    }

    /// The value that has this score.
    pub fn value(&self, score: f64) -> f64 {
        self.interpolate(score, SCORE, VALUE)
    }

    fn interpolate(&self, at: f64, from: usize, to: usize) -> f64 {
        let above = self.knots.partition_point(|knot| knot[from] <= at);
        match (self.knots[..above].last(), self.knots.get(above)) {
            _ if at.is_nan() => f64::NAN,
            (Some(low), Some(high)) => {
                low[to] + (at - low[from]) / (high[from] - low[from]) * (high[to] - low[to])
            }
            (Some(end), None) | (None, Some(end)) => end[to],
            (None, None) => f64::NAN,
        }
    }
}
