use std::ops::ControlFlow;

use ndarray::{Array2, Axis, s};
use orelab_core::Monitor;
use orelab_core::encoding::{from_bytes, to_bytes};
use orelab_spectra::{Quantity, Spectra};

use super::*;
use crate::simulate::IronOre;

fn quick(method: Method) -> IronBoomerang {
    IronBoomerang::new().method(method).trees(10)
}

fn rmse(model: &IronModel, ore: &IronOre) -> f64 {
    let (spectra, truth) = ore.mixtures(200).unwrap();
    let found = model.predict(spectra.wavelengths(), spectra.values()).unwrap().proportions;
    assert!(found.sum_axis(Axis(1)).iter().all(|sum| (sum - 1.0).abs() < 1e-9));
    (found - truth).pow2().mean().unwrap().sqrt()
}

#[test]
fn simulated_minerals_lie_in_the_boomerang_s_order() {
    let endmembers = IronOre::new().endmembers().unwrap();
    let [hematite, ochreous, vitreous] = Mineral::ALL.map(|mineral| {
        boomerang_metrics(endmembers.wavelengths(), &endmembers.reflectance(mineral)).unwrap()[0]
    });
    let bands = [hematite, ochreous, vitreous].map(|metrics| metrics.iron_oxide);
    assert!(
        bands.is_sorted_by_key(|band| band.wavelength) && bands.is_sorted_by_key(|band| band.fwhm)
    );
    assert!((860.0..900.0).contains(&bands[0].wavelength) && bands[2].wavelength < 1020.0);
    assert!(vitreous.swir_drop_off > ochreous.swir_drop_off + 0.02);
}

#[test]
fn a_model_serves_other_instruments() {
    let ore = IronOre::new();
    let model = quick(Method::NoisyForest).fit(&ore.endmembers().unwrap()).unwrap();
    for step in [1, 4, 10] {
        let bands: Vec<f64> = (451..2000).step_by(step).map(f64::from).collect();
        let error = rmse(&model, &ore.clone().wavelengths(&bands));
        assert!(error < 0.11, "{error} at {step} nm");
    }
    let vnir = Spectra::new(vec![400.0, 800.0, 900.0, 1000.0], Array2::ones((1, 4))).unwrap();
    assert!(matches!(model.predict_spectra(vnir), Err(Error::Bands { count: 4, .. })));
}

#[test]
fn only_the_paper_masks_clay_and_bad_spectra_get_reasons() {
    use IronStatus::*;
    let ore = IronOre::new().noise(0.0);
    let (spectra, _) = ore.mixtures(6).unwrap();
    let (nm, mut values) = (spectra.wavelengths(), spectra.values().clone());
    values.slice_mut(s![1, 452..460]).mapv_inplace(|r| 0.7 * r);
    values.slice_mut(s![2, 300..400]).fill(f64::NAN);
    values.row_mut(3).fill(0.0);
    values.slice_mut(s![4.., ..]).fill(0.8);
    values.slice_mut(s![5, 220..230]).fill(0.6);
    let expected = [Ok, Ok, MaskedBands, NotPositive, TooLittleIron, OutsideMixingSpace];
    let as_published = [Ok, SwirAbsorption, MaskedBands, NotPositive, TooLittleIron, Ok];
    for (method, expected) in [(Method::NoisyForest, expected), (Method::Paper, as_published)] {
        let found =
            quick(method).fit(&ore.endmembers().unwrap()).unwrap().predict(nm, &values).unwrap();
        assert_eq!(found.statuses, expected);
        let estimated = found.proportions.outer_iter().map(|row| row.sum().is_finite());
        assert!(estimated.eq(expected.map(|status| status == Ok)));
    }
}

#[test]
fn a_model_is_the_same_on_any_threads_and_after_saving() {
    let ore = IronOre::new().members(1);
    let fit_on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| {
            quick(Method::NoisyForest).trees(3).fit(&ore.endmembers().unwrap()).unwrap()
        })
    };
    let (model, bytes) = (fit_on(1), to_bytes(&fit_on(2)).unwrap());
    let loaded: IronModel = from_bytes(&bytes).unwrap();
    loaded.validate().unwrap();
    assert_eq!(rmse(&loaded, &ore), rmse(&model, &ore));
    assert_eq!(loaded.endmember_names(Mineral::Vitreous), ["simulated vitreous 1"]);
}

#[test]
fn the_paper_s_test_scores_twenty_folds_and_can_be_cancelled() {
    let endmembers = IronOre::new().members(1).endmembers().unwrap();
    let errors = quick(Method::Paper).paper_test(&endmembers, Monitor::default()).unwrap();
    assert_eq!(errors.rmse.dim(), (20, 3));
    assert!(errors.mean().iter().all(|rmse| (0.005..0.06).contains(rmse)), "{errors:?}");
    assert!(errors.standard_deviation().iter().all(|&spread| spread > 0.0));
    let stop = Monitor::new(&|_| ControlFlow::Break(()));
    assert!(quick(Method::Paper).train(&endmembers, stop).is_err());
}

#[test]
fn a_bad_endmember_is_named() {
    let good = [IronOre::new().specimens(Mineral::Hematite).unwrap()];
    let changed =
        |values| good[0].clone().with_values(good[0].wavelengths().to_vec(), values).unwrap();
    let complaint = |sets: &[Spectra]| Endmembers::new(&good, sets, &good).unwrap_err().to_string();
    assert!(complaint(&[]).contains("no usable ochreous"));
    let flat = changed(Array2::from_elem(good[0].values().dim(), 0.5));
    assert!(
        complaint(&[flat])
            .contains("\"simulated hematite 1\" cannot be measured (too_little_iron)")
    );
    let percent = changed(good[0].values() * 100.0).with_quantity(Quantity::Unstated);
    assert!(complaint(&[percent]).contains("--unit"));
}
