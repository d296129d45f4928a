use std::f64::consts::{SQRT_2, TAU};

// The erfc of statrs is good to only ten digits, which a sum over all the values would lose.
use libm::erfc;
use orelab_core::{Error, Result};
use orelab_numeric::order::sorted;
use serde::{Deserialize, Serialize};

use super::Summary;

/// The outcome of a hypothesis test.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TestResult {
    /// The test's statistic.
    pub statistic: f64,
    /// The chance of one at least as extreme, if the null hypothesis holds.
    pub p_value: f64,
}

/// The Anderson-Darling test that `values` come from a normal distribution of unknown mean and
/// variance. The statistic is A²; the p-value is D'Agostino and Stephens's (1986) approximation.
///
/// # Errors
/// If there are fewer than 8 finite values, or they are all equal.
///
/// ```
/// let skewed: Vec<f64> = (0..30).map(|i| 1.3_f64.powi(i)).collect();
/// assert!(orelab_validation::statistics::anderson_darling(&skewed)?.p_value < 0.001);
/// # Ok::<(), orelab_core::Error>(())
/// ```
pub fn anderson_darling<'a>(values: impl IntoIterator<Item = &'a f64>) -> Result<TestResult> {
    let ascending = sorted(values.into_iter().copied().filter(|value| value.is_finite()));
    Error::require_enough("the Anderson-Darling test", 8, ascending.len())?;
    let Summary { mean, standard_deviation: spread, .. } = Summary::of(&ascending);
    Error::require(spread > 0.0, "the standard deviation", spread, "above 0")?;

    let n = ascending.len() as f64;
    let terms = ascending.iter().enumerate().map(|(i, value)| {
        let (z, below) = ((value - mean) / spread, (2 * i + 1) as f64);
        below * log_normal_cdf(z) + (2.0 * n - below) * log_normal_cdf(-z)
    });
    let statistic = -n - terms.sum::<f64>() / n;
    // The last parabola turns upward past 153, where the p-value is already below 1e-189.
    let a = (statistic * (1.0 + 0.75 / n + 2.25 / (n * n))).min(153.0);
    let p_value = match a {
        ..0.2 => 1.0 - (-13.436 + 101.14 * a - 223.73 * a * a).exp(),
        ..0.34 => 1.0 - (-8.318 + 42.796 * a - 59.938 * a * a).exp(),
        ..0.6 => (0.9177 - 4.279 * a - 1.38 * a * a).exp(),
        _ => (1.2937 - 5.709 * a + 0.0186 * a * a).exp(),
    };
    Ok(TestResult { statistic, p_value })
}

fn log_normal_cdf(z: f64) -> f64 {
    if z > -30.0 {
        return (erfc(-z / SQRT_2) / 2.0).ln();
    }
    // The probability would underflow, as it does for one wild grade among thousands.
    let r = z.powi(-2);
    -z * z / 2.0 - (-z * TAU.sqrt()).ln() + (r * (-1.0 + r * (3.0 - 15.0 * r))).ln_1p()
}

/// The two-sided z-test that two large, independent samples have one mean. Each sample keeps its
/// own variance. The statistic is positive if the first mean is the greater.
///
/// # Errors
/// If either has fewer than 2 finite values, or both are constant.
///
/// ```
/// let test = orelab_validation::statistics::two_sample_z(&[4.0, 6.0], &[2.0, 2.0])?;
/// assert!((test.statistic - 3.0).abs() < 1e-12 && (test.p_value - 0.0027).abs() < 1e-5);
/// # Ok::<(), orelab_core::Error>(())
/// ```
pub fn two_sample_z<'a>(
    first: impl IntoIterator<Item = &'a f64>,
    second: impl IntoIterator<Item = &'a f64>,
) -> Result<TestResult> {
    let (first, second) = (Summary::of(first), Summary::of(second));
    Error::require_enough("each side of the z-test", 2, first.count.min(second.count))?;
    let squared_error = |side: &Summary| side.standard_deviation.powi(2) / side.count as f64;
    let error = (squared_error(&first) + squared_error(&second)).sqrt();
    Error::require(error > 0.0, "the standard error", error, "above 0")?;
    let statistic = (first.mean - second.mean) / error;
    Ok(TestResult { statistic, p_value: erfc(statistic.abs() / SQRT_2) })
}
