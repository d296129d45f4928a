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
    let [model, forest] = [Method::Unmixing, Method::NoisyForest]
        .map(|method| quick(method).fit(&ore.endmembers().unwrap()).unwrap());
    for (first, last, step, limit) in
        [(451, 2000, 1, 0.02), (451, 2000, 10, 0.03), (740, 1852, 4, 0.05), (400, 2500, 30, 0.11)]
    {
        let bands: Vec<f64> = (first..=last).step_by(step).map(f64::from).collect();
        let errors = [&model, &forest].map(|model| rmse(model, &ore.clone().wavelengths(&bands)));
        assert!(errors[0] < limit && (step > 10 || errors[1] < 0.11), "{errors:?} at {step} nm");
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
    values.slice_mut(s![1, 450..460]).mapv_inplace(|r| 0.7 * r);
    values.slice_mut(s![2, 300..400]).fill(f64::NAN);
    values.row_mut(3).fill(0.0);
    values.slice_mut(s![4.., ..]).fill(0.8);
    values.slice_mut(s![5, 220..230]).fill(0.6);
    let expected = [Ok, Ok, MaskedBands, NotPositive, TooLittleIron, OutsideMixingSpace];
    let as_published = [Ok, SwirAbsorption, MaskedBands, NotPositive, TooLittleIron, Ok];
    for (method, expected) in [(Method::Unmixing, expected), (Method::Paper, as_published)] {
        let found =
            quick(method).fit(&ore.endmembers().unwrap()).unwrap().predict(nm, &values).unwrap();
        assert_eq!(found.statuses, expected);
        assert!(found.flags[1].clay_or_mica && found.flags[0] == Flags::default());
        let estimated = found.proportions.outer_iter().map(|row| row.sum().is_finite());
        assert!(estimated.eq(expected.map(|status| status == Ok)));
    }
}

#[test]
fn a_model_is_the_same_on_any_threads_and_after_saving() {
    let ore = IronOre::new().members(1);
    let fit_on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| quick(Method::Unmixing).fit(&ore.endmembers().unwrap()).unwrap())
    };
    let (model, bytes) = (fit_on(1), to_bytes(&fit_on(2)).unwrap());
    let loaded: IronModel = from_bytes(&bytes).unwrap();
    loaded.validate().unwrap();
    assert_eq!(rmse(&loaded, &ore), rmse(&model, &ore));
    assert_eq!(loaded.endmembers().names(Mineral::Vitreous), ["simulated vitreous 1"]);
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

#[test]
fn one_spectrum_cannot_stand_for_two_minerals() {
    let [red, yellow, _] = Mineral::ALL.map(|mineral| [IronOre::new().specimens(mineral).unwrap()]);
    let error = Endmembers::new(&red, &yellow, &yellow).unwrap_err();
    assert!(matches!(error, Error::SharedEndmember { mineral: Mineral::Ochreous, .. }), "{error}");
}

#[test]
fn scale_and_company_do_not_change_an_answer_and_gaps_hardly_do() {
    let ore = IronOre::new();
    let model = IronBoomerang::new().fit(&ore.endmembers().unwrap()).unwrap();
    let (spectra, _) = ore.mixtures(20).unwrap();
    let predict =
        |values: Array2<f64>| model.predict(spectra.wavelengths(), &values).unwrap().proportions;
    let (plain, mut values) = (predict(spectra.values().clone()), spectra.values().clone());
    assert!(predict(&values * 1e4).abs_diff_eq(&plain, 1e-6));
    assert!(predict(values.select(Axis(0), &[7])).abs_diff_eq(&plain.select(Axis(0), &[7]), 1e-6));
    values.slice_mut(s![..10, 250..270]).fill(f64::NAN);
    values.slice_mut(s![5.., 27]).fill(-0.01);
    assert!(predict(values.clone()).abs_diff_eq(&plain, 0.05));
    for (at, wild) in [f64::MAX, f64::INFINITY, f64::MIN_POSITIVE].into_iter().enumerate() {
        values.slice_mut(s![at, 100..140]).fill(wild);
    }
    assert!(predict(values).iter().all(|share| share.is_nan() || (0.0..=1.0).contains(share)));
}

#[test]
fn three_hematites_make_the_paper_s_twelve_cases() {
    let (one, three) = (IronOre::new().members(1), IronOre::new().members(3));
    let [ochreous, vitreous] =
        [Mineral::Ochreous, Mineral::Vitreous].map(|m| [one.specimens(m).unwrap()]);
    let endmembers =
        Endmembers::new(&[three.specimens(Mineral::Hematite).unwrap()], &ochreous, &vitreous);
    let laws = quick(Method::Paper).compare_laws(&endmembers.unwrap(), Monitor::default()).unwrap();
    assert_ne!(laws[0].errors, laws[1].errors);
    for HematiteCases { cases, errors, .. } in laws {
        assert_eq!((cases.len(), errors.rmse.dim()), (12, (12, 3)));
        assert!(
            cases.iter().all(|(trained, tested)| tested.iter().all(|name| !trained.contains(name)))
        );
        // The third case is tested on the hematites of the first two together.
        let squares = errors.rmse.pow2();
        assert!((&squares.row(0) + &squares.row(1)).abs_diff_eq(&(2.0 * &squares.row(2)), 1e-12));
    }
    let lone = one.endmembers().unwrap();
    assert!(quick(Method::Paper).leave_hematites_out(&lone, Monitor::default()).is_err());
}

fn picked(spectra: &Spectra) -> Endmembers {
    let mut sample = CoreSample::new();
    sample.add(spectra).unwrap();
    sample.pick(Endmembers::default()).unwrap()
}

#[test]
fn picking_is_not_led_astray_by_outliers() {
    let ore = IronOre::new().members(1);
    let core = ore.core(5).unwrap().spectra;
    let mut values = core.values().clone();
    // Three spectra beyond the tips, and some that are no ore at all.
    for (row, shift) in [(300, 5), (310, 4), (60, -10)] {
        let moved = |band: usize| core.values()[[row, band.saturating_add_signed(shift).min(530)]];
        values.row_mut(row).assign(&ndarray::Array1::from_shape_fn(531, moved));
    }
    values.slice_mut(s![100..120, ..]).fill(0.3);
    let spoilt = core.clone().with_values(core.wavelengths().to_vec(), values).unwrap();
    let error = rmse(&IronBoomerang::new().fit(&picked(&spoilt)).unwrap(), &ore);
    assert!(error < 0.025, "{error}");
}

#[test]
fn a_mineral_without_a_tip_is_never_invented() {
    let ore = IronOre::new().members(1);
    for missing in Mineral::ALL {
        let first = |row: usize| (row as f64 / 100.0 - 0.5).clamp(0.0, 1.0);
        let mut truth = Array2::zeros((200, 3));
        for (row, mut shares) in truth.outer_iter_mut().enumerate() {
            shares[(missing as usize + 1) % 3] = first(row);
            shares[(missing as usize + 2) % 3] = 1.0 - first(row);
        }
        let core = ore.mix(&truth).unwrap();
        let endmembers = picked(&core);
        assert_eq!(endmembers.unresolved(), [missing]);
        let found = IronBoomerang::new().fit(&endmembers).unwrap().predict_spectra(core).unwrap();
        assert!(found.statuses.iter().all(|&status| status == IronStatus::PartlyResolved));
        for ((row, at), share) in found.proportions.indexed_iter() {
            assert!(if at == missing as usize {
                share.is_nan()
            } else {
                (share - truth[[row, at]]).abs() < 0.05
            });
        }
    }
    let hematite = ore.mix(&ndarray::Array2::from(vec![[1.0, 0.0, 0.0]; 50])).unwrap();
    let found = IronBoomerang::new().fit(&picked(&hematite)).unwrap().predict_spectra(hematite);
    assert_eq!(found.unwrap().statuses, [IronStatus::Unresolved; 50]);
}
