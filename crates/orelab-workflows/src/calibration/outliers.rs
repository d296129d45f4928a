//! Training samples whose assay and spectrum cannot belong together.

use ndarray::ArrayView1;
use orelab_numeric::order::{quantile, sorted};

/// Robust standard deviations from the median error.
const LIMIT: f64 = 6.0;
/// Turns the median absolute deviation of a normal variable into its standard deviation.
const NORMAL_SPREAD: f64 = 1.4826;
/// The largest share of the rows to drop. More would be a second population, not mistakes.
const MOST: f64 = 0.05;

/// Those of `rows` whose left-out prediction is grossly wrong, ascending.
///
/// For a grade, the error must be gross both as a difference and as a ratio. A rich sample alone is
/// not an outlier: it is what the calibration is for.
pub(super) fn among(
    rows: &[usize],
    observed: ArrayView1<'_, f64>,
    predicted: ArrayView1<'_, f64>,
) -> Vec<usize> {
    let mut scores =
        robust_scores(rows.iter().map(|&row| observed[row] - predicted[row]).collect());
    if rows.iter().all(|&row| observed[row] >= 0.0) {
        let positive = sorted(rows.iter().map(|&row| observed[row]).filter(|&it| it > 0.0));
        let offset = 0.1 * quantile(&positive, 0.5);
        // A prediction near or under zero would make any assay look many times too large.
        let least = quantile(&positive, 0.1);
        let log_ratio =
            |&row: &usize| ((observed[row] + offset) / (predicted[row].max(least) + offset)).ln();
        let as_ratios = robust_scores(rows.iter().map(log_ratio).collect());
        scores.iter_mut().zip(as_ratios).for_each(|(score, other)| *score = score.min(other));
    }
    let mut gross: Vec<usize> = (0..rows.len()).filter(|&at| scores[at] > LIMIT).collect();
    gross.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
    gross.truncate((MOST * rows.len() as f64).ceil() as usize);
    gross.sort_unstable();
    gross.into_iter().map(|at| rows[at]).collect()
}

/// Each error's distance from the median; 0 if most errors are equal, and there is no scale.
fn robust_scores(errors: Vec<f64>) -> Vec<f64> {
    let median = quantile(&sorted(errors.iter().copied()), 0.5);
    let distances = errors.into_iter().map(|error| (error - median).abs());
    let spread = NORMAL_SPREAD * quantile(&sorted(distances.clone()), 0.5);
    distances.map(|distance| if spread > 0.0 { distance / spread } else { 0.0 }).collect()
}
