//! Metrics, statistical tests, splitters, cross-validation and parameter search.
//!
//! Everything here works on the traits of [`orelab_core`], so an outsider's estimator is judged
//! exactly as ours are. Where samples come in groups, such as drillholes or replicates, every
//! [`Splitter`] keeps them whole unless told otherwise.
//!
//! | To | Use |
//! |---|---|
//! | Score predictions or clusters | [`metrics`] |
//! | Describe and test data | [`statistics`] |
//! | Score an estimator on held-out samples | [`Splitter`], [`cross_validate`], [`cross_validate_classifier`] |
//! | Tune one | [`Grid`], [`Search`] |
//! | Score a tuned one (nested cross-validation) | [`cross_validate`] on a [`Search`] |
//! | Rank several | [`compare`] |
//! | See what a model relies on | [`permutation_importance`] |

mod comparison;
mod cross_validation;
mod grid;
mod importance;
pub mod metrics;
mod search;
mod split;
pub mod statistics;

pub use comparison::{Comparison, Difference, Entry, compare};
pub use cross_validation::{CrossValidation, HeldOutClasses};
pub use cross_validation::{cross_validate, cross_validate_classifier, on_each_fold};
pub use grid::Grid;
pub use importance::{Importance, permutation_importance};
pub use search::{Search, SearchModel, Trial};
pub use split::{Fold, Splittable, Splitter};

/// Renumbers arbitrary labels from 0, in their sorted order, and counts the distinct ones.
fn renumber<T: Ord + Copy>(labels: &[T]) -> (Vec<usize>, usize) {
    let mut distinct = labels.to_vec();
    distinct.sort_unstable();
    distinct.dedup();
    let numbers = labels.iter().map(|label| distinct.partition_point(|other| other < label));
    (numbers.collect(), distinct.len())
}
