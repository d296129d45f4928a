//! The spectral embedding of a dissimilarity, after Ng, Jordan and Weiss (2002).

use ndarray::{Array2, ArrayRef2, Axis, s};
use orelab_core::Result;

use super::dissimilarity::Dissimilarity;
use super::eigen::{Leading, leading};

/// The leading eigenvectors of D^-½ S D^-½, where S = 1 - d / max d and D holds its row sums.
pub fn eigenvectors(
    dissimilarity: &impl Dissimilarity,
    wanted: usize,
    tolerance: f64,
) -> Result<Leading> {
    let (count, largest) = (dissimilarity.count(), dissimilarity.largest());
    let scale = if largest > 1e-12 { -largest.recip() } else { 0.0 };
    let similarity_times = |vectors: &ArrayRef2<f64>| -> Result<Array2<f64>> {
        Ok(dissimilarity.times(vectors)? * scale + vectors.sum_axis(Axis(0)))
    };
    let scales = similarity_times(&Array2::ones((count, 1)))?.sqrt().recip();
    let times =
        |vectors: &ArrayRef2<f64>| Ok(similarity_times(&(&vectors.view() * &scales))? * &scales);
    leading(times, count, wanted, tolerance)
}

/// The components of the similarity graph, each of which has an eigenvalue of 1.
pub fn component_count(eigenvalues: &[f64]) -> usize {
    eigenvalues.iter().filter(|&&value| value > 1.0 - 1e-9).count().max(1)
}

/// The first `count` eigenvectors, or all if there are fewer, with each row scaled to length 1.
pub fn embedding(eigenvectors: &Array2<f64>, count: usize) -> Array2<f64> {
    let mut rows = eigenvectors.slice(s![.., ..count.min(eigenvectors.ncols())]).to_owned();
    rows.outer_iter_mut().for_each(|mut row| row /= row.dot(&row).sqrt().max(f64::MIN_POSITIVE));
    rows
}
