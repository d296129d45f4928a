//! The nearest centre of every point, eight points at a time.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8};
use fearless_simd_macros::simd;
use ndarray::{Array2, ArrayView2};
use rayon::prelude::*;

const LANES: usize = 8;
/// Points in one piece of parallel work. It is fixed, so that sums do not depend on the threads.
const CHUNK: usize = 4096;

pub(super) struct Points<'a> {
    pub rows: ArrayView2<'a, f64>,
    /// For each eight points, one vector per column.
    lanes: Vec<[f64; LANES]>,
}

/// What one pass over the points gathers for the next centres.
pub(super) struct Sweep {
    sums: Array2<f64>,
    counts: Vec<usize>,
    /// The squared distance and row of the point farthest from its centre.
    farthest: (f64, usize),
    pub inertia: f64,
}

impl<'a> Points<'a> {
    pub fn new(rows: ArrayView2<'a, f64>) -> Self {
        let width = rows.ncols();
        let mut lanes = vec![[0.0; LANES]; rows.nrows().div_ceil(LANES) * width];
        for ((row, column), &value) in rows.indexed_iter() {
            lanes[row / LANES * width + column][row % LANES] = value;
        }
        Self { rows, lanes }
    }

    /// Each point's nearest centre, and its squared distance.
    pub fn nearest(&self, centres: &Array2<f64>) -> Vec<(usize, f64)> {
        let mut nearest = vec![(0, 0.0); self.rows.nrows()];
        let centres: Vec<f64> = centres.iter().copied().collect();
        nearest.par_chunks_mut(CHUNK).enumerate().for_each(|(chunk, out)| {
            let (lanes, width) = (self.lanes_of(chunk), self.rows.ncols());
            dispatch!(Level::new(), simd => find_nearest(simd, lanes, width, &centres, out));
        });
        nearest
    }

    pub fn sweep(&self, centres: &Array2<f64>) -> Sweep {
        let flat: Vec<f64> = centres.iter().copied().collect();
        let (count, width) = self.rows.dim();
        let sweep_chunk = |chunk: usize| {
            let lanes = self.lanes_of(chunk);
            let mut nearest = vec![(0, 0.0); CHUNK.min(count - chunk * CHUNK)];
            dispatch!(Level::new(), simd => find_nearest(simd, lanes, width, &flat, &mut nearest));
            let (mut sweep, mut sums) = (Sweep::new(centres), vec![0.0; flat.len()]);
            for (point, (label, distance)) in nearest.into_iter().enumerate() {
                let sum = &mut sums[label * width..][..width];
                let columns = &lanes[point / LANES * width..][..width];
                sum.iter_mut().zip(columns).for_each(|(sum, lanes)| *sum += lanes[point % LANES]);
                sweep.counts[label] += 1;
                sweep.note(distance, (distance, chunk * CHUNK + point));
            }
            sweep.sums.iter_mut().zip(sums).for_each(|(to, sum)| *to = sum);
            sweep
        };
        let parts: Vec<_> = (0..count.div_ceil(CHUNK)).into_par_iter().map(sweep_chunk).collect();
        parts.into_iter().fold(Sweep::new(centres), Sweep::merge)
    }

    fn lanes_of(&self, chunk: usize) -> &[[f64; LANES]] {
        let length = CHUNK / LANES * self.rows.ncols();
        &self.lanes[chunk * length..self.lanes.len().min((chunk + 1) * length)]
    }
}

impl Sweep {
    fn new(centres: &Array2<f64>) -> Self {
        let (sums, counts) = (Array2::zeros(centres.dim()), vec![0; centres.nrows()]);
        Self { sums, counts, farthest: (0.0, 0), inertia: 0.0 }
    }

    fn note(&mut self, inertia: f64, far: (f64, usize)) {
        self.inertia += inertia;
        if far.0 > self.farthest.0 {
            self.farthest = far;
        }
    }

    fn merge(mut self, other: Self) -> Self {
        self.sums += &other.sums;
        self.counts.iter_mut().zip(other.counts).for_each(|(count, more)| *count += more);
        self.note(other.inertia, other.farthest);
        self
    }

    /// The mean of each cluster. An empty one moves to the point that is served worst.
    pub fn means(&self, points: &Points<'_>) -> Array2<f64> {
        Array2::from_shape_fn(self.sums.dim(), |(cluster, column)| match self.counts[cluster] {
            0 => points.rows[[self.farthest.1, column]],
            count => self.sums[[cluster, column]] / count as f64,
        })
    }
}

#[simd]
fn find_nearest<S: Simd>(
    simd: S,
    lanes: &[[f64; LANES]],
    width: usize,
    centres: &[f64],
    nearest: &mut [(usize, f64)],
) {
    for (columns, nearest) in lanes.chunks_exact(width).zip(nearest.chunks_mut(LANES)) {
        let (mut least, mut labels) = (f64x8::splat(simd, f64::INFINITY), f64x8::splat(simd, 0.0));
        for (label, centre) in centres.chunks_exact(width).enumerate() {
            let mut distance = f64x8::splat(simd, 0.0);
            for (column, &coordinate) in columns.iter().zip(centre) {
                let difference = f64x8::from_slice(simd, column) - coordinate;
                distance += difference * difference;
            }
            let nearer = distance.simd_lt(least);
            least = nearer.select(distance, least);
            labels = nearer.select(f64x8::splat(simd, label as f64), labels);
        }
        for (lane, nearest) in nearest.iter_mut().enumerate() {
            *nearest = (labels[lane] as usize, least[lane]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_portable_kernel_agrees_with_the_vector_one() {
        let rows = Array2::from_shape_fn((29, 3), |(i, j)| ((7 * i + j * j) as f64).sin());
        let (points, centres) = (Points::new(rows.view()), [0.1, 0.2, 0.3, -0.5, 0.0, 0.5]);
        let [portable, vector] = [Level::baseline(), Level::new()].map(|level| {
            let mut nearest = vec![(0, 0.0); 29];
            dispatch!(level, simd => find_nearest(simd, &points.lanes, 3, &centres, &mut nearest));
            nearest
        });
        assert_eq!(portable, vector);
        assert!(vector.iter().any(|nearest| nearest.0 == 1));
    }
}
