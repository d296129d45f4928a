use ndarray::{Axis, array, s};
use orelab_core::encoding::{from_bytes, to_bytes};
use orelab_core::{Transform, conformance};
use proptest::prelude::*;

use super::*;
use crate::{Preprocessing, PreprocessingModel, Removal, SavitzkyGolay, Splice, SpliceCorrection};
use crate::{Step, WhiteReference, Window};

fn run(nm: &[f64], step: impl Into<Step>, values: &[f64]) -> Array2<f64> {
    Preprocessing::new(nm).then(step).apply(&row(values)).unwrap()
}

#[test]
fn savitzky_golay_matches_scipy_1_17() {
    let (nm, values) =
        (grid(400.0, 2.0, 9), [0.31, 0.35, 0.32, 0.40, 0.47, 0.44, 0.52, 0.49, 0.58]);
    let smooth = [
        0.320285714286,
        0.320857142857,
        0.345714285714,
        0.397428571429,
        0.444285714286,
        0.476857142857,
        0.481428571429,
        0.517714285714,
        0.572571428571,
    ];
    assert_close(&run(&nm, SavitzkyGolay::new(5, 2), &values), &smooth, 1e-12);
    let curvature = [
        0.004821428571,
        0.003571428571,
        0.002321428571,
        0.001071428571,
        -0.001190476190,
        -0.001369047619,
        0.003630952381,
        0.008630952381,
        0.013630952381,
    ];
    assert_close(&run(&nm, SavitzkyGolay::new(7, 3).derivative(2), &values), &curvature, 1e-12);
}

#[test]
fn savitzky_golay_never_crosses_a_gap_of_any_kind() {
    let (nm, filter) = (grid(1000.0, 1.0, 60), SavitzkyGolay::new(11, 2));
    let stepped: Vec<f64> = nm.iter().map(|&nm| if nm < 1030.0 { 0.2 } else { 0.8 }).collect();
    let one_band = vec![Window::new(1029.5, 1030.5)];
    for gap in [Step::Mask(one_band.clone()), Step::Drop(one_band)] {
        let gapped = Preprocessing::new(&nm).then(gap);
        let smoothed = gapped.clone().then(filter).apply(&row(&stepped)).unwrap();
        assert_close(&smoothed, &gapped.apply(&row(&stepped)).unwrap(), 1e-12);
    }
    let jumping = [grid(1000.0, 1.0, 30), grid(1100.0, 1.0, 30)].concat();
    assert_close(&run(&jumping, filter, &stepped), &stepped, 1e-12);
    let lone = run(&nm[..3], filter.derivative(1), &[NAN, 0.5, NAN]);
    assert_close(&lone, &[NAN; 3], 0.0);
}

#[test]
fn two_splices_are_levelled_in_one_call() {
    let nm = grid(350.0, 1.0, 2151);
    let level = |&nm: &f64| [0.50, 0.52, 0.49][usize::from(nm > 1000.0) + usize::from(nm > 1800.0)];
    let stepped: Vec<f64> = nm.iter().map(level).collect();
    let ramp: Vec<f64> = nm.iter().map(|nm| nm / 3000.0).collect();
    for correction in [SpliceCorrection::Ratio, SpliceCorrection::Offset] {
        let splice = Splice::new(&[1000.0, 1800.0], correction);
        for (anchor, level) in [0.50, 0.52, 0.49].into_iter().enumerate() {
            assert_close(&run(&nm, splice.clone().anchor(anchor), &stepped), &[level; 2151], 1e-12);
        }
        assert_close(&run(&nm, splice, &ramp), &ramp, 1e-12);
    }
}

#[test]
fn counts_from_two_sensors_become_one_mean_reflectance() {
    let model = Preprocessing::new(&[980.0, 1000.0, 1020.0, 990.0, 1010.0, 1030.0])
        .then(Step::AverageReplicates(2))
        .then(WhiteReference::new(&[410.0, 410.0, 410.0, 810.0, 810.0, 10.0]).dark(&[10.0; 6]))
        .then(Step::JoinSensors { vnir_bands: 3, at_nm: 1000.0 })
        .learn(&Array2::zeros((0, 6)))
        .unwrap();
    let counts = array![[100.0, 210.0, 1.0, 1.0, 610.0, 9.0], [120.0, NAN, 1.0, 1.0, 610.0, 9.0]];
    assert_eq!(model.output_wavelengths(), [980.0, 1000.0, 1010.0, 1030.0]);
    assert_close(&model.apply(&counts).unwrap(), &[0.25, 0.5, 0.75, NAN], 0.0);
    assert!(model.apply(&counts.slice(s![..1, ..])).is_err());
}

#[test]
fn snv_passes_over_masked_bands_and_has_no_answer_for_a_constant() {
    let nm = grid(400.0, 1.0, 4);
    assert_close(
        &run(&nm, Step::Snv, &[NAN, 1e9, 1e9 + 2.0, 1e9 + 4.0]),
        &[NAN, -1.0, 0.0, 1.0],
        0.0,
    );
    assert_close(&run(&nm, Step::Snv, &[0.1; 4]), &[NAN; 4], 0.0);
}

#[test]
fn msc_corrects_new_spectra_to_the_training_mean() {
    let (nm, training) = simulated(2, (5, 37), 0.1, 0.0);
    let model =
        Preprocessing::new(&nm).then(Step::Absorbance).then(Step::Msc).fit(&training).unwrap();
    let mut mean = training.mapv(|r| -r.log10()).mean_axis(Axis(0)).unwrap().insert_axis(Axis(0));
    mean[[0, 9]] = NAN;
    let scattered = mean.mapv(|absorbance| 10_f64.powf(-(0.2 + 1.7 * absorbance)));
    assert_close(&model.apply(&scattered).unwrap(), &mean, 1e-12);
}

#[test]
fn absorbance_matches_the_standard_logarithm() {
    let mut values: Vec<f64> = (-3000..3000).map(|at| 1.26_f64.powi(at)).collect();
    values.extend(grid(0.5, 1e-3, 1500));
    let found = run(&grid(1.0, 1.0, values.len()), Step::Absorbance, &values);
    for (found, value) in found.iter().zip(&values) {
        assert!((found + value.log10()).abs() <= 1e-15 * found.abs(), "{value}");
    }
    let undefined = run(&grid(1.0, 1.0, 4), Step::Absorbance, &[0.0, -0.1, NAN, f64::INFINITY]);
    assert_close(&undefined, &[NAN; 4], 0.0);
}

#[test]
fn a_saved_chain_gives_the_same_at_any_vector_level() {
    let (nm, spectra) = simulated(3, (200, 203), 0.01, 0.003);
    let model = Preprocessing::new(&nm)
        .then(WhiteReference::new(&[2.0; 203]).panel(&[0.99; 203]))
        .then(Splice::new(&[700.0], SpliceCorrection::Ratio))
        .then(Step::Keep(Window::new(420.0, 1190.0)))
        .then(Step::Mask(vec![Window::new(900.0, 950.0)]))
        .then(SavitzkyGolay::new(9, 3))
        .then(Step::Absorbance)
        .then(Step::Msc)
        .then(Step::Hull(Removal::Difference))
        .then(Step::Snv)
        .learn(&spectra)
        .unwrap();
    let batch = model.apply(&column_major(&spectra)).unwrap();
    assert!(batch.iter().filter(|value| value.is_finite()).count() > batch.len() * 9 / 10);
    let loaded: PreprocessingModel = from_bytes(&to_bytes(&model).unwrap()).unwrap();
    let (mut baseline, mut alone) = (loaded.preprocessor().at_baseline(), vec![0.0; batch.ncols()]);
    for (spectrum, expected) in spectra.rows().into_iter().zip(batch.rows()) {
        baseline.apply(&spectrum.to_vec(), &mut alone).unwrap();
        assert_close(&alone, expected, 0.0);
    }
}

#[test]
fn a_chain_is_a_conforming_transform() {
    let chain = Preprocessing::new(&[400.0, 410.0, 430.0]);
    conformance::check_transform(&chain.clone().then(Step::Msc)).unwrap();
    let masking = chain.clone().then(Step::Mask(Vec::new()));
    assert!(masking.fit(&row(&[0.1, 0.2, 0.3])).unwrap_err().to_string().contains("Drop"));
    let smooth = chain.then(SavitzkyGolay::new(3, 1)).then(Step::Hull(Removal::Difference));
    conformance::check_transform(&smooth).unwrap();
}

#[test]
fn steps_that_do_not_suit_the_bands_are_refused() {
    let steps: [Step; 8] = [
        SavitzkyGolay::new(4, 2).into(),
        SavitzkyGolay::new(3, 3).into(),
        SavitzkyGolay::new(3, 1).derivative(2).into(),
        Splice::new(&[1000.0], SpliceCorrection::Ratio).into(),
        WhiteReference::new(&[1.0]).into(),
        Step::Keep(Window::new(1.0, 2.0)),
        Step::JoinSensors { vnir_bands: 9, at_nm: 410.0 },
        Step::AverageReplicates(0),
    ];
    for step in steps {
        let chain = Preprocessing::new(&[400.0, 410.0, 420.0]).then(step);
        assert!(chain.learn(&row(&[0.1, 0.2, 0.3])).is_err(), "{chain:?}");
    }
}

proptest! {
    #![proptest_config(cases(100))]

    #[test]
    fn savitzky_golay_is_exact_for_a_cubic_on_uneven_bands(
        seed: u64,
        bands in 4..80_usize,
        half in 2..9_usize,
    ) {
        let (nm, _) = simulated(seed, (0, bands), 0.0, 0.0);
        let cubic: Vec<f64> = nm.iter().map(|nm| (nm / 500.0).powi(3)).collect();
        let slope: Vec<f64> = nm.iter().map(|nm| 3.0 * (nm / 500.0).powi(2) / 500.0).collect();
        let filter = SavitzkyGolay::new(2 * half + 1, 3);
        assert_close(&run(&nm, filter, &cubic), &cubic, 1e-12);
        assert_close(&run(&nm, filter.derivative(1), &cubic), &slope, 1e-12);
    }
}
