use orelab_numeric::order::{quantile, sorted};
use serde::{Deserialize, Serialize};

use super::mean;

/// Descriptive statistics of one variable. One that needs more values than there are is NaN.
///
/// ```
/// let summary = orelab_validation::statistics::Summary::of(&[1.0, 2.0, f64::NAN, 3.0]);
/// assert_eq!((summary.count, summary.missing), (3, 1));
/// assert_eq!((summary.median, summary.standard_deviation, summary.skewness), (2.0, 1.0, 0.0));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Summary {
    /// Finite values.
    pub count: usize,
    /// The others.
    pub missing: usize,
    /// The arithmetic mean.
    pub mean: f64,
    /// The sample standard deviation, dividing by n - 1.
    pub standard_deviation: f64,
    /// The least value.
    pub minimum: f64,
    /// The 25th percentile, interpolated linearly.
    pub lower_quartile: f64,
    /// The 50th percentile.
    pub median: f64,
    /// The 75th percentile.
    pub upper_quartile: f64,
    /// The greatest value.
    pub maximum: f64,
    /// The third standardised moment, with no small-sample correction, as SciPy defaults to.
    pub skewness: f64,
    /// The fourth, less 3, so that a normal distribution has 0.
    pub excess_kurtosis: f64,
}

impl Summary {
    /// Describes `values`.
    pub fn of<'a>(values: impl IntoIterator<Item = &'a f64>) -> Self {
        let mut total = 0;
        let all = values.into_iter().copied().inspect(|_| total += 1);
        let ascending = sorted(all.filter(|value| value.is_finite()));
        let (count, centre) = (ascending.len(), mean(ascending.iter().copied()));
        let moment = |power| mean(ascending.iter().map(|value| (value - centre).powi(power)));
        let variance = moment(2);
        Self {
            count,
            missing: total - count,
            mean: centre,
            standard_deviation: (variance * count as f64 / (count as f64 - 1.0)).sqrt(),
            minimum: quantile(&ascending, 0.0),
            lower_quartile: quantile(&ascending, 0.25),
            median: quantile(&ascending, 0.5),
            upper_quartile: quantile(&ascending, 0.75),
            maximum: quantile(&ascending, 1.0),
            skewness: moment(3) / variance.powf(1.5),
            excess_kurtosis: moment(4) / variance.powi(2) - 3.0,
        }
    }

    /// The standard deviation over the mean.
    pub fn coefficient_of_variation(&self) -> f64 {
        self.standard_deviation / self.mean
    }
}
