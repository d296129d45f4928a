use std::sync::LazyLock;

use approx::assert_abs_diff_eq;
use ndarray::{Array2, ArrayRef2, Axis, array, s};
use orelab_core::Monitor;
use orelab_core::random::stream;
use orelab_features::Window;
use orelab_spectra::{Resampler, Sensor, Spectra};
use orelab_table::Table;
use rand::seq::SliceRandom;

use super::model::{Content, Estimator};
use super::*;
use crate::model_file::Model;
use crate::simulate::assayed_spectra;

/// 80 samples to calibrate on, then 200 new ones.
static ORE: LazyLock<Assayed> = LazyLock::new(|| assayed_spectra(280, 0).unwrap());
static ON_LANDSAT: LazyLock<Findings> =
    LazyLock::new(|| run(quick().sensor(Sensor::landsat8()), &ore(0..80, &[0])));
static IN_FULL: LazyLock<Findings> = LazyLock::new(|| run(Study::new(), &ore(0..80, &[0, 1, 2])));

fn quick() -> Study {
    Study::new().learners([Learner::KernelRidge]).folds(4)
}

fn run(calibration: Study, samples: &Assayed) -> Findings {
    calibration.run(samples, Monitor::default()).unwrap()
}

fn ore(rows: std::ops::Range<usize>, targets: &[usize]) -> Assayed {
    let spectra = ORE.spectra.filter(|row| rows.contains(&row));
    let assays = ORE.assays.slice(s![rows, ..]).select(Axis(1), targets);
    Assayed::new(spectra, targets.iter().map(|&at| &ORE.targets[at]), assays).unwrap()
}

fn held_out(outcome: &Outcome) -> &Regression {
    outcome.regression.as_ref().unwrap()
}

fn predict(model: &CalibratedModel, spectra: &ArrayRef2<f64>) -> Estimates {
    model.on_bands(ORE.spectra.wavelengths()).unwrap().predict(spectra).unwrap()
}

#[test]
fn the_simulation_gives_the_papers_thresholds_and_its_own_limits() {
    for (scale, samples, limit) in
        [(Scale::Laboratory, 34, 0.563), (Scale::Field, 22, 0.360), (Scale::Airborne, 14, 0.203)]
    {
        let at = |samples| simulate_threshold(samples, scale.uncertainty(), 0).unwrap();
        println!("{scale}: {:.4}, and for many samples {:.4}", at(samples), at(100_000));
        assert_abs_diff_eq!(at(samples), scale.threshold(), epsilon = 0.02);
        assert_abs_diff_eq!(at(100_000), limit, epsilon = 0.005);
    }
    assert!(simulate_threshold(2, 0.0, 0).is_err() && simulate_threshold(9, f64::NAN, 0).is_err());
}

#[test]
fn each_verdict_is_reached_and_new_samples_bear_it_out() {
    let [close, loose, unrelated] = &IN_FULL.outcomes[..] else { panic!() };
    let new = ore(80..280, &[0, 1]);
    let (found, truth) = (predict(&close.model, new.spectra.values()).values, new.assays.column(0));
    let rmse = (&found.column(0) - &truth).pow2().mean().unwrap().sqrt();
    assert!((0.75..1.25).contains(&(rmse / held_out(close).scores.rmse)), "{rmse}");
    let inside =
        found.outer_iter().zip(truth).filter(|(it, value)| (it[1]..=it[2]).contains(value));
    assert!((168..=196).contains(&inside.count()));
    assert!(found.column(3).sum() >= 190.0);

    assert_eq!(loose.model.columns(), ["phosphorus_high", "probability", "resembles_training"]);
    let (found, cut) =
        (predict(&loose.model, new.spectra.values()).values, loose.model.cut().unwrap());
    let is_right = |&row: &usize| (found[[row, 0]] == 1.0) == (new.assays[[row, 1]] > cut);
    let accuracy = (0..200).filter(is_right).count() as f64 / 200.0;
    assert!(accuracy > 0.6);
    assert_abs_diff_eq!(found.column(1).mean().unwrap(), accuracy, epsilon = 0.1);

    let refusal = unrelated.model.on_bands(new.spectra.wavelengths()).unwrap_err();
    assert!(refusal.to_string().starts_with("the verdict on gold is none"));
}

#[test]
fn nothing_about_a_fold_reaches_the_model_that_predicts_it() {
    let samples = ore(0..40, &[0]).with_folds((0..40).map(|row| row % 4).collect()).unwrap();
    let calibration = Study::new().threshold(0.0);
    let before = held_out(&run(calibration.clone(), &samples).outcomes[0]).predicted.clone();
    for fold in [0, 1] {
        // Every assay of the fold changes, and every spectrum but its first.
        let (mut changed, mut values) = (samples.clone(), samples.spectra.values().clone());
        changed.assays.slice_mut(s![fold..;4, ..]).mapv_inplace(|it| 100.0 - 0.5 * it);
        values.slice_mut(s![fold + 4..;4, ..]).mapv_inplace(|it| it * it);
        let wavelengths = samples.spectra.wavelengths().to_vec();
        changed.spectra = changed.spectra.with_values(wavelengths, values).unwrap();
        let after = held_out(&run(calibration.clone(), &changed).outcomes[0]).predicted.clone();
        assert_abs_diff_eq!(before[fold], after[fold], epsilon = 1e-5);
        assert!((before[fold + 1] - after[fold + 1]).abs() > 1e-3);
    }
}

#[test]
fn shuffled_assays_get_no_model() {
    let mut samples = ore(0..40, &[0]);
    let mut assays = samples.assays.column(0).to_vec();
    samples.targets = (0..40).map(|number| number.to_string()).collect();
    samples.assays = Array2::zeros((40, 40));
    for (seed, mut column) in (0..).zip(samples.assays.columns_mut()) {
        assays.shuffle(&mut stream(seed, 0));
        column.assign(&ndarray::aview1(&assays));
    }
    let findings = run(quick().sensor(Sensor::aster()).scale(Scale::Airborne), &samples);
    assert!(
        findings.outcomes.iter().filter(|it| it.model.verdict() == Verdict::None).count() >= 38
    );
}

#[test]
fn replicates_and_copies_cannot_vouch_for_each_other() {
    let (once, rows) = (ore(0..30, &[2]), Vec::from_iter((0..90).map(|row| row % 30)));
    let copies = once.spectra.values().select(Axis(0), &rows);
    let repeats = Array2::from_shape_fn(copies.dim(), |at| copies[at] + 1e-6 * at.0 as f64);
    let verdict = |values: &Array2<f64>, names: Vec<usize>| {
        let spectra = Spectra::new(once.spectra.wavelengths().to_vec(), values.clone()).unwrap();
        let spectra = spectra.with_names(names.iter().map(usize::to_string)).unwrap();
        let samples = Assayed::new(spectra, ["gold"], once.assays.select(Axis(0), &rows)).unwrap();
        let findings = run(quick().folds(10), &samples);
        (findings.outcomes[0].model.verdict(), findings.outcomes[0].samples)
    };
    assert_eq!(verdict(&repeats, (0..90).collect()), (Verdict::Regression, 90));
    assert_eq!(verdict(&repeats, rows.clone()), (Verdict::None, 30));
    assert_eq!(verdict(&copies, (0..90).collect()), (Verdict::None, 30));
}

#[test]
fn a_slipped_decimal_is_listed_and_scored_but_not_learnt_from() {
    let mut samples = ore(0..80, &[0]);
    samples.assays[[7, 0]] *= 100.0;
    let findings = run(quick(), &samples);
    let (outcome, others) =
        (&findings.outcomes[0], Vec::from_iter((0..80).filter(|&row| row != 7)));
    assert_eq!((&outcome.outliers[..], held_out(outcome).scores.count), (&[7][..], 80));
    let errors =
        (&held_out(outcome).predicted - &held_out(outcome).observed).select(Axis(0), &others);
    assert!(errors.pow2().mean().unwrap().sqrt() < 5.0);
}

#[test]
fn each_target_has_its_own_rows_and_a_hopeless_one_stops_no_other() {
    let mut samples = ore(0..60, &[0, 1, 2]);
    samples.assays.slice_mut(s![..10, 0]).fill(f64::NAN);
    samples.assays.slice_mut(s![5.., 1]).fill(f64::NAN);
    samples.assays.column_mut(2).fill(0.5);
    let findings = run(quick(), &samples);
    assert_eq!(held_out(&findings.outcomes[0]).rows, Vec::from_iter(10..60));
    let refusals: Vec<_> = findings.outcomes.iter().map(|it| it.model.refusal()).collect();
    let reasons = ["it needs 12 samples, and has 5", "every sample has the value 0.5"];
    assert_eq!(refusals, [None, Some(reasons[0]), Some(reasons[1])]);
    assert!(findings.report().to_html().unwrap().contains(reasons[1]));
}

#[test]
fn bands_pass_through_or_are_resampled_or_refused() {
    let (model, spectra) = (&ON_LANDSAT.outcomes[0].model, ORE.spectra.values());
    let seven = Resampler::new(ORE.spectra.wavelengths(), &Sensor::landsat8()).unwrap();
    let (seven, expected) = (seven.apply(spectra).unwrap(), predict(model, spectra));
    let rounded = Sensor::landsat8().centres().into_iter().map(f64::round).collect();
    for centres in [Sensor::landsat8().centres(), Sensor::landsat9().centres(), rounded] {
        assert_eq!(model.on_bands(&centres).unwrap().predict(&seven).unwrap(), expected);
    }

    let refusal = |model: &CalibratedModel, nm: &[f64]| model.on_bands(nm).unwrap_err().to_string();
    assert!(refusal(model, &Sensor::landsat8().centres()[1..]).contains("needs 443 nm"));
    assert!(refusal(model, &Sensor::aster().centres()).contains("needs"));
    assert!(refusal(model, &Sensor::sentinel2().centres()).contains("needs"));
    assert!(refusal(model, &[500.0, 400.0]).contains("400"));
    assert!(model.on_bands(&[]).is_err());
    let laboratory = &IN_FULL.outcomes[0].model;
    assert!(refusal(laboratory, &Sensor::landsat8().centres()).contains("needs 38"));
    assert!(laboratory.on_bands(&ORE.spectra.wavelengths()[1..530]).is_ok());
    let mut gapped = ORE.spectra.wavelengths().to_vec();
    gapped.retain(|nm| !(1350.0..1450.0).contains(nm));
    assert!(refusal(laboratory, &gapped).contains("needs 13"));
}

#[test]
fn a_sensors_uncovered_bands_are_named_and_its_gaps_are_no_obstacle() {
    let centres: Vec<f64> = (0..300).map(|band| 340.0 + 7.4 * f64::from(band)).collect();
    let sensor = Sensor::gaussian(&centres, &[8.5; 300]).unwrap();
    // The second window leaves a lone band between them.
    let dropped = [Window::new(1300.0, 1400.0), Window::new(1408.0, 1500.0)];
    let findings = run(quick().sensor(sensor).drop_bands(dropped), &ore(0..60, &[0]));
    assert!(findings.notes[0].contains("left out: 340-384, 2501-2553 nm"), "{:?}", findings.notes);
    assert!(held_out(&findings.outcomes[0]).scores.r2 > 0.9);
    assert!(findings.outcomes[0].model.on_bands(&centres).is_ok());
}

#[test]
fn a_wrong_scale_never_gets_a_number() {
    use EstimateStatus::*;
    let mut spectra = ORE.spectra.values().select(Axis(0), &[0; 8]);
    spectra *= &array![[1.0], [100.0], [1e4], [0.01], [0.0], [f64::NAN], [1.0], [1.0]];
    spectra.slice_mut(s![6, ..25]).fill(-0.01);
    spectra.row_mut(7).mapv_inplace(|it| -it.log10());
    for findings in [&IN_FULL, &ON_LANDSAT] {
        let found = predict(&findings.outcomes[0].model, &spectra);
        assert_eq!(
            found.statuses[..6],
            [Ok, NotFraction, NotFraction, TooDark, TooDark, MissingInput]
        );
        assert!(found.values.slice(s![1..6, ..]).iter().all(|it| it.is_nan()));
        assert!(found.values.row(6).iter().all(|it| it.is_finite()));
        assert!(found.statuses[7] == Inverted && found.values.row(7).iter().all(|it| it.is_nan()));
    }
}

#[test]
fn an_answer_depends_on_neither_the_batch_nor_the_threads() {
    let spectra = ORE.spectra.values();
    for outcome in [&IN_FULL.outcomes[0], &IN_FULL.outcomes[1], &ON_LANDSAT.outcomes[0]] {
        let all = predict(&outcome.model, spectra).values;
        for rows in [0..1, 77..78, 3..40, 101..280] {
            let part = predict(&outcome.model, &spectra.slice(s![rows.clone(), ..])).values;
            assert_eq!(part, all.slice(s![rows, ..]));
        }
    }
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let findings = pool.install(|| run(Study::new().folds(3), &ore(0..40, &[0, 1])));
        orelab_core::encoding::to_bytes(&findings).unwrap()
    };
    assert!(on(1) == on(3));
}

#[test]
fn a_model_reloads_exactly_unless_it_is_damaged() {
    let reloaded = |damage: fn(&mut CalibratedModel)| {
        let bytes = orelab_core::encoding::to_bytes(&ON_LANDSAT.outcomes[0].model).unwrap();
        let (mut model, mut file) =
            (orelab_core::encoding::from_bytes(&bytes).unwrap(), Vec::new());
        damage(&mut model);
        Model::Calibration(Box::new(model)).write(&mut file).unwrap();
        Model::read(&file[..])
    };
    let Ok(Model::Calibration(model)) = reloaded(|_| {}) else { panic!() };
    let spectra = ORE.spectra.values();
    assert_eq!(predict(&model, spectra), predict(&ON_LANDSAT.outcomes[0].model, spectra));
    assert!(reloaded(|model| drop(model.sensor.bands.pop())).is_err());
    assert!(reloaded(|model| model.sensor.bands.swap(0, 1)).is_err());
    let without_members = reloaded(|model| {
        if let Content::Fitted(fitted) = &mut model.content
            && let Estimator::Regression(average) = &mut fitted.estimator
        {
            average.members.clear();
        }
    });
    assert!(without_members.is_err());
}

#[test]
fn every_learner_can_stand_alone() {
    for name in ["pls", "forest", "svr", "bn-elm", "elm", "network", "rbf-network"] {
        let calibration = quick().folds(3).sensor(Sensor::aster()).threshold(0.3);
        let findings = run(calibration.learners([name.parse().unwrap()]), &ore(0..60, &[0]));
        assert_eq!(findings.outcomes[0].model.name(), name);
    }
}

#[test]
fn joining_lists_what_it_leaves_out_and_keeps_samples_whole() {
    let names = ["a", "a", "B", "c", "x"];
    let spectra = Spectra::new(vec![900.0], Array2::from_elem((5, 1), 0.3)).unwrap();
    let spectra = spectra.with_names(names).unwrap();
    let text = "Cu;Sample ID;site;fold\n1,5;a;p;1\n2;b;q;2\n4;b;q;2\n-99;c;p;2\n7;d;r;1\n";
    let (table, join) = (Table::from_bytes("lab.csv", text).unwrap(), Join::new(["cu"]));
    let joined = join.by_name(spectra.clone(), &table).unwrap();
    assert_eq!(joined.assays.slice(s![..3, 0]), array![1.5, 1.5, 3.0]);
    assert_eq!(
        joined.notes,
        [
            "spectra with no row in lab.csv were left out: x",
            "rows of lab.csv with no spectrum were left out: d",
            "spectra with several rows in lab.csv got their mean: B",
            "cu: 1 coded as missing",
        ]
    );
    let by_site = join.sample_column(Some("site".into()));
    assert_eq!(by_site.by_name(spectra.clone(), &table).unwrap().samples, [0, 0, 2, 0]);
    let divided = by_site.fold_column(Some("fold".into())).by_name(spectra, &table);
    assert!(divided.unwrap_err().to_string().starts_with("the sample \"c\" is in two folds"));
}

#[test]
fn target_names_make_safe_and_distinct_files() {
    let files = Findings::files("out", &["../Cu mg/kg", "CO", "Co"]);
    let names: Vec<_> =
        files[3..].iter().map(|it| it.strip_prefix("out").unwrap().to_str()).collect();
    assert_eq!(names, [".._Cu mg_kg.orelab", "CO.orelab", "Co_2.orelab"].map(Some));
}

#[test]
fn sizes_past_the_limits_are_refused() {
    let error = |rows| {
        let spectra = Spectra::new(vec![900.0], Array2::from_elem((rows, 1), 0.3)).unwrap();
        let samples = Assayed::new(spectra, ["Cu"], Array2::ones((rows, 1))).unwrap();
        quick().run(&samples, Monitor::default()).unwrap_err().to_string()
    };
    assert!(error(MAX_SPECTRA + 1).contains("over the limit of 5000"));
    assert!(error(0).contains("at least 12") && error(11).contains("at least 12"));
}

#[test]
fn a_spectrum_darker_than_any_in_training_is_unlike_them() {
    let model = &ON_LANDSAT.outcomes[0].model;
    let Content::Fitted(fitted) = &model.content else { panic!() };
    let seven = ORE.spectra.clone().resample(&Sensor::landsat8()).unwrap().into_values();
    let levels = seven.mean_axis(Axis(1)).unwrap().insert_axis(Axis(1));
    let shaded = seven / levels * 0.85 * fitted.brightness[0];
    let found = model.on_bands(&Sensor::landsat8().centres()).unwrap().predict(&shaded).unwrap();
    assert!(found.statuses.iter().all(|&it| it == EstimateStatus::UnlikeTraining));
    assert_eq!(found.values.column(3).sum(), 0.0);
}

#[test]
fn an_interval_reaches_past_the_richest_sample() {
    let Content::Fitted(fitted) = &ON_LANDSAT.outcomes[0].model.content else { panic!() };
    let Estimator::Regression(average) = &fitted.estimator else { panic!() };
    let richest = ORE.assays.slice(s![..80, 0]).fold(0.0, |most, &it| it.max(most));
    assert!(average.around(richest)[1] > richest + 1.0);
    assert_eq!(average.around(0.0)[0], 0.0);
}

#[test]
fn given_folds_cannot_part_identical_spectra() {
    let (once, rows) = (ore(0..30, &[2]), Vec::from_iter((0..60).map(|row| row % 30)));
    let copies = once.spectra.values().select(Axis(0), &rows);
    let spectra = Spectra::new(once.spectra.wavelengths().to_vec(), copies).unwrap();
    let samples = Assayed::new(spectra, ["gold"], once.assays.select(Axis(0), &rows)).unwrap();
    let findings = run(quick(), &samples.with_folds((0..60).map(|row| row % 4).collect()).unwrap());
    let predicted = &held_out(&findings.outcomes[0]).predicted;
    assert_abs_diff_eq!(predicted.slice(s![..30]), predicted.slice(s![30..]), epsilon = 1e-9);
    assert_eq!(findings.outcomes[0].model.verdict(), Verdict::None);
    assert!(findings.notes[0].starts_with("spectra were moved"), "{:?}", findings.notes);
}

#[test]
fn a_tiny_given_fold_spoils_no_score_wherever_it_comes() {
    let rmse = |[first, second, tiny]: [usize; 3]| {
        let fold = |row: usize| if row == 0 { tiny } else { [first, second][row % 2] };
        let samples = ore(0..61, &[0]).with_folds((0..61).map(fold).collect()).unwrap();
        held_out(&run(quick(), &samples).outcomes[0]).scores.rmse
    };
    approx::assert_relative_eq!(rmse([0, 2, 1]), rmse([0, 1, 2]), max_relative = 0.02);
}

#[test]
fn the_papers_protocol_names_a_target_that_varies_only_by_outliers() {
    let mut samples = ore(0..30, &[0]);
    samples.assays.fill(0.1);
    samples.assays[[4, 0]] = 9.0;
    let outcome = &run(Study::new().method(Method::Paper), &samples).outcomes[0];
    assert_eq!(outcome.model.refusal(), Some("without outliers, every sample has the value 0.1"));
    assert_eq!(outcome.outliers, [4]);
}

#[test]
fn no_target_takes_another_columns_name() {
    let content = Content::Refused(String::new());
    let model = CalibratedModel { target: "Lower".into(), sensor: Sensor::aster(), content };
    assert_eq!(model.columns()[..2], ["Lower_estimate", "lower"]);
}

#[test]
fn a_stray_empty_cell_costs_no_spectrum() {
    let whole = ore(0..60, &[0]);
    let mut values = whole.spectra.values().to_owned();
    (0..60).for_each(|row| values[[row, 20 + 8 * row]] = f64::NAN);
    let wavelengths = whole.spectra.wavelengths().to_vec();
    let spectra = whole.spectra.clone().with_values(wavelengths, values).unwrap();
    let findings = run(quick(), &Assayed::new(spectra, ["Cu"], whole.assays.clone()).unwrap());
    assert_eq!(findings.outcomes[0].samples, 60, "{:?}", findings.notes);
    assert!(held_out(&findings.outcomes[0]).scores.r2 > 0.9);
}
