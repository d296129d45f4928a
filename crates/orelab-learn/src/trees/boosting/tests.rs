use std::ops::ControlFlow;

use approx::assert_abs_diff_eq;
use fearless_simd::Level;
use ndarray::{Array1, Array2, Axis, array, stack};
use orelab_core::conformance::check_regressor;
use orelab_core::encoding::{from_bytes, to_bytes};
use orelab_core::{Error, FittedRegressor, Monitor, Progress, Regressor, Training};

use super::bins::Binned;
use super::rounds::Rounds;
use super::*;
use crate::trees::RandomForest;
use crate::trees::testing::{awkward_coordinates, on_threads, rmse, smooth, uniform};

fn with_everything() -> GradientBoosting {
    let boosting = GradientBoosting::new().trees(12).subsample(0.7).column_subsample(0.7);
    boosting.alpha(0.1).gamma(0.01).booster(Booster::Dart).drop_rate(0.3).early_stopping(5)
}

/// One whole, unpenalised tree.
fn one_tree() -> GradientBoosting {
    GradientBoosting::new().trees(1).learning_rate(1.0).lambda(0.0)
}

fn fitted(boosting: &GradientBoosting, x: &Array2<f64>, y: &Array1<f64>) -> Array1<f64> {
    boosting.fit(x, y).unwrap().predict(x).unwrap().estimates().to_owned()
}

#[test]
fn it_conforms() {
    check_regressor(&GradientBoosting::new().trees(10)).unwrap();
    check_regressor(&with_everything()).unwrap();
}

#[test]
fn each_penalty_acts_as_the_objective_says() {
    // The mean is 5, so each side has two residuals that sum to 8.
    let (x, y) = (array![[0.0], [1.0], [2.0], [3.0]], array![0.0, 2.0, 8.0, 10.0]);
    let stump = || one_tree().max_depth(1);
    for (boosting, step) in [
        (stump(), 4.0),
        (stump().learning_rate(0.5), 2.0),
        (stump().lambda(2.0), 2.0),
        (stump().alpha(2.0), 3.0),
        (stump().alpha(9.0), 0.0),
        (stump().gamma(63.9), 4.0),
        (stump().gamma(64.1), 0.0),
        (one_tree().min_child_weight(2.0), 4.0),
        (one_tree().min_child_weight(2.5), 0.0),
        (one_tree().max_bins(2), 4.0),
    ] {
        assert_eq!(fitted(&boosting, &x, &y), array![-step, -step, step, step] + 5.0);
    }
}

#[test]
fn an_unpenalised_tree_is_the_exact_tree() {
    for width in 1..10 {
        let (x, y) = (uniform(width, 250, width), smooth(0, 250).1);
        let exact = RandomForest::new().trees(1).bootstrap(false).max_depth(5).fit(&x, &y).unwrap();
        let found = fitted(&one_tree().max_depth(5), &x, &y);
        assert_abs_diff_eq!(found, exact.predict(&x).unwrap().estimates(), epsilon = 1e-6);
    }
}

#[test]
fn dart_shares_the_weight_of_dropped_trees() {
    // The first tree steps by 0.5. Dropped, it keeps 1 / 1.5 of that, and the second gets as much.
    let (x, y) = (array![[0.0], [1.0]], array![-1.0, 1.0]);
    let dart = one_tree().trees(2).learning_rate(0.5).booster(Booster::Dart).drop_rate(1.0);
    assert_abs_diff_eq!(fitted(&dart, &x, &y), &y * 2.0 / 3.0, epsilon = 1e-7);
    assert_eq!(fitted(&dart.skip_drop(1.0), &x, &y), y * 0.75);
}

#[test]
fn held_out_residuals_follow_the_model() {
    let (x, y) = smooth(0, 600);
    let (boosting, binned) = (with_everything(), Binned::new(x.view(), 256));
    let (kept, held_out): (Vec<_>, Vec<_>) = (0..600).partition(|row| row % 3 > 0);
    let mut rounds = Rounds::new(&boosting, &binned, y.view(), [&kept, &held_out], Level::new());
    (0..20).for_each(|_| rounds.add_tree());
    let tracked = rounds.held_out_error() * crate::trees::ensemble::magnitude(&y).powi(2);
    let (mean, trees, _) = rounds.finish().unwrap();
    let sums = crate::trees::ensemble::sum_leaves(&trees, x.view(), 1);
    let error = |&row: &usize| (y[row] - mean - sums[[row, 0]]).powi(2);
    assert_abs_diff_eq!(tracked, held_out.iter().map(error).sum::<f64>(), epsilon = 1e-3);
}

#[test]
fn subsampled_trees_still_learn() {
    let ((x, y), (x_test, y_test)) = (smooth(0, 2000), smooth(1, 1000));
    let boosting = GradientBoosting::new().trees(150).max_depth(4);
    let error = |b: GradientBoosting| rmse(&b.fit(&x, &y).unwrap(), &x_test, &y_test);
    let (rows, columns) = (boosting.clone().subsample(0.5), boosting.column_subsample(0.7));
    for sampled in [rows, columns] {
        let errors = [1, 2].map(|seed| error(sampled.clone().seed(seed)));
        assert!(errors[0] != errors[1] && errors[0].max(errors[1]) < 0.17, "{errors:?}");
    }
    assert!(error(GradientBoosting::new().subsample(1e-9)).is_finite());
}

#[test]
fn early_stopping_holds_out_whole_groups() {
    // Each hole has its own random grade, so nothing carries over from one to another.
    let holes = Vec::from_iter((0..1000).map(|row| row / 10));
    let x = uniform(0, 100, 2).select(Axis(0), &holes);
    let y = uniform(1, 100, 1).select(Axis(0), &holes);
    let boosting = GradientBoosting::new().early_stopping(10);
    let training = Training::new(&x, &y).unwrap();
    assert_eq!(boosting.train(&training).unwrap().tree_counts(), [100]);

    let stopped = boosting.train(&training.clone().with_groups(&holes).unwrap()).unwrap();
    let count = stopped.tree_counts()[0];
    assert!(count < 15, "{count}");
    let plain = GradientBoosting::new().trees(count).fit(&x, &y).unwrap();
    assert_eq!(stopped.predict(&x).unwrap(), plain.predict(&x).unwrap());
    assert!(boosting.train(&training.with_groups(&[7; 1000]).unwrap()).is_err());
}

#[test]
fn rows_in_shards_give_the_same_trees() {
    // Repeating every row changes no unpenalised tree, and this many fill four shards.
    let (x, y) = smooth(0, 2000);
    let (x, copies) = ((x * 100.0).round(), Vec::from_iter((0..202_000).map(|row| row % 2000)));
    let boosting = GradientBoosting::new().trees(2).max_depth(11).lambda(0.0);
    let fitted = |rows: &[usize]| {
        let model = boosting.fit(&x.select(Axis(0), rows), &y.select(Axis(0), rows)).unwrap();
        model.predict(&x).unwrap().values
    };
    assert_abs_diff_eq!(fitted(&copies), fitted(&copies[..2000]), epsilon = 1e-6);
}

#[test]
fn threads_and_vector_levels_change_nothing() {
    let (x, y) = smooth(0, 110_000);
    let training = Training::new(&x, &y).unwrap();
    let bytes = |level| to_bytes(&with_everything().trees(4).boost(&training, level).unwrap());
    let run = |threads, level| on_threads(threads, || bytes(level).unwrap());
    assert!(run(1, Level::baseline()) == run(3, Level::new()));
}

#[test]
fn large_and_nearly_equal_values_are_told_apart() {
    let x = awkward_coordinates();
    for (offset, scale) in [(0.0, 1e-200), (8e6, 1.0), (0.0, 1e200)] {
        let y = Array1::from_shape_fn(x.nrows(), |row| offset + scale * (row % 3) as f64);
        let found = fitted(&one_tree().max_depth(12), &x, &y);
        assert_abs_diff_eq!(found, y, epsilon = 1e-6 * scale);
    }
}

#[test]
fn each_target_is_boosted_alone() {
    let x = uniform(0, 300, 3);
    let (first, second) = (x.column(0).to_owned(), 1000.0 * &x.column(2));
    let boosting = GradientBoosting::new().trees(20);
    let model = boosting.fit(&x, &stack![Axis(1), first, second]).unwrap();
    let alone = stack![Axis(1), fitted(&boosting, &x, &first), fitted(&boosting, &x, &second)];
    assert_eq!(model.predict(&x).unwrap().values, alone);
    assert_abs_diff_eq!(model.importances(), &[0.5, 0.0, 0.5][..], epsilon = 0.01);
    let loaded: GradientBoostingModel = from_bytes(&to_bytes(&model).unwrap()).unwrap();
    assert_eq!(loaded.parameters(), &boosting);
}

#[test]
fn ties_favour_no_feature() {
    let column = uniform(0, 100, 1);
    let model =
        GradientBoosting::new().learning_rate(0.01).fit(&column.select(Axis(1), &[0, 0]), &column);
    assert_abs_diff_eq!(model.unwrap().importances(), &[0.5, 0.5][..], epsilon = 0.2);
}

#[test]
fn parameters_are_read_by_name() {
    let text = r#"{"learning_rate": 1, "booster": "dart", "early_stopping": 5}"#;
    let expected =
        GradientBoosting::new().learning_rate(1.0).booster(Booster::Dart).early_stopping(5);
    assert_eq!(serde_json::from_str::<GradientBoosting>(text).unwrap(), expected);
    assert!(serde_json::from_str::<GradientBoosting>(r#"{"eta": 0.1}"#).is_err());
}

#[test]
fn a_bad_parameter_is_named() {
    let (x, y) = smooth(0, 10);
    let new = GradientBoosting::new;
    for (boosting, expected) in [
        (new().trees(0), "trees"),
        (new().max_depth(33), "max_depth"),
        (new().max_bins(257), "max_bins"),
        (new().learning_rate(0.0), "learning_rate"),
        (new().subsample(f64::NAN), "subsample"),
        (new().lambda(-1.0), "lambda"),
        (new().drop_rate(1.5), "drop_rate"),
        (new().validation_share(1.0), "validation_share"),
        (new().early_stopping(0), "early_stopping"),
    ] {
        let result = boosting.fit(&x, &y);
        assert!(matches!(result, Err(Error::Parameter { name, .. }) if name == expected));
    }
}

#[test]
fn fitting_can_be_cancelled() {
    let (x, y) = smooth(0, 10);
    let stop = |_: Progress| ControlFlow::Break(());
    let training = Training::new(&x, &y).unwrap().with_monitor(Monitor::new(&stop));
    assert!(matches!(GradientBoosting::new().train(&training), Err(Error::Cancelled(_))));
}
