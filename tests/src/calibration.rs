//! `calibrate`, and `predict` with its models.

use orelab::Monitor;
use orelab::ndarray::{Array2, aview1};
use orelab::spectra::{Reader, Source, Unit, write_table};
use orelab::table::Table;
use orelab::workflows::calibration::{Assayed, Join, Learner, Study, Verdict};
use orelab::workflows::simulate::assayed_spectra;
use rand::seq::SliceRandom;

use crate::support::{Scratch, data};

const GEEVES: &str = "soil_nsw_geeves_391_reflectance.csv.gz";
const METALS: &str = "soil_metals_178_reflectance_percent.csv.gz";

fn texts(scratch: &Scratch, file: &str, column: &str) -> Vec<String> {
    let table = Table::read(scratch.path(file)).unwrap();
    table.column(column).unwrap().texts().map(str::to_owned).collect()
}

fn numbers(scratch: &Scratch, file: &str, column: &str) -> Vec<f64> {
    Table::read(scratch.path(file)).unwrap().column(column).unwrap().optional_numbers().unwrap()
}

/// `ore.csv`, and `assays.csv` in reverse order without the first spectrum.
fn simulated_files() -> Scratch {
    let (scratch, samples) = (Scratch::new(), assayed_spectra(50, 0).unwrap());
    write_table(scratch.path("ore.csv"), std::slice::from_ref(samples.spectra())).unwrap();
    let line = |row: usize| {
        let (name, assays) = (&samples.spectra().names()[row], samples.assays());
        format!("{name},{},{}\n", assays[[row, 0]], assays[[row, 2]])
    };
    let lines: String = (1..50).rev().map(line).collect();
    scratch.write("assays.csv", format!("name,hematite,Au g/t\n{lines}stray,1,1\n"));
    scratch
}

fn soils(file: &str, join: &Join) -> Assayed {
    let unit = if file.contains("percent") { Unit::Percent } else { Unit::Fraction };
    let read = Reader::new().unit(unit).read([Source::parse(data("calibration").join(file))]);
    join.own_columns(read.unwrap().into_reflectance().unwrap()).unwrap()
}

#[test]
fn the_command_joins_judges_and_saves_and_predict_applies() {
    let scratch = simulated_files();
    let notes = scratch
        .run("calibrate ore.csv --targets assays.csv --target 'hematite,Au g/t' --folds 4 -o out");
    assert!(notes.contains("no spectrum were left out: stray"), "{notes}");
    assert!(scratch.read("out/scores.csv").starts_with("target,model,r2,rmse,verdict,"));
    assert_eq!(texts(&scratch, "out/scores.csv", "verdict"), ["regression", "none"]);
    assert!(scratch.read("out/report.html").contains("Important wavelengths"));

    scratch.run("predict out/hematite.orelab ore.csv -o found.csv");
    let header = "name,hematite,lower,upper,resembles_training,status\n";
    assert!(scratch.read("found.csv").starts_with(header));
    let unseen = assayed_spectra(50, 0).unwrap().assays()[[0, 0]];
    assert!((numbers(&scratch, "found.csv", "hematite")[0] - unseen).abs() < 8.0);

    let refusal = scratch.exits_with(1, "predict 'out/Au g_t.orelab' ore.csv -o gold.csv");
    assert!(
        refusal.contains("the verdict on Au g/t is none") && !scratch.path("gold.csv").exists()
    );
    scratch.write("short.csv", "name,400,402,404,406,408,410\na,0.1,0.2,0.3,0.3,0.3,0.3\n");
    assert!(scratch.exits_with(1, "predict out/hematite.orelab short.csv -o x.csv").contains("nm"));
    scratch.run("predict out/hematite.orelab short.csv ore.csv -o mixed.csv");
    assert_eq!(texts(&scratch, "mixed.csv", "status")[0], "not_covered");
}

#[test]
fn mistakes_are_named_and_no_input_is_replaced() {
    let scratch = simulated_files();
    let fails =
        |status, rest: &str| scratch.exits_with(status, &format!("calibrate ore.csv {rest}"));
    assert!(fails(1, "--target Cu -o out").contains("--targets"));
    assert!(fails(1, "--targets assays.csv --target hematit -o out").contains("hematite"));
    assert!(fails(2, "--target Cu --models lasso -o out").contains("kernel-ridge"));
    assert!(fails(2, "--target Cu --sensor landsat -o out").contains("landsat8"));
    assert!(fails(2, "--target Cu --method paper --folds 3 -o out").contains("--folds"));
    assert!(fails(2, "--target Cu --threshold 58 -o out").contains("from 0 to 1"));
    scratch.write("other.csv", "name,Cu\nx,1\ny,2\n");
    assert!(fails(1, "--targets other.csv --target Cu -o out").contains("no spectrum is named"));
    scratch.write("scores.csv", scratch.read("assays.csv"));
    assert!(fails(1, "--targets scores.csv --target hematite -o .").contains("is an input"));
    assert!(!scratch.path("out").exists());
}

#[test]
fn the_papers_protocol_scores_a_fifth_and_a_sensor_brings_the_networks() {
    let scratch = simulated_files();
    let line = "calibrate ore.csv --targets assays.csv --target hematite --sensor aster -o out";
    scratch.run(&format!("{line} --method paper"));
    assert_eq!(texts(&scratch, "out/predictions.csv", "name").len(), 10);
    let report = scratch.read("out/report.html");
    assert!(["R²p", "BN-ELM", "Back-propagation", "RBF"].iter().all(|it| report.contains(it)));
    scratch.run(&format!("{line} --method paper --scale airborne"));
    assert_eq!(texts(&scratch, "out/predictions.csv", "name").len(), 49);
}

#[test]
#[ignore = "needs the real data"]
fn the_default_is_fifteen_percent_better_than_plsr() {
    let expected = Table::read(data("calibration/expected_plsr.csv")).unwrap();
    let column = |name| expected.column(name).unwrap();
    let (files, targets) = (column("file").labels().unwrap(), column("target").labels().unwrap());
    let mut errors = Vec::new();
    for (files, targets) in files.chunks(3).zip(targets.chunks(3)) {
        let has_folds = files[0].contains("sao_paulo");
        let join = Join::new(targets.to_vec()).fold_column(has_folds.then(|| "fold".into()));
        let mut samples = soils(files[0], &join);
        let count = samples.spectra().len();
        if !has_folds {
            samples = samples.with_folds((0..count).map(|row| row % 10).collect()).unwrap();
        }
        // With no threshold, no time goes on classifiers.
        let findings = Study::new().threshold(0.0).run(&samples, Monitor::default()).unwrap();
        for outcome in findings.outcomes {
            let scores = outcome.regression.unwrap().scores;
            assert_eq!(scores.count, count);
            errors.push(scores.rmse);
        }
    }
    let gains = 1.0 - &aview1(&errors) / &aview1(&column("rmse").numbers().unwrap());
    println!("below PLSR by {gains:.3}");
    assert!(gains.mean().unwrap() >= 0.15 && gains.iter().all(|&gain| gain >= -0.02));
}

#[test]
#[ignore = "needs the real data"]
fn shuffled_real_assays_get_no_model() {
    const SEEDS: usize = 40;
    let real = soils(METALS, &Join::new(["Fe_mg_kg"]));
    let mut values = real.assays().column(0).to_vec();
    let mut assays = Array2::zeros((60, SEEDS));
    for (seed, mut column) in (0..).zip(assays.columns_mut()) {
        values.shuffle(&mut orelab::random::stream(seed, 0));
        column.assign(&aview1(&values[..60]));
    }
    let (spectra, names) =
        (real.spectra().filter(|row| row < 60), (0..SEEDS).map(|it| it.to_string()));
    let samples = Assayed::new(spectra, names, assays).unwrap();
    let calibration = Study::new().learners([Learner::KernelRidge]);
    let outcomes = calibration.run(&samples, Monitor::default()).unwrap().outcomes;
    let refused = outcomes.iter().filter(|it| it.model.verdict() == Verdict::None).count();
    println!("{refused} of {SEEDS} shuffled targets got no model");
    assert!(refused >= 38);
}

#[test]
#[ignore = "needs the real data"]
fn intervals_hold_nine_in_ten_of_new_soils() {
    let all = soils(GEEVES, &Join::new(["clay_pct", "total_carbon_pct"]));
    let half = |parity: usize| {
        let assays = all.assays().slice(orelab::ndarray::s![parity..;2, ..]).to_owned();
        Assayed::new(all.spectra().filter(|row| row % 2 == parity), all.targets(), assays).unwrap()
    };
    // Each half is new to the other's model.
    let (halves, mut inside, mut resembling) = ([half(0), half(1)], [0.0; 2], 0.0);
    for (seen, new) in [(&halves[0], &halves[1]), (&halves[1], &halves[0])] {
        let findings = Study::new().run(seen, Monitor::default()).unwrap();
        for (target, outcome) in findings.outcomes.iter().enumerate() {
            let plan = outcome.model.on_bands(new.spectra().wavelengths()).unwrap();
            let found = plan.predict(new.spectra().values()).unwrap().values;
            for (it, value) in found.outer_iter().zip(new.assays().column(target)) {
                inside[target] += f64::from((it[1]..=it[2]).contains(value)) / 391.0;
                resembling += it[3] / 782.0;
            }
        }
    }
    println!("{inside:.3?} inside, {resembling:.3} resemble");
    assert!(inside.iter().all(|share| (0.85..=0.95).contains(share)) && resembling >= 0.95);
}

#[test]
#[ignore = "needs the real data"]
fn pixels_under_samples_calibrate_a_model_of_their_image() {
    let (scratch, cube) = (Scratch::new(), "images/envi/aviris_ng_bip_float32_rotated.hdr");
    let image = orelab::raster::open(data(cube)).unwrap();
    let mut sites = "site,East,North,brightness\noff,0,0,1\n".to_owned();
    for (row, column) in (0..100).map(|pixel| (pixel / 10, pixel % 10)) {
        let [x, y] = image.georeference().unwrap().to_map(row as f64 + 0.5, column as f64 + 0.5);
        let brightness = image.pixel(row, column).unwrap().values[[0, 250]];
        sites += &format!("{row}-{column},{x},{y},{brightness}\n");
    }
    scratch.write("sites.csv", sites);
    let options = "--name-column site --keep vegetation --folds 4";
    let notes = scratch.run(&format!(
        "calibrate data/{cube} --targets sites.csv --target brightness {options} -o out"
    ));
    assert!(notes.contains("off (outside)"), "{notes}");
    assert_eq!(numbers(&scratch, "out/scores.csv", "threshold"), [0.31]);
    assert!(numbers(&scratch, "out/scores.csv", "r2")[0] > 0.9);
    scratch.run(&format!("predict out/brightness.orelab data/{cube} --keep vegetation -o map.tif"));
}
