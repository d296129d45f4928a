use approx::assert_abs_diff_eq;
use ndarray::{Array2, ShapeBuilder, array};
use orelab_spectra::{Band, Resampler, Response, RowWeight, Sensor};
use proptest::prelude::*;

fn apply(source: &[f64], sensor: &Sensor, spectrum: impl Fn(f64) -> f64) -> Vec<f64> {
    let values: Vec<f64> = source.iter().map(|&nm| spectrum(nm)).collect();
    let mut bands = vec![0.0; sensor.bands.len()];
    Resampler::new(source, sensor).unwrap().apply_into(&values, &mut bands).unwrap();
    bands
}

#[test]
fn interpolation_neither_extrapolates_nor_bridges_a_missing_value() {
    let plan =
        Resampler::interpolating(&[400., 410., 420.], &[399., 400., 402.5, 410., 410.1, 421.]);
    let plan = plan.unwrap();
    let bands = plan.apply(&array![[1.0, 3.0, f64::NAN]]).unwrap();
    assert_eq!(format!("{bands}"), "[[NaN, 1, 1.5, 3, NaN, NaN]]");
    assert_eq!(plan.uncovered(), [0, 5]);
}

#[test]
fn bands_that_were_cut_out_of_the_axis_are_not_invented() {
    let source = [1330., 1340., 1460., 1470.];
    assert!(apply(&source, &Sensor::points(&[1400.0]), |_| 0.5)[0].is_nan());
    assert_eq!(apply(&Sensor::landsat8().centres(), &Sensor::points(&[1400.0]), |_| 0.5), [0.5]);
}

#[test]
fn two_gaussians_convolve_as_theory_says() {
    let source: Vec<f64> = (0..4000).map(|step| 2000.0 + 0.1 * f64::from(step)).collect();
    let line = |nm: f64| (-4.0 * ((nm - 2200.0) / 30.0).powi(2)).exp2();
    let bands = apply(&source, &Sensor::gaussian(&[2200., 2225.], &[40., 40.]).unwrap(), line);
    // Widths add in squares, to 50, and the area is kept.
    assert_abs_diff_eq!(bands[..], [0.6, 0.3], epsilon = 1e-5);
}

#[test]
fn uneven_rows_of_a_curve_are_integrated_unless_counted_equally() {
    let band =
        |rows| Band::from_curve("a", vec![400., 401., 402., 410.], vec![1.0; 4], rows).unwrap();
    let sensor = Sensor { bands: vec![band(RowWeight::Integrated), band(RowWeight::Equal)] };
    assert_abs_diff_eq!(
        apply(&[390., 420.], &sensor, |nm| nm)[..],
        [405.0, 403.25],
        epsilon = 1e-10
    );
    assert_abs_diff_eq!(sensor.centres()[..], [405.0, 403.25], epsilon = 1e-10);
}

#[test]
fn bad_bands_and_grids_are_refused() {
    for width in [0.0, -1.0, f64::NAN] {
        assert!(Resampler::new(&[400.0], &Sensor::gaussian(&[400.0], &[width]).unwrap()).is_err());
    }
    assert!(Band::from_curve("a", vec![400., 410.], vec![0., 0.], RowWeight::Equal).is_err());
    assert!(Sensor::grid(400.0, 2500.0, 1e-9, Response::Point).is_err());
    assert_eq!(Sensor::grid(400.0, 400.3, 0.1, Response::Point).unwrap().centres()[3], 400.3);
    assert!(
        Resampler::interpolating(&[400.0], &[400.0]).unwrap().apply(&array![[1., 2.]]).is_err()
    );
}

proptest! {
    #![proptest_config(crate::seeded(32))]

    #[test]
    fn a_straight_line_keeps_its_value_on_any_axis(steps in prop::collection::vec(2.0..20.0, 400), width in 0.5..80.0) {
        let source: Vec<f64> = steps.iter().scan(300.0, |nm, step: &f64| { *nm += step; Some(*nm) }).collect();
        for response in [Response::Point, Response::Gaussian { fwhm: width }, Response::Flat { width }] {
            let sensor = Sensor::grid(500.0, 900.0, 33.0, response).unwrap();
            assert_abs_diff_eq!(apply(&source, &sensor, |nm| nm)[..], sensor.centres()[..], epsilon = 1e-3);
        }
    }

    #[test]
    fn a_batch_in_any_layout_equals_its_spectra_one_by_one(rows in 0..200_usize, hole in 0..150_usize) {
        let source: Vec<f64> = (0..150).map(|band| 400.0 + 4.0 * f64::from(band)).collect();
        let cell = |(row, band)| if band == (hole + row) % 150 { f64::NAN } else { ((row * band) as f64).sin() };
        let spectra = Array2::from_shape_fn((rows, 150).f(), cell);
        let plan = Resampler::new(&source, &Sensor::sentinel2()).unwrap();
        for (spectrum, batch) in spectra.outer_iter().zip(plan.apply(&spectra).unwrap().outer_iter()) {
            let mut single = [0.0; 13];
            plan.apply_into(&spectrum.to_vec(), &mut single).unwrap();
            prop_assert!(single.iter().zip(batch).all(|(a, b)| a.to_bits() == b.to_bits()));
        }
    }
}
