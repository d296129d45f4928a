//! Experimental variograms against a plain double loop, and fits against known models.

use approx::{assert_abs_diff_eq, assert_relative_eq};
use fearless_simd::Level;
use ndarray::{Array1, Array2, array};
use orelab_core::Training;
use orelab_core::random::stream;
use proptest::prelude::{ProptestConfig, proptest};
use proptest::test_runner::RngSeed;
use rand::RngExt;

use super::ellipsoid::dot;
use super::*;

fn random_samples(seed: u64, count: usize, variables: usize) -> (Array2<f64>, Array2<f64>) {
    let mut random = stream(seed, 0);
    let mut fill =
        |width| Array2::from_shape_fn((count, width), |_| random.random_range(0.0..100.0));
    (fill(3), fill(variables))
}

/// The lag and the product of differences of each pair that `keep` accepts.
fn every_pair(
    samples: &Training<'_>,
    keep: impl Fn(usize, usize, [f64; 3]) -> bool,
) -> Vec<([f64; 3], f64)> {
    let (points, values) = (samples.features(), samples.targets());
    let pairs = (0..samples.row_count()).flat_map(|i| (0..i).map(move |j| (i, j)));
    let pair = |(i, j): (usize, usize)| {
        let lag = [0, 1, 2].map(|axis| points[[i, axis]] - points[[j, axis]]);
        let change = &values.row(i) - &values.row(j);
        keep(i, j, lag).then(|| (lag, change[0] * change[change.len() - 1]))
    };
    pairs.filter_map(pair).collect()
}

fn assert_matches(lags: Lags, samples: &Training<'_>, pairs: &[([f64; 3], f64)]) {
    for level in [Level::new(), Level::baseline()] {
        for bin in lags.estimate_at(level, samples).unwrap().bins {
            let inside = pairs.iter().map(|&(lag, product)| (dot(lag, lag).sqrt(), product));
            let (distances, products): (Vec<f64>, Vec<f64>) = inside
                .filter(|&(distance, _)| bin.lower < distance && distance <= bin.upper)
                .unzip();
            assert_eq!(bin.pairs, products.len() as u64);
            let mean = |numbers| Array1::from_vec(numbers).mean();
            match mean(distances).zip(mean(products)) {
                Some((distance, product)) => {
                    assert_abs_diff_eq!(bin.distance, distance, epsilon = 1e-10);
                    assert_abs_diff_eq!(bin.gamma, product / 2.0, epsilon = 1e-8);
                }
                None => assert!(bin.gamma.is_nan() && bin.distance.is_nan()),
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn every_kind_matches_the_double_loop(
        count in 1..150usize,
        variables in 1..3usize,
        lag_count in 1..30usize,
        reach in 20.0..150.0,
        azimuth in 0.0..360.0,
        dip in -90.0..90.0,
    ) {
        let (points, values) = random_samples(count as u64, count, variables);
        let holes: Vec<usize> = (0..count).map(|row| row * row % 7 * 1000).collect();
        let samples = Training::new(&points, &values).unwrap().with_groups(&holes).unwrap();
        let lags = Lags::new(reach / lag_count as f64, lag_count);
        assert_matches(lags, &samples, &every_pair(&samples, |_, _, _| true));
        let within_holes = every_pair(&samples, |i, j, _| holes[i] == holes[j]);
        assert_matches(lags.downhole(), &samples, &within_holes);

        let direction = Direction::new(azimuth, dip).bandwidth(25.0);
        let parts = |lag| direction.orientation().axes().map(|axis| dot(axis, lag).abs());
        let in_cone = every_pair(&samples, |_, _, lag| {
            let [along, left, up] = parts(lag);
            left.hypot(up).atan2(along).to_degrees() <= 22.5 && left.hypot(up) <= 25.0
        });
        assert_matches(lags.direction(direction), &samples, &in_cone);

        let wedge = direction.tolerance(Tolerance::Wedge { horizontal: 40.0, vertical: 15.0 });
        let in_wedge = every_pair(&samples, |_, _, lag| {
            let [along, left, up] = parts(lag);
            let angles = [left.atan2(along), up.atan2(along.hypot(left))].map(f64::to_degrees);
            angles[0] <= 40.0 && angles[1] <= 15.0 && left <= 25.0 && up <= 10.0
        });
        assert_matches(lags.direction(wedge.vertical_bandwidth(10.0)), &samples, &in_wedge);
    }
}

#[test]
fn a_section_map_matches_the_double_loop() {
    let (points, values) = random_samples(3, 300, 1);
    let samples = Training::new(&points, &values).unwrap();
    let map = Lags::new(20.0, 2).map(&samples, Plane::Section { azimuth: 0.0 }).unwrap();
    for ((row, column), &gamma) in map.gamma.indexed_iter() {
        let centre = [0.0, map.centres[column], map.centres[row]];
        let pairs = every_pair(&samples, |_, _, lag| {
            [1.0, -1.0].iter().any(|sign| (0..3).all(|i| (sign * lag[i] - centre[i]).abs() < 10.0))
        });
        assert_eq!(map.pairs[[row, column]], pairs.len() as u64);
        let sum: f64 = pairs.iter().map(|pair| pair.1).sum();
        assert_relative_eq!(gamma, sum / pairs.len() as f64 / 2.0, max_relative = 1e-12);
    }
}

#[test]
fn a_large_grid_is_paired_without_storing_pairs() {
    let grid = Array2::from_shape_fn((90_000, 2), |(i, axis)| [i % 300, i / 300][axis] as f64);
    let bins = Lags::new(1.0, 10).variogram(&grid, &grid.column(0)).unwrap().bins;
    assert_eq!((bins[0].pairs, bins[0].gamma), (2 * 300 * 299, 0.25));
}

#[test]
fn rounding_of_map_coordinates_moves_no_pair_across_an_edge() {
    let step = [0.36, 0.48, -0.8];
    let hole = Array2::from_shape_fn((50, 3), |(i, axis)| 8_427_027.425 + i as f64 * step[axis]);
    let bins = Lags::new(1.0, 3).variogram(&hole, &Array1::zeros(50)).unwrap().bins;
    assert_eq!(bins.iter().map(|bin| bin.pairs).collect::<Vec<_>>(), [49, 48, 47]);
}

#[test]
fn coincident_pairs_are_counted_apart() {
    let points = array![[0.0, 0.0], [0.0, 0.0], [1.0, 0.0]];
    let variogram = Lags::new(1.0, 1).variogram(&points, &array![1.0, 3.0, 5.0]).unwrap();
    assert_eq!((variogram.coincident_pairs, variogram.bins[0].pairs), (1, 2));
}

#[test]
fn threads_change_nothing() {
    let (points, values) = random_samples(5, 3000, 1);
    let values = &values.column(0) + &points.column(0);
    let on = |threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let experimental = Lags::new(5.0, 10).variogram(&points, &values).unwrap();
            (experimental, AutomaticFit::new().fit(&points, &values, None).unwrap())
        })
    };
    assert_eq!(on(1), on(3));
}

#[test]
fn bad_settings_are_named() {
    let (points, values) = random_samples(1, 9, 2);
    let samples = Training::new(&points, &values).unwrap();
    let lags = Lags::new(1.0, 5);
    for (lags, reason) in [
        (Lags::new(0.0, 5), "the lag is 0"),
        (Lags::new(1.0, usize::MAX), "1 to 10000"),
        (lags.downhole(), "hole"),
        (lags.estimator(GammaEstimator::Cressie), "Cressie"),
        (lags.direction(Direction::new(f64::NAN, 0.0)), "azimuth"),
        (lags.direction(Direction::new(0.0, 0.0).tolerance(Tolerance::Cone(91.0))), "tolerance"),
        (lags.direction(Direction::new(0.0, 0.0).bandwidth(-1.0)), "bandwidth"),
    ] {
        let message = lags.estimate(&samples).unwrap_err().to_string();
        assert!(message.contains(reason), "{message}");
    }
}

/// The variogram that `model` would show along `axis` with no sampling error.
fn exact(model: &Variogram, axis: [f64; 3]) -> ExperimentalVariogram {
    let bin = |index: i32| {
        let distance = 5.0 * f64::from(index);
        let gamma = model.gamma(axis.map(|c| c * distance));
        Bin { lower: distance - 5.0, upper: distance, distance, gamma, pairs: 100 }
    };
    let lags = Lags::new(5.0, 60).direction(Direction::along(axis));
    ExperimentalVariogram { lags, bins: (1..=60).map(bin).collect(), coincident_pairs: 0 }
}

#[test]
fn nested_and_anisotropic_models_are_recovered() {
    for text in [
        "nugget(1) + matern(2, scale=30)",
        "nugget(0.5) + spherical(2, 40) + gaussian(3, 200)",
        "exponential(1, 30) + spherical(2, 110) + spherical(1, 260)",
        "nugget(1) + spherical(4, 250/120/30, azimuth=57, dip=20, roll=25)",
        "nugget(1) + exponential(2, 60/40/20, azimuth=10) + spherical(4, 250/120/90, azimuth=10)",
    ] {
        let truth: Variogram = text.parse().unwrap();
        let range = truth.ellipsoid().unwrap();
        let fit = LeastSquaresFit::new(truth.structures().iter().map(Structure::shape));
        let fit = if range.is_sphere() { fit } else { fit.anisotropic(range.orientation()) };
        let fitted = fit.fit(&range.axes().map(|axis| exact(&truth, axis))).unwrap();
        for lag in [[1.0, 0.0, 0.0], [9.0, -20.0, 4.0], [70.0, 60.0, -10.0]] {
            assert_abs_diff_eq!(fitted.model.gamma(lag), truth.gamma(lag), epsilon = 1e-4);
        }
        assert!(fitted.sill_reached);
    }
}

#[test]
fn a_fit_keeps_a_fixed_nugget_and_owns_up_to_a_missing_sill() {
    let rising = exact(&"nugget(1) + spherical(50, 9000)".parse().unwrap(), [0.0, 1.0, 0.0]);
    let fit = LeastSquaresFit::new([Shape::Spherical]).nugget(1.01);
    let fitted = fit.fit(&[rising]).unwrap();
    assert_eq!((fitted.model.nugget(), fitted.sill_reached), (1.01, false));
    assert!(fit.fit(&[]).unwrap_err().to_string().contains("bins with pairs is 0"));
}

#[test]
fn angles_are_recovered_from_axes() {
    let orientation = Orientation { azimuth: 57.0, dip: -20.0, roll: 25.0 };
    let [major, _, minor] = orientation.axes();
    for sign in [1.0, -1.0] {
        let Orientation { azimuth, dip, roll } =
            Orientation::from_axes(major.map(|c| c * sign), minor);
        assert_abs_diff_eq!([azimuth, dip, roll][..], [57.0, -20.0, 25.0], epsilon = 1e-10);
    }
}
