mod absorption;
mod hull;
mod preprocess;

use ndarray::{Array2, ArrayRef2, ShapeBuilder};
use orelab_core::random::stream;
use proptest::test_runner::{Config, RngSeed};
use rand::RngExt;

const NAN: f64 = f64::NAN;

fn cases(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Config::default() }
}

fn grid(first: f64, step: f64, count: usize) -> Vec<f64> {
    (0..count).map(|band| first + step * band as f64).collect()
}

fn row(values: &[f64]) -> Array2<f64> {
    ndarray::aview1(values).insert_axis(ndarray::Axis(0)).to_owned()
}

fn column_major(values: &ArrayRef2<f64>) -> Array2<f64> {
    Array2::from_shape_fn(values.dim().f(), |index| values[index])
}

/// Uneven wavelengths, and wavy spectra with noise and a share of masked bands.
fn simulated(seed: u64, shape: (usize, usize), noise: f64, masked: f64) -> (Vec<f64>, Array2<f64>) {
    let mut random = stream(seed, 0);
    let nm: Vec<f64> =
        grid(400.0, 4.0, shape.1).iter().map(|nm| nm + random.random::<f64>()).collect();
    let spectra = Array2::from_shape_fn(shape, |(row, band)| {
        let smooth = 0.5 + 0.3 * (nm[band] / (30.0 + (seed % 90) as f64) + row as f64).sin();
        if random.random_bool(masked) { NAN } else { smooth + noise * random.random::<f64>() }
    });
    (nm, spectra)
}

/// Equal within `tolerance`, and NaN in the same places.
#[track_caller]
fn assert_close<'a>(
    found: impl IntoIterator<Item = &'a f64>,
    expected: impl IntoIterator<Item = &'a f64>,
    tolerance: f64,
) {
    let (found, expected) = (Vec::from_iter(found), Vec::from_iter(expected));
    assert_eq!(found.len(), expected.len());
    for (at, (a, b)) in found.into_iter().zip(expected).enumerate() {
        assert!((a - b).abs() <= tolerance || (a.is_nan() && b.is_nan()), "{a} is not {b} at {at}");
    }
}
