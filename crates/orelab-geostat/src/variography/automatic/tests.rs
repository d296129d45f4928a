use approx::{assert_abs_diff_eq, assert_relative_eq};
use fearless_simd::Level;
use ndarray::{Array1, Array2, array};
use orelab_core::random::stream;
use orelab_numeric::linalg::Cholesky;
use rand::RngExt;
use statrs::distribution::{ContinuousCDF, Normal};

use super::*;
use crate::variography::Ellipsoid;
use crate::variography::ellipsoid::dot;

/// An exact simulation of `model` in vertical holes, with samples 2 apart, on a square of 200.
fn simulate(model: &str, holes: usize, per_hole: usize) -> (Array2<f64>, Array1<f64>, Vec<usize>) {
    let (model, count) = (model.parse::<Variogram>().unwrap(), holes * per_hole);
    let mut random = stream(1, 0);
    let collars: Vec<[f64; 2]> = (0..holes).map(|_| random.random()).collect();
    let place = |i: usize| {
        let [x, y] = collars[i / per_hole];
        [200.0 * x, 200.0 * y, -2.0 * (i % per_hole) as f64]
    };
    let covariance =
        |(i, j)| model.covariance([0, 1, 2].map(|axis| place(i)[axis] - place(j)[axis]));
    let factor = Cholesky::new(Array2::from_shape_fn((count, count), covariance)).unwrap();
    let noise = Array1::from_shape_fn(count, |_| Normal::standard().inverse_cdf(random.random()));
    let points = Array2::from((0..count).map(place).collect::<Vec<_>>());
    (points, factor.lower().dot(&noise), (0..count).map(|i| i / per_hole).collect())
}

#[test]
fn it_finds_dipping_layers_and_the_downhole_nugget() {
    let truth = "nugget(0.2) + spherical(0.8, 150/150/20, azimuth=90, dip=15)";
    let (points, values, holes) = simulate(truth, 80, 25);
    let model = AutomaticFit::new().fit(&points, &values, Some(&holes)).unwrap();
    let truth: Variogram = truth.parse().unwrap();
    let [found, planted] = [&model, &truth].map(|model| model.ellipsoid().unwrap());
    assert!(dot(found.axes()[2], planted.axes()[2]).abs() > 3f64.to_radians().cos(), "{model}");
    assert_abs_diff_eq!(model.nugget(), 0.2, epsilon = 0.04);
    for lag in [[0.0, 0.0, 4.0], [0.0, 30.0, 0.0], [30.0, 0.0, -8.0], [30.0, 0.0, 8.0]] {
        assert_relative_eq!(model.gamma(lag), truth.gamma(lag), max_relative = 0.2);
    }
    let round = AutomaticFit::new().isotropic().fit(&points, &values, Some(&holes)).unwrap();
    assert!(round.structures().iter().all(|structure| structure.scale().is_sphere()));
}

#[test]
fn it_finds_the_azimuth_in_a_plane_despite_skew() {
    let (points, values, _) = simulate("nugget(0.05) + spherical(1, 120/30, azimuth=57)", 900, 1);
    let model = AutomaticFit::new().fit(&points, &values.exp(), None).unwrap();
    let range = model.ellipsoid().unwrap();
    assert_abs_diff_eq!(range.orientation().azimuth, 57.0, epsilon = 8.0);
    assert!(range.radii()[0] > 2.0 * range.radii()[1], "{model}");
}

#[test]
fn short_composites_at_contacts_do_not_set_the_nugget() {
    let (mut points, mut values, holes) = simulate("nugget(0.1) + spherical(0.9, 30)", 60, 20);
    for hole in 0..40 {
        // The middle of most holes is a run of slivers that alternate between ore and waste.
        for sliver in 0..6 {
            let row = hole * 20 + 7 + sliver;
            points[[row, 2]] = -19.0 - 0.1 * sliver as f64;
            values[row] += if sliver % 2 == 0 { 0.6 } else { -0.6 };
        }
    }
    let model = AutomaticFit::new().fit(&points, &values, Some(&holes)).unwrap();
    assert!(model.nugget() < 0.4, "{model}");
}

#[test]
fn units_change_only_the_numbers() {
    let (points, values, holes) = simulate("nugget(0.2) + exponential(1, 60)", 20, 10);
    let fit = |metre: f64, grade: f64| {
        let model = AutomaticFit::new().fit(&(&points * metre), &(&values * grade), Some(&holes));
        model.unwrap().gamma([9.0 * metre, 0.0, 0.0]) / grade / grade
    };
    // Powers of two round nothing, so equally near neighbours are chosen alike.
    assert_relative_eq!(fit(1.0, 1.0), fit(1024.0, 0.5f64.powi(20)), max_relative = 2e-3);
}

#[test]
fn degenerate_samples_still_give_a_model_but_one_sample_does_not() {
    assert!(AutomaticFit::new().fit(&array![[1.0, 2.0]], &array![5.0], None).is_err());
    let line = Array2::from_shape_fn((300, 3), |(i, axis)| (i * (axis / 2)) as f64);
    let one_spike = Array1::from_shape_fn(300, |i| f64::from(i == 7));
    for (points, values) in [
        (array![[1.0, 2.0], [3.0, 2.0]], array![5.0, 6.0]),
        (Array2::zeros((300, 2)), line.column(2).to_owned()),
        (line.clone(), Array1::from_elem(300, 0.1)),
        (line.clone(), line.column(2).to_owned()),
        (line, one_spike),
    ] {
        for holes in [None, Some(&vec![usize::MAX; values.len()][..])] {
            let model = AutomaticFit::new().fit(&points, &values, holes).unwrap();
            let ratio = model.total_sill() / values.var(0.0).max(NO_VARIANCE);
            assert!(ratio > 0.0 && ratio < 10.0, "{model}");
        }
    }
}

#[test]
fn trials_agree_at_every_level() {
    let (points, values, holes) = simulate("exponential(1, 60)", 9, 5);
    let samples = Training::new(&points, &values).unwrap().with_groups(&holes).unwrap();
    let trials = Trials::new(&Evidence::new(&samples).unwrap(), &Ellipsoid::sphere(1.0).unwrap());
    let (trials, model) = (trials.unwrap(), "nugget(1) + gaussian(1, 90)".parse().unwrap());
    let [best, plain] = [Level::new(), Level::baseline()].map(|level| trials.krige(level, &model));
    assert!(best.len() > 100);
    for (best, plain) in best.iter().zip(plain) {
        assert_abs_diff_eq!(best.error, plain.error, epsilon = 1e-12);
        assert_abs_diff_eq!(best.variance, plain.variance, epsilon = 1e-12);
    }
}
