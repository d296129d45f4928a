//! Whether a held-out score could be luck.
//!
//! Both tests count samples, not spectra: replicates of one sample are right or wrong together.

use std::collections::BTreeSet;

/// The standard errors by which a score must beat chance: one-sided, 1 in 200. Folds share their
/// training samples, so held-out scores scatter more widely than the tests assume, and 1 or 2 in
/// 100 get through.
const MARGIN: f64 = 2.576;

/// The number of different values.
pub(super) fn distinct(numbers: impl IntoIterator<Item = usize>) -> usize {
    BTreeSet::from_iter(numbers).len()
}

/// Fisher's test of the correlation that `r2` implies.
pub(super) fn regression_beats_chance(r2: f64, samples: usize) -> bool {
    r2.sqrt().atanh() * (samples as f64 - 3.0).sqrt() > MARGIN
}

/// Compares the mean recall of two classes, of so many samples each, with a half.
pub(super) fn classifier_beats_chance(balanced_accuracy: f64, samples: [usize; 2]) -> bool {
    let variance: f64 = samples.iter().map(|&count| 1.0 / (16.0 * count as f64)).sum();
    balanced_accuracy - 0.5 > MARGIN * variance.sqrt()
}
