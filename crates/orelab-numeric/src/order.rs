//! Sorting, quantiles and ranks. NaN stands for a missing value, and is passed over.

use rayon::prelude::*;

/// The values that are not NaN, in ascending order.
pub fn sorted(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<f64> = values.into_iter().filter(|value| !value.is_nan()).collect();
    values.par_sort_unstable_by(f64::total_cmp);
    values
}

/// The quantile of ascending values, by linear interpolation, as NumPy and R default to.
///
/// It is NaN if there are no values, or `probability` is outside 0 to 1.
///
/// ```
/// use orelab_numeric::order::{quantile, sorted};
///
/// assert_eq!(quantile(&sorted([4.0, 1.0, f64::NAN, 2.0]), 0.75), 3.0);
/// ```
pub fn quantile(ascending: &[f64], probability: f64) -> f64 {
    if ascending.is_empty() || !(0.0..=1.0).contains(&probability) {
        return f64::NAN;
    }
    let position = probability * (ascending.len() - 1) as f64;
    let (below, above) = (ascending[position as usize], ascending[position.ceil() as usize]);
    if below == above { below } else { below + position.fract() * (above - below) }
}

/// Each value's rank, from 1. Equal values share their mean rank, and NaN stays NaN.
///
/// ```
/// assert_eq!(orelab_numeric::order::ranks([5.0, 1.0, 5.0]), [2.5, 1.0, 2.5]);
/// ```
pub fn ranks(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut ranks: Vec<f64> = values.into_iter().collect();
    let mut order: Vec<(f64, usize)> =
        ranks.iter().copied().zip(0..).filter(|(value, _)| !value.is_nan()).collect();
    order.par_sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let mut below = 0;
    for ties in order.chunk_by(|a, b| a.0 == b.0) {
        let rank = below as f64 + (ties.len() + 1) as f64 / 2.0;
        ties.iter().for_each(|&(_, index)| ranks[index] = rank);
        below += ties.len();
    }
    ranks
}
