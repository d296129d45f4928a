//! The kernel estimator of direct and cross variograms between two samples.

use ndarray::{Array2, ArrayRef2, Axis, s};
use orelab_core::{Error, Monitor, Result, Training};
use orelab_numeric::failed;
use orelab_numeric::linalg::matmul_into;
use orelab_numeric::neighbours::{Metric, NeighbourIndex, Search};
use rayon::prelude::*;

use super::field::KERNEL_NEIGHBOURS;
use super::{MAX_PAPER_COLUMNS, MAX_PAPER_SAMPLES};

/// The kernel weights of this many samples are held at a time.
const BLOCK: usize = 64;

/// The paper's non-stationary variograms: for two samples u and v, half the mean product of
/// differences over all pairs of samples, weighted by an Epanechnikov kernel around each.
///
/// That double sum is exactly ½ (C(u) + C(v) + (m(u) - m(v)) (m(u) - m(v))ᵀ), where m and C are the
/// kernel-weighted mean and covariance, and it is computed so.
///
/// ```
/// use ndarray::array;
/// use orelab_geostat::domaining::KernelVariograms;
///
/// let (points, values) = (array![[0.0, 0.0], [9.0, 0.0]], array![[1.0, 5.0], [3.0, 4.0]]);
/// let variograms = KernelVariograms::new(&points, &values, 1.0)?;
/// assert_eq!(variograms.between(0, 1), Some(array![[2.0, -1.0], [-1.0, 0.5]]));
/// # Ok::<(), orelab_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct KernelVariograms {
    /// A row per sample: the means, then the lower triangle of the covariance, row by row.
    pub(super) moments: Array2<f64>,
    pub(super) variables: usize,
}

impl KernelVariograms {
    /// The paper's bandwidth: the greatest distance from a sample to its 35th neighbour, or to its
    /// farthest if there are fewer.
    ///
    /// # Errors
    /// If the points are empty or not finite.
    pub fn bandwidth(points: &ArrayRef2<f64>) -> Result<f64> {
        let (index, mut reaches) =
            (NeighbourIndex::new(points, Metric::Euclidean)?, vec![0.0; points.nrows()]);
        let search = Search::nearest(1 + KERNEL_NEIGHBOURS);
        index.for_each(points, search, Monitor::default(), &mut reaches, |_, near, reach| {
            reach[0] = near.distances.last().copied().unwrap_or(0.0);
        })?;
        Ok(reaches.into_iter().fold(0.0, f64::max))
    }

    /// The estimator for `values`, a column per variable, with a kernel that ends at `bandwidth`.
    ///
    /// # Errors
    /// If the samples are empty or not finite, or past [`MAX_PAPER_SAMPLES`] or
    /// [`MAX_PAPER_COLUMNS`]; or the bandwidth is negative.
    pub fn new(points: &ArrayRef2<f64>, values: &ArrayRef2<f64>, bandwidth: f64) -> Result<Self> {
        let samples = Training::new(points, values)?;
        let (count, variables) = values.dim();
        for (what, size, limit) in [
            ("the number of samples", count, MAX_PAPER_SAMPLES),
            ("the number of variables and levels", variables, MAX_PAPER_COLUMNS),
        ] {
            if size > limit {
                return Err(Error::TooLarge {
                    what,
                    size,
                    limit,
                    advice: "use the default method",
                });
            }
        }
        Error::require(bandwidth >= 0.0, "the bandwidth", bandwidth, "0 or more")?;
        let centred = &values.view() - &(values.sum_axis(Axis(0)) / count as f64);
        let pairs: Vec<(usize, usize)> = triangle(variables).collect();
        let term = |(sample, column): (usize, usize)| match column.checked_sub(variables) {
            None => centred[[sample, column]],
            Some(pair) => centred[[sample, pairs[pair].0]] * centred[[sample, pairs[pair].1]],
        };
        let terms = Array2::from_shape_fn((count, variables + pairs.len()), term);
        let axes = samples.features().t().as_standard_layout().into_owned();
        let reach = (bandwidth * bandwidth).max(f64::MIN_POSITIVE);

        let mut moments = Array2::zeros(terms.dim());
        let blocks = moments.axis_chunks_iter_mut(Axis(0), BLOCK).into_par_iter().enumerate();
        blocks.try_for_each(|(block, mut moments)| {
            let mut weights = Array2::from_elem((moments.nrows(), count), reach);
            for (sample, mut row) in (block * BLOCK..).zip(weights.outer_iter_mut()) {
                for axis in axes.outer_iter() {
                    let centre = axis[sample];
                    row.zip_mut_with(&axis, |weight, other| *weight -= (other - centre).powi(2));
                }
                row.mapv_inplace(|weight| weight.max(0.0) / reach);
                row *= row.sum().recip();
            }
            matmul_into(&mut moments, &weights, &terms).map_err(failed("the kernel estimator"))?;
            for row in moments.outer_iter_mut() {
                let (means, mut products) = row.split_at(Axis(0), variables);
                products.iter_mut().zip(&pairs).for_each(|(c, &(i, j))| *c -= means[i] * means[j]);
            }
            Ok::<(), Error>(())
        })?;
        Ok(Self { moments, variables })
    }

    /// The direct variograms on the diagonal and the cross-variograms off it. They are 0 if the two
    /// samples are the same, and `None` if either does not exist.
    pub fn between(&self, first: usize, second: usize) -> Option<Array2<f64>> {
        let mut gamma = Array2::zeros((self.variables, self.variables));
        if first.max(second) >= self.moments.nrows() {
            return None;
        } else if first != second {
            let [u, v] = [first, second].map(|sample| self.moments.row(sample));
            let (shift, spread) = (&u - &v, &u + &v);
            for ((i, j), spread) in triangle(self.variables).zip(spread.slice(s![self.variables..]))
            {
                gamma[[i, j]] = (spread + shift[i] * shift[j]) / 2.0;
                gamma[[j, i]] = gamma[[i, j]];
            }
        }
        Some(gamma)
    }
}

fn triangle(order: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..order).flat_map(|i| (0..=i).map(move |j| (i, j)))
}
