//! The numerical groundwork that orelab's methods share: dense algebra, constrained least squares,
//! the one neighbour search, k-means, order statistics, z-scores and normal scores.

mod exponential;
mod k_means;
pub mod least_squares;
pub mod neighbours;
mod normal_scores;
pub mod order;
mod z_scores;

pub use exponential::{exp, exp_lanes};
pub use k_means::{Clusters, KMeans};
pub use normal_scores::NormalScores;
pub use orelab_linalg as linalg;
pub use z_scores::ZScores;

/// Turns a failure of dense algebra into an estimator's error, naming the step.
///
/// ```
/// use orelab_numeric::{failed, linalg::Cholesky};
///
/// let error = Cholesky::new(ndarray::array![[-1.0]]).map_err(failed("ridge")).unwrap_err();
/// assert_eq!(error.to_string(), "ridge failed: the matrix is not positive definite");
/// ```
#[doc(hidden)]
pub fn failed(what: &'static str) -> impl Fn(linalg::Error) -> orelab_core::Error {
    move |error| orelab_core::Error::Numerical { what, reason: error.to_string() }
}
