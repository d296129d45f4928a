//! The matrix of dissimilarities between all samples, as something to multiply by.

use fearless_simd::{Level, dispatch, f64x8, prelude::*};
use fearless_simd_macros::simd;
use ndarray::{Array1, Array2, ArrayRef2, ArrayView1, ArrayView2, Axis, s};
use orelab_core::{Monitor, Result};
use orelab_numeric::failed;
use orelab_numeric::linalg::matmul;
use rayon::prelude::*;

use super::KernelVariograms;

const LANES: usize = 8;
const TILE: usize = 256;
/// A product is summed in this many parts whatever the threads, so it always rounds alike.
const PARTS: usize = 16;
/// The search for the farthest pair tries this many per sample, and then settles for a bound.
const PAIRS_PER_SAMPLE: usize = 200;

/// A symmetric matrix with zeros on its diagonal.
pub trait Dissimilarity {
    fn count(&self) -> usize;

    /// Its largest entry.
    fn largest(&self) -> f64;

    fn times(&self, vectors: &ArrayRef2<f64>) -> Result<Array2<f64>>;
}

pub fn product(left: &ArrayRef2<f64>, right: &ArrayRef2<f64>) -> Result<Array2<f64>> {
    matmul(left, right).map_err(failed("spectral clustering"))
}

/// The sum of the absolute direct and cross variograms. It is kept in single precision, as the
/// tiles on and below the diagonal.
pub struct AllVariograms {
    count: usize,
    /// The first row and column of each tile, and its entries.
    tiles: Vec<(usize, usize, Array2<f32>)>,
}

impl AllVariograms {
    pub fn new(level: Level, variograms: &KernelVariograms, monitor: Monitor<'_>) -> Result<Self> {
        let KernelVariograms { moments, variables } = variograms;
        let count = moments.nrows();
        let lanes = |samples: ArrayView2<'_, f64>| -> Vec<[f64; LANES]> {
            let lanes = |column: ArrayView1<'_, f64>| {
                std::array::from_fn(|lane| column[lane % column.len()])
            };
            samples.columns().into_iter().map(lanes).collect()
        };
        let packed: Vec<_> = moments.axis_chunks_iter(Axis(0), LANES).map(lanes).collect();
        let starts = || (0..count).step_by(TILE);
        let corners: Vec<_> =
            starts().flat_map(|i| starts().map(move |j| (i, j))).filter(|(i, j)| j <= i).collect();
        let task = monitor.task("similarities", corners.len());
        let tile = |(top, left): (usize, usize)| {
            let rows = moments.slice(s![top..count.min(top + TILE), ..]);
            let mut tile = Array2::zeros((rows.nrows(), TILE.min(count - left)));
            for (mut columns, others) in
                tile.axis_chunks_iter_mut(Axis(1), LANES).zip(&packed[left / LANES..])
            {
                for (mut entries, own) in columns.outer_iter_mut().zip(rows.outer_iter()) {
                    let own = own.as_slice().unwrap_or_default();
                    let sums =
                        dispatch!(level, simd => absolute_sum(simd, own, others, *variables));
                    entries.iter_mut().zip(sums).for_each(|(entry, sum)| *entry = sum as f32);
                }
            }
            if top == left {
                tile.diag_mut().fill(0.0);
            }
            task.advance(1)?;
            Ok((top, left, tile))
        };
        Ok(Self { count, tiles: corners.into_par_iter().map(tile).collect::<Result<_>>()? })
    }
}

/// Σ |γ| over the whole matrix, between one sample and eight others.
#[simd]
fn absolute_sum<S: Simd>(
    simd: S,
    own: &[f64],
    others: &[[f64; LANES]],
    variables: usize,
) -> [f64; LANES] {
    let (own_means, mut own_spreads) = own.split_at(variables);
    let (means, mut spreads) = others.split_at(variables);
    let mut total = f64x8::splat(simd, 0.0);
    for i in 0..variables {
        let shift = f64x8::load_array(simd, means[i]) - own_means[i];
        let (mut sum, mut last) = (f64x8::splat(simd, 0.0), total);
        let row = means.iter().zip(own_means).zip(spreads[..=i].iter().zip(own_spreads));
        for ((&mean, &own_mean), (&spread, &own_spread)) in row {
            let other_shift = f64x8::load_array(simd, mean) - own_mean;
            last = shift.mul_add(other_shift, f64x8::load_array(simd, spread) + own_spread).abs();
            sum += last;
        }
        // Each term is 2γ: right for the two cells of a cross-variogram, and double for the last.
        total += sum - last * 0.5;
        (spreads, own_spreads) = (&spreads[i + 1..], &own_spreads[i + 1..]);
    }
    total.to_array()
}

impl Dissimilarity for AllVariograms {
    fn count(&self) -> usize {
        self.count
    }

    fn largest(&self) -> f64 {
        let largest = |(_, _, tile): &(_, _, Array2<f32>)| tile.fold(0.0_f32, |a, &b| a.max(b));
        self.tiles.par_iter().map(largest).reduce(|| 0.0, f32::max).into()
    }

    fn times(&self, vectors: &ArrayRef2<f64>) -> Result<Array2<f64>> {
        let part = |tiles: &[(usize, usize, Array2<f32>)]| {
            let mut sum = Array2::zeros(vectors.dim());
            for &(top, left, ref tile) in tiles {
                let tile = tile.mapv(f64::from);
                let sides = [(tile.view(), top, left), (tile.t(), left, top)];
                for (tile, top, left) in sides.into_iter().take(if top == left { 1 } else { 2 }) {
                    let addend = product(&tile, &vectors.slice(s![left..left + tile.ncols(), ..]))?;
                    sum.slice_mut(s![top..top + tile.nrows(), ..]).scaled_add(1.0, &addend);
                }
            }
            Ok(sum)
        };
        let parts = self.tiles.par_chunks(self.tiles.len().div_ceil(PARTS)).map(part);
        let parts: Vec<Array2<f64>> = parts.collect::<Result<_>>()?;
        Ok(parts.iter().fold(Array2::zeros(vectors.dim()), |sum, part| sum + part))
    }
}

/// The sum of the direct variograms, ½ (t(u) + t(v) + |m(u) - m(v)|²), with t the local spread.
/// Apart from its diagonal, its rank is at most the number of variables plus 2.
pub struct DirectVariograms<'a> {
    pub means: ArrayView2<'a, f64>,
    pub spreads: ArrayView1<'a, f64>,
}

impl DirectVariograms<'_> {
    /// t / 2 + `share` |m|², for each sample.
    fn reaches(&self, share: f64) -> Array1<f64> {
        self.means.map_axis(Axis(1), |mean| share * mean.dot(&mean)) + &self.spreads / 2.0
    }
}

impl Dissimilarity for DirectVariograms<'_> {
    fn count(&self) -> usize {
        self.means.nrows()
    }

    /// Two samples are at most the sum of their reaches apart, so the search starts with the
    /// longest reaches and stops where none can win.
    fn largest(&self) -> f64 {
        let mut samples: Vec<(f64, usize)> = self.reaches(1.0).into_iter().zip(0..).collect();
        samples.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (mut largest, mut tried) = (0.0_f64, 0);
        for (place, &(reach, u)) in samples.iter().enumerate() {
            if tried > PAIRS_PER_SAMPLE * samples.len() {
                return largest.max(reach + samples[0].0);
            }
            for &(other_reach, v) in &samples[..place] {
                if reach + other_reach <= largest {
                    break;
                }
                let shifts = self.means.row(u).into_iter().zip(self.means.row(v));
                let shift: f64 = shifts.map(|(a, b)| (a - b) * (a - b)).sum();
                largest = largest.max((self.spreads[u] + self.spreads[v] + shift) / 2.0);
                tried += 1;
            }
        }
        largest
    }

    fn times(&self, vectors: &ArrayRef2<f64>) -> Result<Array2<f64>> {
        let halves = self.reaches(0.5).insert_axis(Axis(1));
        let (sums, weighted) = (vectors.sum_axis(Axis(0)), product(&halves.t(), vectors)?);
        let mut result = product(&self.means, &product(&self.means.t(), vectors)?)?;
        ndarray::Zip::indexed(&mut result).and(vectors).for_each(|(u, j), entry, x| {
            *entry = halves[[u, 0]] * sums[j] + weighted[[0, j]] - *entry - self.spreads[u] * x;
        });
        Ok(result)
    }
}
