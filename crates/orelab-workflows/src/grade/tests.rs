use ndarray::{Array1, Array2};
use orelab_core::conformance::check_regressor;
use orelab_core::random::stream;
use orelab_core::{FittedRegressor, Monitor, Regressor, Training};
use orelab_learn::{InverseDistance, LinearRegression, Svr};
use orelab_table::Table;
use rand::RngExt;

use super::interval::ErrorBands;
use super::paper::PaperKriging;
use super::*;
use crate::samples::{Categories, SampleReader, Samples};
use crate::simulate::Deposit;
use crate::tabular::Recipe;

#[test]
fn every_estimator_conforms() {
    check_regressor(&Auto::new().trees(4)).unwrap();
    check_regressor(&ResidualKriging::new(LinearRegression::new())).unwrap();
    check_regressor(&Contender::new("idw", InverseDistance::new())).unwrap();
    check_regressor(&PaperKriging).unwrap();
}

/// Each model's estimates and interval ends, for the holes of the first fold and for the rest.
fn predictions(spoils_first_fold: bool) -> Vec<[Vec<[f64; 3]>; 2]> {
    let (mut text, mut folds) = ("hole,x,y,z,Cu,S,rock\n".to_owned(), Vec::new());
    for (hole, depth) in (0..18).flat_map(|hole| (0..10).map(move |depth| (hole, depth))) {
        let random = &mut stream(hole, depth);
        let (x, y, z) = ((hole % 5 * 40) as f64, (hole / 5 * 40) as f64, depth as f64 * -5.0);
        let copper = 2.0 + (z / 9.0 + x / 90.0).sin() + random.random::<f64>();
        let assays = match spoils_first_fold && hole % 2 == 0 {
            true => format!(
                "{},{},{}",
                900.0 * random.random::<f64>(),
                ["", "lost", "1.2.3", "<0.001", "-5"][depth as usize % 5],
                ["aplite", "7"][depth as usize % 2]
            ),
            false => {
                format!("{copper},{},{}", copper.powi(2), if copper > 2.5 { "ore" } else { "host" })
            }
        };
        text += &format!("H{hole},{x},{y},{z},{assays}\n");
        folds.push(hole as usize % 2);
    }
    let (table, reader) = (Table::from_bytes("holes.csv", text).unwrap(), SampleReader::new());
    let samples = reader.read(&table, &["Cu"]).unwrap();
    let covariates = Covariates::read_others(&reader, &table, &samples, &[] as &[&str]);
    assert!(covariates.names().eq(["S", "rock"]));
    let models = "kriging paper-kriging forest boosting knn svr auto forest+kriging".split(' ');
    let compare = Compare::new().models(models).candidates(2).given_folds(folds);
    let run = compare.run(&samples, &covariates, Monitor::default()).unwrap().runs.remove(0);
    let by_model = run.comparison.entries.iter().zip(&run.intervals).map(|(entry, ends)| {
        let answer =
            |at: usize| [entry.held_out.predicted.estimates()[at], ends.lower[at], ends.upper[at]];
        let of_fold = |fold| (0..180).filter(move |&at| entry.held_out.folds[at] == fold);
        [0, 1].map(|fold| of_fold(fold).map(answer).collect())
    });
    by_model.collect()
}

#[test]
fn a_held_out_holes_assays_and_rock_types_cannot_change_its_predictions() {
    for (clean, spoilt) in predictions(false).into_iter().zip(predictions(true)) {
        assert_eq!(clean[0], spoilt[0]);
        assert_ne!(clean[1], spoilt[1], "the holes that learn from them must notice");
    }
}

#[test]
fn intervals_hold_nine_in_ten_where_errors_are_skewed_and_grow_with_the_grade() {
    let random = &mut stream(0, 0);
    let mut draw = |count| {
        let estimates = Array1::from_shape_simple_fn(count, || random.random_range(0.1..5.0));
        (estimates.mapv(|estimate: f64| -estimate * random.random::<f64>().ln()), estimates)
    };
    let ((observed, estimates), (fresh, fresh_estimates)) = (draw(6000), draw(20_000));
    let bands = ErrorBands::new(observed.view(), estimates.view(), false).unwrap();
    // In lean ground one band spans grades several times apart, which errs on the wide side.
    for (grades, most) in [(0.1..5.0, 0.93), (3.5..5.0, 0.93), (0.1..1.5, 0.96)] {
        let pairs = fresh.iter().zip(&fresh_estimates).filter(|pair| grades.contains(pair.1));
        let inside = pairs.map(|(value, &estimate)| {
            let [lower, upper] = bands.around(estimate);
            assert!(lower >= 0.0);
            f64::from((lower..=upper).contains(value))
        });
        let coverage = inside.collect::<Array1<f64>>().mean().unwrap();
        assert!((0.87..most).contains(&coverage), "{coverage}");
    }
}

#[test]
fn auto_is_nearer_the_true_grade_than_the_papers_kriging_and_reloads() {
    let deposit = Deposit::new().holes(25).seed(3);
    let (samples, covariates) = deposit.samples(8.0).unwrap();
    let training = samples.training().unwrap();
    let auto = Auto::new().trees(30).train_with(&training, &covariates).unwrap();
    let between = &samples.points + &ndarray::array![15.0, 15.0, 0.0];
    let drilling = deposit.drill().unwrap();
    let truth = between.map_axis(ndarray::Axis(1), |p| drilling.true_grades([p[0], p[1], p[2]])[0]);
    let error = |model: &dyn FittedRegressor| {
        (&model.predict(&between).unwrap().estimates() - &truth).pow2().sum()
    };
    assert!(error(&auto) < error(&PaperKriging.train(&training).unwrap()));
    let bytes = orelab_core::encoding::to_bytes(&auto).unwrap();
    let loaded: AutoModel = orelab_core::encoding::from_bytes(&bytes).unwrap();
    loaded.validate().unwrap();
    assert_eq!(error(&loaded), error(&auto));
}

#[test]
fn every_model_fits_a_few_samples_in_a_few_holes_and_keeps_within_their_range() {
    for (count, holes) in [(3, 1), (3, 2), (3, 3), (7, 5), (9, 9), (24, 12), (35, 2), (40, 1)] {
        let hole_of: Vec<usize> = (0..count).map(|row| row % holes).collect();
        let points = Array2::from_shape_fn((count, 3), |(row, axis)| {
            [hole_of[row] * 30, 0, row / holes][axis] as f64
        });
        let grades = points.sum_axis(ndarray::Axis(1)).sin().powi(4);
        let training = Training::new(&points, &grades).unwrap().with_groups(&hole_of).unwrap();
        for name in Recipe::regressor_names().chain(["paper-kriging", "linear+kriging"]) {
            let model = Contender::named(name, 2, 0).unwrap().train(&training);
            let model = model.unwrap_or_else(|error| panic!("{name}, {count}, {holes}: {error}"));
            let found = model.predict(&(&points * 9.0 - 99.5)).unwrap();
            assert_eq!(found.unestimated(), 0, "{name}, {count}, {holes}");
            let is_within = found.values.iter().all(|value| (0.0..=1.0).contains(value));
            assert!(is_within || ["kriging", "paper-kriging"].contains(&name), "{name}");
        }
    }
}

#[test]
fn only_an_unbounded_learner_follows_a_trend_below_zero() {
    let points = Array2::from_shape_fn((40, 2), |(row, axis)| [row % 8, row / 8][axis] as f64);
    let (linear, west) = (Contender::named("linear", 1, 0).unwrap(), ndarray::array![[-5.0, 0.0]]);
    let [usual, unbounded] = [linear.clone(), linear.unbounded()]
        .map(|it| it.fit(&points, &points.column(0)).unwrap().predict(&west).unwrap().values);
    assert_eq!([usual[[0, 0]], usual[[0, 1]]], [0.0, 0.0]);
    assert!(unbounded[[0, 0]] < -4.9);
}

#[test]
fn without_holes_a_model_measures_itself_on_squares() {
    let points = Array2::from_shape_fn((400, 2), |(row, axis)| [row % 20, row / 20][axis] as f64);
    let grades = (&points / 3.0).sin().sum_axis(ndarray::Axis(1));
    let (plain, one_hole) = (Training::new(&points, &grades).unwrap(), [0; 400]);
    for training in [plain.clone(), plain.with_groups(&one_hole).unwrap()] {
        let width = |contender: Contender| {
            let ends = contender.train(&training).unwrap().predict(&points).unwrap().values;
            (&ends.column(2) - &ends.column(1)).sum()
        };
        let idw = Contender::named("idw", 1, 0).unwrap();
        assert!(width(idw.clone()) > 1.05 * width(idw.holding(Holding::Samples)));
    }
}

#[test]
fn an_unreadable_cell_of_a_covariate_is_missing_and_counted() {
    let read = |cell: &str| {
        let text = format!("x,y,Cu,S\n0,0,1,2\n1,0,2,{cell}\n2,0,3,<0.1\n3,0,4,BDL\n");
        let (table, reader) = (Table::from_bytes("a.csv", text).unwrap(), SampleReader::new());
        let samples = reader.read(&table, &["Cu"]).unwrap();
        let covariates = Covariates::read_others(&reader, &table, &samples, &[] as &[&str]);
        (covariates.scores(samples.first_values()).unwrap(), Vec::from_iter(covariates.notes()))
    };
    let (blank, mistyped) = (read(""), read("1..5"));
    assert_eq!((blank.0.ncols(), &blank.0), (2, &mistyped.0));
    assert_eq!(blank, read("-99"));
    assert_eq!(mistyped.1, ["S: cells that hold no number, taken as missing: 1"]);
}

#[test]
fn a_covariate_with_per_cent_signs_is_an_assay_unless_it_has_another_unit() {
    let read = |name: &str, sign: &str| {
        let text = format!("x,y,Cu,{name}\n0,0,1,2{sign}\n1,0,2,<0.1{sign}\n2,0,3,1.5{sign}\n");
        let (table, reader) = (Table::from_bytes("a.csv", text).unwrap(), SampleReader::new());
        let samples = reader.read(&table, &["Cu"]).unwrap();
        let covariates = Covariates::read_others(&reader, &table, &samples, &[] as &[&str]);
        covariates.scores(samples.first_values()).unwrap()
    };
    assert_eq!(read("S", "%"), read("S", ""));
    assert_ne!(read("S_ppm", "%"), read("S_ppm", ""));
}

#[test]
fn a_solver_that_stops_short_is_reported_through_every_wrapper() {
    let (samples, _) = Deposit::new().holes(4).samples(20.0).unwrap();
    let hasty = Contender::new("svr", ResidualKriging::new(Svr::new().max_iterations(1)));
    let model = hasty.train(&samples.training().unwrap()).unwrap();
    let notes = crate::block_model::kriging_notes(&model, None);
    assert!(notes[0].contains("ran out of iterations"), "{notes:?}");
}

/// Two quick models on 100 samples, placed by their number.
fn compared(place: fn(usize) -> [usize; 3], hole: Option<&str>) -> Compared {
    let points = Array2::from_shape_fn((100, 3), |(row, axis)| place(row)[axis] as f64);
    let grades = Array2::from_shape_fn((100, 1), |(row, _)| (row as f64).sin());
    let mut samples = Samples::from_arrays(points, grades, &["Cu"]).unwrap();
    samples.holes = hole.map(|name| Categories::new([name; 100]));
    let compare = Compare::new().models(["idw", "linear"]);
    compare.run(&samples, &Covariates::new(), Monitor::default()).unwrap()
}

#[test]
fn random_folds_decide_only_where_there_are_no_squares_and_then_with_a_note() {
    let stray = |row| if row == 0 { [0; 3] } else { [500_000 + row % 10, 7_000_000 + row / 10, 0] };
    assert_eq!(compared(stray, None).runs[0].folds, Folds::Blocks);
    let stacked = compared(|row| [0, 0, row], None);
    assert_eq!(stacked.runs[0].folds, Folds::Random);
    assert!(stacked.notes[0].contains("too few places"));
}

#[test]
fn in_a_single_hole_each_sample_counts_towards_the_gap_between_models() {
    let [named, unnamed] = [Some("A"), None].map(|hole| compared(|row| [0, 0, row], hole));
    assert_eq!(named.to_string(), unnamed.to_string());
    assert!(!named.to_string().contains("NaN"));
}
