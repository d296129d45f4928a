use std::f64::consts::{LN_2, TAU};

use approx::assert_abs_diff_eq;
use proptest::prelude::*;

use super::*;
use crate::{Absorption, Continuum, Error, Feature, FeatureStatus, Fit, Window};

const FITS: [Fit; 4] = [Fit::Band, Fit::Parabola, Fit::Local, Fit::Polynomial(4)];

fn gaussian(nm: f64, centre: f64, sigma: f64) -> f64 {
    (-0.5 * ((nm - centre) / sigma).powi(2)).exp()
}

fn whole(nm: &[f64]) -> Absorption {
    Absorption::new(Window::new(nm[0], nm[nm.len() - 1]))
}

fn measure(parameters: Absorption, nm: &[f64], curve: impl FnMut(f64) -> f64) -> Feature {
    let spectrum: Vec<f64> = nm.iter().copied().map(curve).collect();
    parameters.finder(nm).unwrap().deepest(&spectrum).unwrap()
}

fn numbers(f: &Feature) -> [f64; 7] {
    [f.wavelength, f.depth, f.fwhm, f.asymmetry, f.area, f.left_shoulder, f.right_shoulder]
}

#[test]
fn a_gaussian_on_a_slope_has_its_known_metrics() {
    let nm = grid(740.0, 2.0, 311);
    let found =
        measure(whole(&nm), &nm, |nm| nm / 2000.0 * (1.0 - 0.3 * gaussian(nm, 1001.3, 40.0)));
    assert_eq!(found.status, FeatureStatus::Ok);
    assert_abs_diff_eq!(found.wavelength, 1001.3, epsilon = 0.01);
    assert_abs_diff_eq!(found.depth, 0.3, epsilon = 1e-4);
    assert_abs_diff_eq!(found.fwhm, 40.0 * (8.0 * LN_2).sqrt(), epsilon = 0.03);
    assert_abs_diff_eq!(found.asymmetry, 0.0, epsilon = 1e-3);
    assert_abs_diff_eq!(found.area, 0.3 * 40.0 * TAU.sqrt(), epsilon = 1e-3);
}

#[test]
fn a_wider_long_side_gives_positive_asymmetry() {
    let nm = [700.0, 800.0, 900.0, 1200.0, 1300.0];
    let found = whole(&nm).minimum_by(Fit::Band).measure(&nm, &row(&[0.9, 1.0, 0.6, 1.0, 0.9]));
    let expected = [900.0, 0.4, 200.0, 0.5, 80.0, 800.0, 1200.0];
    assert_close(&numbers(&found.unwrap()[0]), &expected, 1e-9);
}

#[test]
fn a_parabola_is_finer_than_the_bands_even_if_they_are_uneven() {
    let nm = grid(2190.0, 10.0, 3);
    let removed = whole(&nm).continuum(Continuum::AlreadyRemoved);
    let found = removed.measure(&nm, &row(&[0.90, 0.80, 0.85])).unwrap()[0];
    assert_abs_diff_eq!(found.wavelength, 2200.0 + 5.0 / 3.0, epsilon = 1e-9);
    assert_eq!(found.status, FeatureStatus::OpenFlank);
    let found =
        measure(removed, &[2190.0, 2197.0, 2210.0], |nm| 0.5 + (nm - 2199.0).powi(2) / 999.0);
    assert_abs_diff_eq!(found.wavelength, 2199.0, epsilon = 1e-9);
}

#[test]
fn a_whole_window_polynomial_finds_a_quartic_s_minimum() {
    let nm = grid(776.0, 4.0, 69);
    let quartic = |t: f64| 0.4 + t * t * (0.1 + 0.02 * t + 0.05 * t * t);
    for degree in [4, 12] {
        let fit =
            whole(&nm).continuum(Continuum::AlreadyRemoved).minimum_by(Fit::Polynomial(degree));
        let found = measure(fit, &nm, |nm| quartic((nm - 901.5) / 100.0));
        assert_close(&[found.wavelength, found.depth], &[901.5, 1.0 - quartic(-0.015)], 1e-7);
    }
}

#[test]
fn the_local_fit_resists_noise_that_a_parabola_follows() {
    let nm = grid(740.0, 4.0, 156);
    let mean_error = |fit| {
        let mut random = stream(0, 0);
        let mut noisy = |nm| 1.0 - 0.3 * gaussian(nm, 1000.0, 80.0) + 0.01 * random.random::<f64>();
        let error = |_| measure(whole(&nm).minimum_by(fit), &nm, &mut noisy).wavelength - 1000.0;
        (0..100).map(error).map(f64::abs).sum::<f64>() / 100.0
    };
    assert!(3.0 * mean_error(Fit::Local) < mean_error(Fit::Parabola));
}

#[test]
fn each_bad_spectrum_gets_a_status_and_the_rest_go_on() {
    use FeatureStatus::*;
    let nm = grid(740.0, 4.0, 156);
    let band = |nm: f64| 0.5 - 0.2 * gaussian(nm, 900.0, 50.0);
    let except = |from: f64, to: f64, value: f64| {
        move |nm: f64| if (from..=to).contains(&nm) { value } else { band(nm) }
    };
    let curves: [(&dyn Fn(f64) -> f64, _); 7] = [
        (&band, Ok),
        (&|nm| nm / 3000.0, Flat),
        (&|_| NAN, Masked),
        (&except(860.0, 940.0, NAN), Masked),
        (&except(1100.0, 1360.0, NAN), Masked),
        (&except(1110.0, 1160.0, NAN), Ok),
        (&except(1200.0, 1200.0, -9999.0), NotPositive),
    ];
    let spectra =
        Array2::from_shape_fn((curves.len(), nm.len()), |(row, at)| curves[row].0(nm[at]));
    for (found, (_, status)) in whole(&nm).measure(&nm, &spectra).unwrap().iter().zip(&curves) {
        assert_eq!((found.status, found.wavelength.is_finite()), (*status, *status == Ok));
    }
    let falling = measure(whole(&nm).continuum(Continuum::AlreadyRemoved), &nm, |nm| 700.0 / nm);
    assert_eq!(falling.status, EdgeMinimum);
}

#[test]
fn several_features_come_deepest_first_and_share_a_saddle() {
    let nm = grid(2100.0, 1.0, 301);
    let dips = [(2207.0, 0.4), (2165.0, 0.25), (2320.0, 0.05), (2370.0, 0.005)];
    let curve =
        |&nm| 1.0 - dips.iter().map(|&(at, depth)| depth * gaussian(nm, at, 9.0)).sum::<f64>();
    let spectra = row(&Vec::from_iter(nm.iter().map(curve)));
    let found = &whole(&nm).measure_all(&nm, &spectra).unwrap()[0];
    assert_close(found.iter().map(|f| &f.wavelength), &[2207.0, 2165.0, 2320.0], 0.05);
    assert_eq!(found[1].right_shoulder, found[0].left_shoulder);
    assert_abs_diff_eq!(found[0].area + found[1].area, 0.65 * 9.0 * TAU.sqrt(), epsilon = 0.01);
    let none = whole(&nm).min_prominence(0.5).measure_all(&nm, &spectra).unwrap();
    assert_eq!(Vec::from_iter(none[0].iter().map(|f| f.status)), [FeatureStatus::Flat]);
}

#[test]
fn a_window_that_the_bands_cannot_serve_is_refused() {
    let iron = Absorption::new(Window::IRON_OXIDE);
    assert!(matches!(iron.finder(&grid(325.0, 1.0, 751)), Err(Error::WindowNotCovered { .. })));
    assert!(matches!(
        iron.finder(&[650.0, 865.0, 1610.0]),
        Err(Error::TooFewBands { found: 1, .. })
    ));
    assert!(matches!(iron.finder(&[]), Err(Error::TooFewBands { found: 0, .. })));
    assert!(iron.minimum_by(Fit::Polynomial(13)).finder(&grid(400.0, 4.0, 500)).is_err());
}

#[test]
fn windows_and_fits_parse() {
    assert_eq!("776:1050".parse::<Window>().unwrap(), Window::new(776.0, 1050.0));
    assert_eq!("Polynomial:4".parse::<Fit>().unwrap(), Fit::Polynomial(4));
    assert!(
        ["900", "900:800", "nan:900", "1:inf"].iter().all(|text| text.parse::<Window>().is_err())
    );
    assert!(
        ["polynomial", "polynomial:1", "spline"].iter().all(|text| text.parse::<Fit>().is_err())
    );
}

proptest! {
    #![proptest_config(cases(100))]

    #[test]
    fn metrics_ignore_scale_layout_and_vector_level(
        seed: u64,
        bands in 6..200_usize,
        fit in prop::sample::select(&FITS),
    ) {
        let (nm, spectra) = simulated(seed, (4, bands), 0.01, 0.02);
        let parameters = whole(&nm).minimum_by(fit);
        let mut baseline = parameters.finder(&nm).unwrap().at_baseline();
        let batch = parameters.measure(&nm, &column_major(&(&spectra * 128.0))).unwrap();
        for (spectrum, found) in spectra.rows().into_iter().zip(&batch) {
            let alone = baseline.deepest(&spectrum.to_vec()).unwrap();
            assert_eq!(alone.status, found.status);
            assert_close(&numbers(&alone), &numbers(found), 0.0);
            if found.status == FeatureStatus::Ok {
                assert!(numbers(found).iter().all(|value| value.is_finite()));
                assert!((found.left_shoulder..=found.right_shoulder).contains(&found.wavelength));
            }
        }
    }

    #[test]
    fn a_feature_called_ok_is_finite_whatever_the_values(
        values in prop::collection::vec(
            prop::sample::select(&[NAN, 0.2, 0.5, 0.5, 1.0, 3.0, 1e-320, 1e300, f64::MAX]),
            5..24,
        ),
        fit in prop::sample::select(&FITS),
        continuum in prop::sample::select(&[Continuum::Hull, Continuum::AlreadyRemoved]),
    ) {
        let nm = grid(400.0, 10.0, values.len());
        let mut finder = whole(&nm).minimum_by(fit).continuum(continuum).finder(&nm).unwrap();
        let mut features = finder.all(&values).unwrap();
        features.push(finder.deepest(&values).unwrap());
        for feature in features.iter().filter(|feature| feature.status == FeatureStatus::Ok) {
            assert!(numbers(feature).iter().all(|value| value.is_finite()), "{feature:?}");
        }
    }
}
