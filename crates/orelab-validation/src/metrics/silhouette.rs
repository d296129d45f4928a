use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8};
use fearless_simd_macros::simd;
use ndarray::ArrayRef2;
use orelab_core::{Error, Result};
use rayon::prelude::*;

use super::clustering::Partition;

/// The silhouette visits every pair, so larger sets are refused. Score a random subset of them.
pub const MAX_SILHOUETTE_SAMPLES: usize = 1_000_000;

const LANES: usize = 8;
/// Vectors of samples that meet each other sample together, which hides the latency of the sums.
const VECTORS: usize = 4;

/// The mean silhouette width (Rousseeuw 1987), from -1 to 1: how much nearer each sample is, on
/// average, to its own cluster than to the next. A sample alone in its cluster counts as 0.
///
/// Distance is Euclidean. Time is quadratic in the samples, and memory linear.
///
/// # Errors
/// As [`calinski_harabasz`](super::calinski_harabasz), or past [`MAX_SILHOUETTE_SAMPLES`].
///
/// ```
/// let samples = ndarray::array![[0.0], [0.0], [10.0], [10.0]];
/// assert_eq!(orelab_validation::metrics::silhouette(&samples, &[0, 0, 1, 1])?, 1.0);
/// # Ok::<(), orelab_core::Error>(())
/// ```
pub fn silhouette(samples: &ArrayRef2<f64>, labels: &[usize]) -> Result<f64> {
    silhouette_at(Level::new(), samples, labels)
}

fn silhouette_at(level: Level, samples: &ArrayRef2<f64>, labels: &[usize]) -> Result<f64> {
    let (size, limit) = (samples.nrows(), MAX_SILHOUETTE_SAMPLES);
    if size > limit {
        let (what, advice) = ("the silhouette's sample count", "score a random subset");
        return Err(Error::TooLarge { what, size, limit, advice });
    }
    let Partition { labels, sizes } = Partition::new(samples, labels)?;
    let mut clusters = vec![Vec::new(); sizes.len()];
    samples.outer_iter().zip(&labels).for_each(|(row, &label)| clusters[label].extend(row));

    let widths_of_block = |(block, labels): (usize, &[usize])| {
        let mut columns = vec![[0.0; LANES * VECTORS]; samples.ncols()];
        for (lane, row) in (block * LANES * VECTORS..).take(labels.len()).enumerate() {
            columns.iter_mut().zip(samples.row(row)).for_each(|(lanes, &x)| lanes[lane] = x);
        }
        let sum_to = |members| dispatch!(level, simd => distance_sums(simd, &columns, members));
        let sums: Vec<_> = clusters.iter().map(|members| sum_to(members)).collect();
        let width = |(lane, &own): (usize, &usize)| {
            let inside = sums[own][lane] / (sizes[own] - 1) as f64;
            let others = (0..sizes.len()).filter(|&other| other != own);
            let next = others.map(|c| sums[c][lane] / sizes[c] as f64).fold(f64::MAX, f64::min);
            Some((next - inside) / next.max(inside)).filter(|width| !width.is_nan())
        };
        labels.iter().enumerate().filter_map(width).sum::<f64>()
    };
    let blocks = labels.par_chunks(LANES * VECTORS).enumerate();
    Ok(blocks.map(widths_of_block).collect::<Vec<_>>().iter().sum::<f64>() / size as f64)
}

/// For each sample of a block, the sum of its distances to all `members`, which are row-major.
#[simd]
fn distance_sums<S: Simd>(
    simd: S,
    columns: &[[f64; LANES * VECTORS]],
    members: &[f64],
) -> [f64; LANES * VECTORS] {
    let zeros = [f64x8::splat(simd, 0.0); VECTORS];
    let mut sums = zeros;
    for member in members.chunks_exact(columns.len()) {
        let mut squares = zeros;
        for (column, &coordinate) in columns.iter().zip(member) {
            for (square, lanes) in squares.iter_mut().zip(column.chunks_exact(LANES)) {
                let difference = f64x8::from_slice(simd, lanes) - coordinate;
                *square += difference * difference;
            }
        }
        for (sum, square) in sums.iter_mut().zip(squares) {
            *sum += square.sqrt();
        }
    }
    std::array::from_fn(|lane| sums[lane / LANES][lane % LANES])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_portable_kernel_agrees_with_the_vector_one() {
        let samples = ndarray::Array2::from_shape_fn((45, 3), |(i, j)| ((i * i + j) as f64).sin());
        let labels: Vec<_> = (0..45).map(|i| i % 4).collect();
        let at = |level| silhouette_at(level, &samples, &labels).unwrap();
        assert_eq!(at(Level::baseline()), at(Level::new()));
    }
}
