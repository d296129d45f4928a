//! Tests across the learners, on simulated data.

mod contract;
mod laws;

use ndarray::{Array1, Array2, Axis};
use orelab_core::random::stream;
use rand::RngExt;

/// Uniform features, and a smooth target with a little noise.
fn simulated(seed: u64, rows: usize, columns: usize) -> (Array2<f64>, Array1<f64>) {
    let mut random = stream(seed, 0);
    let x = Array2::from_shape_simple_fn((rows, columns), || random.random_range(-1.0..1.0));
    let y = x.map_axis(Axis(1), |row| {
        f64::sin(2.0 * row[0]) + row[columns - 1] + random.random_range(-0.2..0.2)
    });
    (x, y)
}
