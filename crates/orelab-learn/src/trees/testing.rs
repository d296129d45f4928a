//! Simulated data for the tests of every ensemble.

use ndarray::{Array1, Array2, Axis};
use orelab_core::FittedRegressor;
use orelab_core::random::stream;
use rand::RngExt;

pub fn uniform(seed: usize, rows: usize, columns: usize) -> Array2<f64> {
    let mut random = stream(seed as u64, 99);
    Array2::from_shape_simple_fn((rows, columns), || random.random())
}

/// Three features, and a smooth function of them plus noise of standard deviation 0.144.
pub fn smooth(seed: usize, rows: usize) -> (Array2<f64>, Array1<f64>) {
    let mut x = uniform(seed, rows, 4);
    let y = x.map_axis(Axis(1), |p| (5.0 * p[0]).sin() + 2.0 * p[1] * p[2] + 0.5 * p[3]);
    x.remove_index(Axis(1), 3);
    (x, y)
}

/// One ascending column: northings a millimetre apart, adjacent numbers, and the extremes.
pub fn awkward_coordinates() -> Array2<f64> {
    let northing = 8_427_027.425_f64;
    let values = [
        [f64::MIN, -1.0, (-1.0_f64).next_up(), 0.0, 0.0_f64.next_up(), 1.0],
        [northing - 0.001, northing, northing.next_up(), northing + 0.001, 1.7e308, f64::MAX],
    ];
    Array1::from_iter(values.into_iter().flatten()).insert_axis(Axis(1))
}

pub fn rmse(model: &impl FittedRegressor, x: &Array2<f64>, y: &Array1<f64>) -> f64 {
    (y - &model.predict(x).unwrap().estimates()).pow2().mean().unwrap().sqrt()
}

pub fn on_threads<T: Send>(threads: usize, run: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(run)
}
