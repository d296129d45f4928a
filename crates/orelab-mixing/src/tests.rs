use approx::assert_abs_diff_eq;
use ndarray::{Array2, Axis, array, s};
use orelab_core::{Status, random::stream};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use rand::RngExt;

use crate::*;

fn random_spectra(seed: u64, shape: (usize, usize)) -> Array2<f64> {
    let mut random = stream(seed, 0);
    Array2::from_shape_simple_fn(shape, || random.random_range(0.05..0.95))
}

#[test]
fn fully_constrained_fractions_are_never_negative_at_any_scale() {
    for scale in [1.0, 1e4] {
        let endmembers = array![[0.2, 0.4, 0.6], [0.6, 0.4, 0.2]] * scale;
        let unmixer =
            Unmixer::new(&endmembers, MixingLaw::Reflectance, Constraint::Simplex).unwrap();
        let found = unmixer.unmix(&(array![[0.3, 0.4, 0.5], [0.1, 0.4, 0.7]] * scale)).unwrap();
        assert_abs_diff_eq!(found.weights, array![[0.75, 0.25], [1.0, 0.0]], epsilon = 1e-12);
        let residuals = array![[0.0, 0.0, 0.0], [-0.1, 0.0, 0.1]];
        assert_abs_diff_eq!(found.residuals / scale, residuals, epsilon = 1e-12);
        assert_abs_diff_eq!(found.rmse[1] / scale, (0.02_f64 / 3.0).sqrt(), epsilon = 1e-12);
    }
}

#[test]
fn non_negative_weights_need_not_sum_to_one() {
    let endmembers = array![[0.2, 0.4, 0.6], [0.6, 0.4, 0.2]];
    let unmixer =
        Unmixer::new(&endmembers, MixingLaw::Reflectance, Constraint::NonNegative).unwrap();
    let found = unmixer.unmix(&array![[0.6, 0.8, 1.0], [f64::MAX, 0.8, f64::MAX]]).unwrap();
    assert_abs_diff_eq!(found.weights.row(0), array![1.5, 0.5], epsilon = 1e-12);
    assert_eq!(found.statuses, [Status::Ok, Status::Overflow]);
}

#[test]
fn masked_bands_are_passed_over_and_a_baseline_takes_up_gain_and_slope() {
    let (mut endmembers, truth) = (random_spectra(1, (3, 30)), simplex_grid(3, 30).unwrap());
    let nm: Vec<f64> = (0..30).map(|band| 700.0 + 20.0 * f64::from(band)).collect();
    let mut spectra = MixingLaw::Absorbance.mix(&endmembers, &truth).unwrap();
    spectra *= &ndarray::aview1(&nm).mapv(|nm| 0.8 * (nm / 4000.0).exp());
    (endmembers[[1, 4]], spectra[[3, 7]], spectra[[300, 9]]) = (f64::NAN, f64::NAN, -0.01);
    spectra.slice_mut(s![0, 2..]).fill(f64::NAN);
    let unmixer = Unmixer::new(&endmembers, MixingLaw::Absorbance, Constraint::Simplex).unwrap();
    let found = unmixer.linear_baseline(&nm).unwrap().unmix(&spectra).unwrap();
    assert_abs_diff_eq!(found.weights.slice(s![1.., ..]), truth.slice(s![1.., ..]), epsilon = 1e-9);
    assert_eq!(found.statuses[..2], [Status::MissingInput, Status::Ok]);
    assert!(found.weights[[0, 0]].is_nan() && found.residuals[[3, 7]].is_nan());
}

#[test]
fn classes_mix_in_every_combination() {
    let members = random_spectra(2, (6, 5));
    let classes =
        [members.slice(s![..2, ..]), members.slice(s![2..3, ..]), members.slice(s![3.., ..])];
    let classes = EndmemberClasses::new(&classes, MixingLaw::Absorbance).unwrap();
    assert_eq!((classes.combination_count(), classes.members(4)), (6, vec![1, 0, 1]));
    let all = classes.mix_all(&Array2::eye(3)).unwrap();
    let pure = members.select(Axis(0), &[1, 2, 4]);
    assert_abs_diff_eq!(all.spectra.slice(s![12..15, ..]), pure, epsilon = 1e-14);
    assert_eq!(all.proportions.slice(s![12..15, ..]), Array2::<f64>::eye(3));
    assert_eq!(classes.totals(&Array2::ones((1, 6))).unwrap(), array![[2.0, 1.0, 3.0]]);
}

#[test]
fn bad_input_is_named() {
    let mix = |endmembers: Array2<f64>, shares: Array2<f64>| {
        MixingLaw::Absorbance.mix(&endmembers, &shares).unwrap_err()
    };
    let error = mix(array![[0.5, 0.5], [0.0, 0.5]], array![[0.5, 0.5]]);
    assert!(matches!(error, Error::NotPositive { endmember: 1, band: 0, .. }), "{error}");
    let error = mix(array![[0.5], [0.4]], array![[0.5, 0.5], [60.0, 40.0]]);
    assert!(matches!(error, Error::NotProportions { row: 1 }), "{error}");
    for (classes, divisions) in [(0, 5), (3, 0), (30, 100), (usize::MAX, usize::MAX)] {
        assert!(simplex_grid(classes, divisions).is_err());
    }
}

#[test]
fn angles_in_a_batch_equal_single_ones_and_ignore_brightness() {
    let mut spectra = random_spectra(3, (5, 20));
    spectra[[1, 3]] = f64::NAN;
    spectra.row_mut(4).fill(0.0);
    let angles = spectral_angles(&spectra, &(&spectra * 3.0)).unwrap();
    for ((row, column), angle) in angles.slice(s![..4, ..4]).indexed_iter() {
        let alone = spectral_angle(&spectra.row(row), &spectra.row(column)).unwrap();
        assert_abs_diff_eq!(*angle, alone, epsilon = 1e-12);
        assert_eq!(*angle < 1e-14, row == column);
    }
    assert!(angles.row(4).iter().all(|angle| angle.is_nan()));
}

proptest! {
    #![proptest_config(Config {
        cases: 40, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Config::default()
    })]

    #[test]
    fn unmixing_undoes_mixing_over_a_grid_of_distinct_rows(
        seed: u64,
        classes in 1..6_usize,
        divisions in 1..7_usize,
        law in prop::sample::select(&[MixingLaw::Absorbance, MixingLaw::Reflectance]),
        constraint in prop::sample::select(&[Constraint::Simplex, Constraint::NonNegative]),
    ) {
        let (endmembers, grid) = (random_spectra(seed, (classes, 24)), simplex_grid(classes, divisions).unwrap());
        assert!(grid.outer_iter().map(|row| row.to_vec()).is_sorted_by(|a, b| a < b));
        assert_eq!(grid[[grid.nrows() - 1, 0]], 1.0);
        let spectra = law.mix(&endmembers, &grid).unwrap();
        let found = Unmixer::new(&endmembers, law, constraint).unwrap().unmix(&spectra).unwrap();
        assert_abs_diff_eq!(found.weights, grid, epsilon = 1e-9);
    }
}

#[test]
fn selection_drops_a_lone_point_and_spans_the_rest() {
    let along = |(row, _): (usize, usize)| if row == 7 { 500.0 } else { row as f64 };
    let points = Array2::from_shape_fn((30, 2), along);
    let (dense, means) = local_means(&points, &points, 3).unwrap();
    assert!(dense.iter().copied().eq((0..30).filter(|&row| row != 7)));
    assert_abs_diff_eq!(means.row(28), array![27.0, 27.0], epsilon = 1e-12);
    assert_eq!(most_different(&points, 3), [0, 7, 29]);
    assert_eq!(most_different(&Array2::zeros((2, 2)), 5), [0, 1]);
    let found = corners(&points, 3);
    assert!([found[0].0, found[1].0] == [7, 0] && found[2].1 < 1e-9);
}
