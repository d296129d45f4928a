//! Scores for regression, classification and clustering, defined as scikit-learn defines them.

mod classification;
mod clustering;
mod regression;
mod silhouette;

pub use classification::ConfusionMatrix;
pub use clustering::{adjusted_rand, calinski_harabasz, davies_bouldin};
pub use regression::{Scores, interval_coverage};
pub use silhouette::{MAX_SILHOUETTE_SAMPLES, silhouette};
