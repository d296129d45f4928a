use proptest::prelude::*;

use super::*;
use crate::{Error, Hull, Removal, remove_hull};

/// The highest chord over each band.
fn slow_hull(nm: &[f64], values: &[f64]) -> Vec<f64> {
    let chord = |left: usize, band: usize, right: usize| {
        let share =
            if left == right { 0.0 } else { (nm[band] - nm[left]) / (nm[right] - nm[left]) };
        values[left] + share * (values[right] - values[left])
    };
    let chords =
        |band| (0..=band).flat_map(move |l| (band..nm.len()).map(move |r| chord(l, band, r)));
    (0..nm.len()).map(|band| chords(band).fold(NAN, f64::max)).collect()
}

proptest! {
    #![proptest_config(cases(200))]

    #[test]
    fn the_hull_is_the_highest_chord_at_any_vector_level(
        seed: u64,
        bands in 0..120_usize,
        noise in prop::sample::select(&[0.0, 1e-3, 0.2]),
        masked in prop::sample::select(&[0.0, 0.1, 0.9]),
    ) {
        let (nm, spectra) = simulated(seed, (2, bands), noise, masked);
        let mut hull = Hull::new(&nm).unwrap();
        let mut baseline = hull.clone().at_baseline();
        for spectrum in spectra.rows() {
            let spectrum = spectrum.to_vec();
            let drawn = hull.draw(&spectrum).unwrap();
            assert_close(drawn, &slow_hull(&nm, &spectrum), 1e-14);
            assert_close(drawn, baseline.draw(&spectrum).unwrap(), 0.0);
        }
    }
}

#[test]
fn a_batch_in_any_layout_equals_single_spectra() {
    let (nm, spectra) = simulated(1, (300, 333), 0.01, 0.01);
    let batch = remove_hull(&nm, &column_major(&spectra)).unwrap();
    let (mut hull, mut alone) = (Hull::new(&nm).unwrap().at_baseline(), vec![0.0; nm.len()]);
    for (spectrum, expected) in spectra.rows().into_iter().zip(batch.rows()) {
        hull.remove(&spectrum.to_vec(), Removal::Quotient, &mut alone).unwrap();
        assert_close(&alone, expected, 0.0);
    }
}

#[test]
fn a_masked_band_does_not_distort_the_hull() {
    for mask in [NAN, f64::INFINITY, f64::NEG_INFINITY] {
        let quotient = remove_hull(&grid(2100.0, 50.0, 5), &row(&[0.5, mask, 0.4, 0.5, 0.5]));
        assert_close(&quotient.unwrap(), &[1.0, NAN, 0.8, 1.0, 1.0], 1e-15);
    }
}

#[test]
fn a_dark_end_band_is_on_the_hull_in_any_unit() {
    for nm in [[0.45, 0.70, 0.75], [450.0, 700.0, 750.0]] {
        let quotient = |first| remove_hull(&nm, &row(&[first, 0.07, 0.46])).unwrap();
        assert_close(&quotient(0.01), &[1.0, 0.07 / 0.385, 1.0], 1e-12);
        assert_close(&quotient(0.0), &[1.0, 0.07 / (0.46 * 5.0 / 6.0), 1.0], 1e-12);
    }
}

#[test]
fn under_a_negative_hull_there_is_a_difference_but_no_quotient() {
    let (mut hull, mut output) = (Hull::new(&[1.0, 2.0, 3.0]).unwrap(), [0.0; 3]);
    hull.remove(&[-1.0, -3.0, -1.0], Removal::Quotient, &mut output).unwrap();
    assert_close(&output, &[1.0, NAN, 1.0], 0.0);
    hull.remove(&[-1.0, -3.0, -1.0], Removal::Difference, &mut output).unwrap();
    assert_eq!(output, [0.0, -2.0, 0.0]);
}

#[test]
fn an_unordered_axis_names_its_band() {
    let error = Hull::new(&[990.0, 1000.0, 1010.0, 1000.0, 1010.0, 1020.0]).unwrap_err();
    assert!(matches!(error, Error::UnorderedBands { band: 3, .. }), "{error}");
    let error = remove_hull(&[1.0, 2.0], &row(&[0.5; 3])).unwrap_err();
    assert!(matches!(error, Error::BandCount { expected: 2, found: 3, .. }), "{error}");
}
