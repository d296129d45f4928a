use ndarray::{Array2, array};
use orelab_spectra::{Column, Error, OverlapMerge, Spectra, Unit, require_ascending};
use proptest::prelude::*;

fn one(values: &[f64]) -> Spectra {
    let wavelengths = (0..values.len()).map(|band| 400.0 + band as f64).collect();
    Spectra::new(wavelengths, Array2::from_shape_vec((1, values.len()), values.to_vec()).unwrap())
        .unwrap()
}

#[test]
fn only_jobs_that_depend_on_scale_need_a_unit() {
    let percent = one(&[0.8, 45.0]);
    assert!(percent.clone().into_reflectance().unwrap_err().to_string().contains("--unit"));
    assert_eq!(percent.clone().into_relative_reflectance().unwrap(), percent);
    let water_band = one(&[0.4, 0.5, 930.0, 0.5, f64::NAN, 1.3]);
    assert!(water_band.into_reflectance().is_ok());
}

#[test]
fn absorbance_is_decadic() {
    let spectra = one(&[0.0, 1.0, 2.0]).with_unit(Unit::Absorbance).into_reflectance().unwrap();
    approx::assert_abs_diff_eq!(spectra.values(), &array![[1.0, 0.1, 0.01]], epsilon = 1e-16);
}

#[test]
fn appending_leaves_missing_what_one_side_lacks() {
    let mut all = one(&[0.1]).with_column(Column::of_numbers("Fe", vec![61.0])).unwrap();
    all.append(one(&[0.2]).with_depths(vec![3.0]).unwrap()).unwrap();
    all.append(one(&[0.3]).with_column(Column::of_text("Fe", vec!["<1".into()])).unwrap()).unwrap();
    assert_eq!([0, 1, 2].map(|row| all.columns()[0].text(row)), ["61", "", "<1"]);
    assert_eq!(format!("{:?}", all.depths().unwrap()), "[NaN, 3.0, NaN]");
    assert!(matches!(all.append(one(&[0.1, 0.2])), Err(Error::Mixed { .. })));
}

#[test]
fn a_set_that_contradicts_itself_is_neither_built_nor_loaded() {
    assert!(Spectra::new(vec![400.0], array![[0.1, 0.2]]).is_err());
    assert!(Spectra::new(vec![f64::NAN], array![[0.1]]).is_err());
    let saved = serde_json::to_string(&one(&[0.1])).unwrap();
    assert_eq!(serde_json::from_str::<Spectra>(&saved).unwrap(), one(&[0.1]));
    assert!(serde_json::from_str::<Spectra>(&saved.replace("[400.0]", "[]")).is_err());
}

proptest! {
    #![proptest_config(crate::seeded(512))]

    #[test]
    fn any_axis_merges_to_an_ascending_one_of_the_same_span(axis in prop::collection::vec(1..12_u8, 1..9)) {
        let axis: Vec<f64> = axis.into_iter().map(f64::from).collect();
        let merged: Vec<f64> = OverlapMerge::of(&axis).bands.iter().map(|&band| axis[band]).collect();
        prop_assert!(require_ascending(&merged).is_ok());
        prop_assert!(axis.iter().all(|nm| (merged[0]..=merged[merged.len() - 1]).contains(nm)));
    }
}
