//! Model files, `fit` and `predict`, and estimators made of other estimators.

use approx::assert_abs_diff_eq;
use orelab::conformance::{check_classifier, check_regressor, check_transform};
use orelab::learn::*;
use orelab::ndarray::{Array2, Axis, aview1};
use orelab::prelude::*;
use orelab::table::Table;
use orelab::validation::metrics::Scores;
use orelab::validation::{Grid, Search};
use orelab::workflows::model_file::{FORMAT_VERSION, Model, Problem};
use orelab::workflows::tabular::{Recipe, TableFit};

use crate::support::Scratch;

/// Simulated assays: Fe falls with silica, and the rock is ore where silica is low.
fn assays() -> String {
    let row = |i: u32| {
        let (x, silica) = (f64::from(i * 37 % 60), f64::from(i % 20));
        let rock = if silica < 10.0 { "ore" } else { "waste" };
        format!("{:03},{x},{},{silica},{},{},{rock}\n", i / 6, i % 7, 68.0 - silica, silica / 10.0)
    };
    format!("hole,x,y,SiO2,Fe,Al2O3,rock\n{}", (0..60).map(row).collect::<String>())
}

/// Simulated spectra, whose brightness is a tenth of the target, times `scale`.
fn spectra(step: usize, last_nm: usize, scale: f64) -> String {
    let bands = || (400..=last_nm).step_by(step);
    let row = |i: usize| {
        let values = bands().map(|nm| format!(",{}", scale * (i as f64 / 100.0 + nm as f64 / 5e3)));
        format!("s{i},{}{}\n", i as f64 / 10.0, values.collect::<String>())
    };
    let header: String = bands().map(|nm| format!(",{nm}")).collect();
    format!("name,clay{header}\n{}", (0..30).map(row).collect::<String>())
}

fn texts(scratch: &Scratch, file: &str, column: &str) -> Vec<String> {
    let table = Table::read(scratch.path(file)).unwrap();
    table.column(column).unwrap().texts().map(str::to_owned).collect()
}

fn numbers(scratch: &Scratch, file: &str, column: &str) -> Vec<f64> {
    Table::read(scratch.path(file)).unwrap().column(column).unwrap().optional_numbers().unwrap()
}

#[test]
fn composed_estimators_conform() {
    let forest = RandomForest::new().trees(3);
    let steps = || [StandardScaler.boxed(), Pca::new(2).whiten(true).boxed()];
    check_transform(&StandardScaler).unwrap();
    check_transform(&NormalScoreScaler).unwrap();
    check_transform(&Pca::new(2)).unwrap();
    check_regressor(&Pipeline::new(steps(), forest.clone())).unwrap();
    check_regressor(&ScaledTargets::new(forest.clone())).unwrap();
    check_regressor(&Bagging::new(forest.clone()).bags(3).sample_share(0.8)).unwrap();
    let voters = RandomForestClassifier::new().trees(3);
    check_classifier(&Pipeline::new(steps(), voters.clone())).unwrap();
    let depths = Grid::new(voters).vary([1, 4], RandomForestClassifier::max_depth);
    check_classifier(&Search::new(depths.all().unwrap())).unwrap();
}

#[test]
fn all_principal_components_rebuild_tall_and_wide_data_and_are_uncorrelated() {
    for shape in [(30, 4), (4, 30)] {
        let x = Array2::from_shape_fn(shape, |(i, j)| ((i * i + 3 * i * j + j) as f64).sin());
        let pca = Pca::new(4).fit(&x).unwrap();
        let scores = pca.transform(&x).unwrap();
        assert_abs_diff_eq!(pca.invert(&scores).unwrap(), x, epsilon = 1e-10);
        let covariance = scores.t().dot(&scores) / (x.nrows() - 1) as f64;
        assert_abs_diff_eq!(covariance, Array2::from_diag(&pca.variances()), epsilon = 1e-10);
        assert_abs_diff_eq!(pca.variances().sum(), x.var_axis(Axis(0), 1.0).sum(), epsilon = 1e-10);
    }
}

#[test]
fn a_boxed_pipeline_of_a_scaler_and_a_forest_survives_its_file() {
    let table = Table::from_bytes("assays", assays()).unwrap();
    let pipeline = Pipeline::new([StandardScaler.boxed()], RandomForest::new().trees(7)).boxed();
    let model = TableFit::new(["Fe"]).regress(&table, &pipeline).unwrap().model;
    let before = model.predict_table(&table, None).unwrap();
    let mut bytes = Vec::new();
    Model::Table(Box::new(model)).write(&mut bytes).unwrap();

    let Model::Table(loaded) = Model::read(&bytes[..]).unwrap() else { panic!("another kind") };
    assert_eq!(loaded.predict_table(&table, None).unwrap(), before);
    assert_eq!(loaded.features(), ["x", "y", "SiO2", "Al2O3"]);

    for at in (0..bytes.len()).step_by(13) {
        assert!(Model::read(&bytes[..at]).is_err());
        let mut flipped = bytes.clone();
        flipped[at] ^= 4;
        assert!(Model::read(&flipped[..]).is_err());
    }
    bytes[8..12].copy_from_slice(&(FORMAT_VERSION + 1).to_le_bytes());
    assert!(matches!(Model::read(&bytes[..]), Err(Problem::Version(_))));
    assert!(matches!(Model::read(assays().as_bytes()), Err(Problem::NotAModel)));
}

#[test]
fn every_named_regressor_fits_two_targets_and_predicts_them() {
    let scratch = Scratch::new();
    scratch.write("assays.csv", assays());
    for name in Recipe::regressor_names() {
        scratch.run(&format!(
            "fit assays.csv --target Fe,Al2O3 --features SiO2,y --model {name} -o m"
        ));
        scratch.run("predict m assays.csv -o out.csv");
        for target in ["Fe", "Al2O3"] {
            let [observed, predicted] =
                ["assays.csv", "out.csv"].map(|f| numbers(&scratch, f, target));
            let scores = Scores::new(&aview1(&observed), &aview1(&predicted));
            assert!(scores.unwrap().r2 > 0.5, "{name} on {target}");
        }
    }
}

#[test]
fn every_named_classifier_learns_a_text_target() {
    let scratch = Scratch::new();
    scratch.write("assays.csv", assays());
    scratch.write("new.csv", "name,sio2\na,1\nb,18\nc,\n");
    for name in Recipe::classifier_names() {
        scratch.run(&format!("fit assays.csv --target rock --features SiO2 --model {name} -o m"));
        scratch.run("predict m new.csv -o out.csv");
        assert_eq!(texts(&scratch, "out.csv", "rock"), ["ore", "waste", ""], "{name}");
    }
}

#[test]
fn predict_matches_columns_by_name_and_marks_far_and_missing_rows() {
    let scratch = Scratch::new();
    scratch.write("assays.csv", assays());
    scratch.run("fit assays.csv --target fe --features x,SiO2 --model forest --set bags=2 -o m");
    scratch.write("new.csv", "SIO2;Hole;X\n3,0;007;10\n3;008;500\n-99;009;10\n");
    scratch.run("predict m new.csv -o out.csv");
    assert_eq!(texts(&scratch, "out.csv", "hole"), ["007", "008", "009"]);
    assert_eq!(
        texts(&scratch, "out.csv", "status"),
        ["ok", "outside_training_range", "missing_input"]
    );
    assert_abs_diff_eq!(numbers(&scratch, "out.csv", "Fe")[0], 65.0, epsilon = 1.5);

    scratch.write("lacking.csv", "x,SiO3\n1,2\n");
    assert!(scratch.exits_with(1, "predict m lacking.csv -o out.csv").contains("SiO2"));
    assert!(scratch.exits_with(1, "predict m new.csv -o new.csv").contains("is an input"));
    assert!(
        scratch
            .exits_with(1, "predict new.csv assays.csv -o o.csv")
            .contains("not an orelab model")
    );
}

#[test]
fn each_target_keeps_its_own_rows_and_a_sparse_feature_is_named() {
    let scratch = Scratch::new();
    scratch.write("t.csv", "a,b,Cu,Ni\n1,,1,\n2,,2,2\n3,,,3\n4,1,4,4\n5,,5,\n");
    let notes = scratch.run("fit t.csv --target Cu,Ni --features a --model forest -o m");
    assert!(notes.contains("Cu: fitted on 4 of 5") && notes.contains("Ni: fitted on 3 of 5"));
    let error = scratch.exits_with(1, "fit t.csv --target Cu,Ni --model forest -o m");
    assert!(error.contains("b is missing in 3"), "{error}");
}

#[test]
fn a_wrong_name_key_or_value_is_bad_usage_and_lists_the_choices() {
    let scratch = Scratch::new();
    scratch.write("assays.csv", assays());
    let refused = |rest| scratch.exits_with(2, &format!("fit assays.csv --target Fe -o m {rest}"));
    assert!(refused("--model forrest").contains("extra-trees"));
    assert!(refused("--model forest --set depth=3").contains("max_depth"));
    assert!(refused("--model forest --set trees=many").contains("trees"));
    assert!(refused("--model forest --prepare snv").contains("wavelengths"));
}

#[test]
fn a_model_of_spectra_takes_other_bands_but_no_other_scale() {
    let scratch = Scratch::new();
    scratch.write("train.csv", spectra(20, 800, 1.0));
    scratch.write("finer.csv", spectra(8, 800, 1.0));
    scratch.write("percent.csv", spectra(20, 800, 100.0));
    scratch.write("short.csv", spectra(20, 700, 1.0));
    scratch.run("fit train.csv --target clay --prepare smooth:5,pca:1 --model linear -o m");
    let predicted = |input: &str| {
        scratch.run(&format!("predict m {input} -o out.csv"));
        numbers(&scratch, "out.csv", "clay")
    };
    let expected = predicted("train.csv");
    for input in ["finer.csv", "percent.csv --unit percent"] {
        assert_abs_diff_eq!(predicted(input)[..], expected[..], epsilon = 1e-9);
    }
    assert!(scratch.exits_with(1, "predict m percent.csv -o out.csv").contains("--unit"));
    assert!(scratch.exits_with(1, "predict m short.csv -o out.csv").contains("720 nm"));
}

#[test]
fn a_solver_that_does_not_converge_is_reported_through_a_pipeline_and_bags() {
    let scratch = Scratch::new();
    scratch.write("assays.csv", assays());
    let fit =
        |rest| scratch.run(&format!("fit assays.csv --target Fe --prepare z-scores -o m {rest}"));
    assert!(fit("--model network --set epochs=2 --set bags=2").contains("ran out of iterations"));
    assert!(!fit("--model svr").contains("ran out of iterations"));
}

#[test]
fn row_numbers_and_sampled_lengths_are_not_features() {
    let scratch = Scratch::new();
    let rows = "1,11,1,5,9,9\n2,12,3,6,8,8\n3,13,2,7,9,9\n";
    scratch.write("t.csv", format!(",Sample No,SiO2,Fe,sampled_length,Fe_length\n{rows}"));
    assert!(scratch.run("fit t.csv --target Fe --model forest -o m").contains("features: SiO2\n"));
    scratch.run("predict m t.csv -o out.csv");
    assert_eq!(texts(&scratch, "out.csv", "Sample No"), ["11", "12", "13"]);
}

#[test]
fn kriging_takes_only_coordinates_and_unnamed_holes_are_not_one_hole() {
    let scratch = Scratch::new();
    scratch.write("at.csv", "x,y\n20.5,3.5\n");
    let row = |i: u32| format!(",{},{},{},{}\n", i * i % 7, i % 6 * 10, i / 6, i * i % 11);
    scratch.write("t.csv", format!("hole,Ni,x,y,Cu\n{}", (0..30).map(row).collect::<String>()));
    let model = "--model kriging --set variogram=spherical(1,90)";
    let predicted = |rest| {
        scratch.run(&format!("fit t.csv --target Cu {model} -o m {rest}"));
        scratch.run("predict m at.csv -o out.csv");
        scratch.read("out.csv")
    };
    assert_eq!(predicted(""), predicted("--features x,y --columns hole="));
    assert!(scratch.run("fit t.csv --target Cu --model auto -o m").contains("features: x, y\n"));
}

#[test]
fn a_signed_feature_keeps_its_sign_in_a_short_table() {
    let scratch = Scratch::new();
    let rows: String = (-20..20).map(|score| format!("{score},{}\n", score + 100)).collect();
    scratch.write("scores.csv", format!("Cu,value\n{rows}"));
    scratch.write("new.csv", "name,Cu\na,-8\n");
    scratch.run("fit scores.csv --target value --model linear -o m");
    scratch.run("predict m new.csv -o out.csv");
    assert_abs_diff_eq!(numbers(&scratch, "out.csv", "value")[0], 92.0, epsilon = 1e-9);
}

#[test]
fn codes_are_missing_in_yttrium_and_classes_but_not_in_elevations() {
    let scratch = Scratch::new();
    let rows = "300,<2,1,1\n310,4,2,1.0\n-999,5,3,2\n320,-99,4,-99\n330,6,77,2\n";
    scratch.write("t.csv", format!("elev,Y,Cu,rock\n{rows}"));
    let fit = |rest| scratch.run(&format!("fit t.csv --model forest -o m {rest}"));
    assert!(fit("--target Cu --features Y --missing=-99,77").contains("on 3 of 5"));
    assert!(fit("--target Cu --features elev,Y").contains("on 4 of 5"));
    scratch.run("predict m t.csv -o out.csv");
    assert_eq!(texts(&scratch, "out.csv", "status")[2..4], ["ok", "missing_input"]);
    assert!(fit("--target rock --classify --features Cu").contains("on 4 of 5"));
    scratch.run("predict m t.csv -o out.csv");
    assert!(scratch.read("out.csv").contains("rock,probability_1,probability_2,status"));
}

#[test]
fn one_column_cannot_stand_for_two_features() {
    let scratch = Scratch::new();
    scratch.write("t.csv", "x,y,Y,Cu\n1,2,30,1\n2,1,40,2\n");
    scratch.write("new.csv", "X,Y\n1,2\n");
    scratch.run("fit t.csv --target Cu --model forest -o m");
    assert!(scratch.exits_with(1, "predict m new.csv -o out.csv").contains("both y and Y"));
    assert!(
        scratch.exits_with(1, "fit t.csv --target Cu,cu --model forest -o m").contains("twice")
    );
}
