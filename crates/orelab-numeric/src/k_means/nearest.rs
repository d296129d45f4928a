//! The nearest centre of every point, eight points at a time.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8};
use fearless_simd_macros::simd;
use ndarray::{Array2, ArrayView2};
use rayon::prelude::*;

const LANES: usize = 8;
/// Points in one piece of parallel work.
const CHUNK: usize = 4096;

/// One coordinate of eight points, within one cache line.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Line([f64; LANES]);

pub(super) struct Points<'a> {
    pub rows: ArrayView2<'a, f64>,
    /// For each eight points, one vector per column.
    lanes: Vec<Line>,
}

/// The points, each in the cluster of its nearest centre.
pub(super) struct Sweep {
    labels: Vec<Option<usize>>,
    sums: Array2<f64>,
    counts: Vec<usize>,
    /// The squared distance and row of the point farthest from its centre.
    farthest: (f64, usize),
    pub inertia: f64,
}

impl<'a> Points<'a> {
    pub fn new(rows: ArrayView2<'a, f64>) -> Self {
        let width = rows.ncols();
        let mut lanes = vec![Line([0.0; LANES]); rows.nrows().div_ceil(LANES) * width];
        for ((row, column), &value) in rows.indexed_iter() {
            lanes[row / LANES * width + column].0[row % LANES] = value;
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
        let mut sweep = Sweep {
            labels: vec![None; self.rows.nrows()],
            sums: Array2::zeros(centres.dim()),
            counts: vec![0; centres.nrows()],
            farthest: (0.0, 0),
            inertia: 0.0,
        };
        sweep.repeat(self, centres);
        sweep
    }

    fn lanes_of(&self, chunk: usize) -> &[Line] {
        let length = CHUNK / LANES * self.rows.ncols();
        &self.lanes[chunk * length..self.lanes.len().min((chunk + 1) * length)]
    }
}

impl Sweep {
    /// Follows the centres to new places. Few points change cluster, and only they touch the sums.
    pub fn repeat(&mut self, points: &Points<'_>, centres: &Array2<f64>) {
        let (mut farthest, mut inertia) = ((0.0, 0), 0.0);
        let sums = self.sums.as_slice_mut().expect("made in standard layout");
        let width = points.rows.ncols();
        let mut add = |label: usize, point: usize, sign: f64| {
            let columns = &points.lanes[point / LANES * width..][..width];
            for (sum, column) in sums[label * width..][..width].iter_mut().zip(columns) {
                *sum += sign * column.0[point % LANES];
            }
        };
        let found = points.nearest(centres).into_iter().zip(&mut self.labels);
        for (point, ((label, distance), held)) in found.enumerate() {
            inertia += distance;
            if distance > farthest.0 {
                farthest = (distance, point);
            }
            if *held != Some(label) {
                if let Some(left) = held.replace(label) {
                    add(left, point, -1.0);
                    self.counts[left] -= 1;
                }
                add(label, point, 1.0);
                self.counts[label] += 1;
            }
        }
        (self.farthest, self.inertia) = (farthest, inertia);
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
    lanes: &[Line],
    width: usize,
    centres: &[f64],
    nearest: &mut [(usize, f64)],
) {
    for (columns, nearest) in lanes.chunks_exact(width).zip(nearest.chunks_mut(LANES)) {
        let (mut least, mut labels) = (f64x8::splat(simd, f64::INFINITY), f64x8::splat(simd, 0.0));
        for (label, centre) in centres.chunks_exact(width).enumerate() {
            let mut distance = f64x8::splat(simd, 0.0);
            for (column, &coordinate) in columns.iter().zip(centre) {
                let difference = f64x8::load_array_ref(simd, &column.0) - coordinate;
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
