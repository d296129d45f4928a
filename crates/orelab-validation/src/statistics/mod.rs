//! Descriptive statistics, correlation matrices and hypothesis tests.
//!
//! A value that is not finite stands for a missing one, and is passed over.

mod correlation;
mod hypothesis;
mod summary;

pub use correlation::{pearson, spearman};
pub use hypothesis::{TestResult, anderson_darling, two_sample_z};
pub use summary::Summary;

/// NaN if there are no values. Summing differences from the first keeps a constant's mean exact.
pub(crate) fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values = values.into_iter();
    let Some(first) = values.next() else { return f64::NAN };
    let (sum, count) = values.fold((0.0, 1.0), |(sum, count), x| (sum + (x - first), count + 1.0));
    first + sum / count
}
