use std::ops::ControlFlow;

use ndarray::{Array1, Array2, ArrayView2, Axis};
use orelab_core::conformance::check_regressor;
use orelab_core::{
    Error, FittedRegressor, Monitor, Prediction, Regressor, Result, Status, Training,
};
use orelab_validation::{Fold, Search, Splitter, compare, cross_validate, permutation_importance};

/// A straight line through the origin on one column, which gives up above `reach`.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
struct Line {
    column: usize,
    reach: f64,
}

#[derive(Debug, serde::Serialize, serde::Deserialize)]
struct LineModel(Line, usize, f64);

fn line(column: usize) -> Line {
    Line { column, reach: f64::MAX }
}

impl Regressor for Line {
    type Model = LineModel;

    fn train(&self, training: &Training<'_>) -> Result<LineModel> {
        let features = training.features();
        Error::require(self.column < features.ncols(), "column", self.column, "in range")?;
        let x = features.column(self.column);
        Ok(LineModel(*self, features.ncols(), x.dot(&training.single_target()?) / x.dot(&x)))
    }
}

#[typetag::serde]
impl FittedRegressor for LineModel {
    fn feature_count(&self) -> usize {
        self.1
    }

    fn predict_checked(&self, rows: ArrayView2<'_, f64>) -> Result<Prediction> {
        let x = rows.column(self.0.column);
        let values = x.mapv(|x| if x > self.0.reach { f64::NAN } else { self.2 * x });
        let status =
            |value: &f64| if value.is_nan() { Status::TooFewNeighbours } else { Status::Ok };
        let statuses = values.iter().map(status).collect();
        Ok(Prediction::new(values.insert_axis(Axis(1))).with_statuses(statuses))
    }

    fn validate(&self) -> Result<()> {
        Error::require_intact(self.0.column < self.1, "no such column")
    }
}

/// The target follows column 1, with noise.
fn simulated() -> (Array2<f64>, Array1<f64>) {
    let x = Array2::from_shape_fn((90, 3), |(i, j)| ((i * i * (j + 2)) as f64).sin());
    let y = 2.0 * &x.column(1) + 0.1 * &x.column(2);
    (x, y)
}

#[test]
fn a_search_picks_the_best_and_records_a_failure() {
    let (x, y) = simulated();
    let skips_the_hard_rows = Line { column: 1, reach: -0.9 };
    let model =
        Search::new(vec![line(0), line(7), skips_the_hard_rows, line(1)]).fit(&x, &y).unwrap();
    assert_eq!(model.best(), 3);
    assert!(model.trials()[1].score.as_ref().unwrap_err().contains("column is 7"));
    assert!(matches!(Search::new(vec![line(7)]).fit(&x, &y), Err(Error::Parameter { .. })));
    assert!(Search::<Line>::new(vec![]).fit(&x, &y).is_err());
}

#[test]
fn a_search_conforms() {
    check_regressor(&Search::new(vec![line(0), line(1)])).unwrap();
}

#[test]
fn held_out_targets_cannot_reach_a_nested_search() {
    let (x, mut y) = simulated();
    let folds = Splitter::hold_out(0.5).split(&Training::new(&x, &y).unwrap()).unwrap();
    let nested = |y: &Array1<f64>| {
        let search = Search::new(vec![line(0), line(1)]);
        cross_validate(&search, &Training::new(&x, y).unwrap(), &folds).unwrap().predicted
    };
    let before = nested(&y);
    folds[0].test.iter().for_each(|&row| y[row] = 1e6 * x[[row, 0]]);
    assert_eq!(nested(&y), before);
}

#[test]
fn a_fold_that_tests_on_a_training_row_is_refused() {
    let (x, y) = simulated();
    for test in [vec![1], vec![90], vec![]] {
        let folds = [Fold { train: vec![0, 1], test }];
        assert!(cross_validate(&line(0), &Training::new(&x, &y).unwrap(), &folds).is_err());
    }
}

#[test]
fn a_comparison_ranks_on_common_rows_and_counts_the_rest() {
    let (x, y) = simulated();
    let training = Training::new(&x, &y).unwrap();
    let models = [
        ("wrong column", line(0).boxed()),
        ("nothing", Line { column: 1, reach: -2.0 }.boxed()),
        ("half", Line { column: 1, reach: 0.0 }.boxed()),
    ];
    let comparison =
        compare(&models, &training, &Splitter::k_fold(3).split(&training).unwrap()).unwrap();
    assert_eq!(comparison.best, 2);
    assert!(comparison.entries[0].behind_best.lower > 0.0);
    assert_eq!(comparison.entries[1].scores.unestimated, 90);
    assert_eq!(comparison.to_string().lines().count(), 4);
}

#[test]
fn copies_of_a_row_in_one_group_do_not_narrow_the_interval() {
    let (x, y) = simulated();
    let margin = |copies: usize| {
        let rows: Vec<usize> = (0..90 * copies).map(|row| row % 90).collect();
        let training =
            Training::new(&x, &y).unwrap().select(&rows).unwrap().with_groups(&rows).unwrap();
        let folds = Splitter::k_fold(3).split(&training).unwrap();
        let comparison =
            compare(&[("a", line(0).boxed()), ("b", line(1).boxed())], &training, &folds);
        let difference = comparison.unwrap().entries[0].behind_best;
        difference.upper - difference.lower
    };
    approx::assert_relative_eq!(margin(1), margin(10), max_relative = 1e-9);
}

#[test]
fn only_the_column_in_use_is_important() {
    let (x, y) = simulated();
    let model = line(1).fit(&x, &y).unwrap();
    let importances =
        permutation_importance(&model, &Training::new(&x, &y).unwrap(), 5, 0).unwrap();
    assert!(importances[1].mean > 1.0 && importances[0].mean == 0.0 && importances[2].mean == 0.0);
}

#[test]
fn a_search_can_be_cancelled() {
    let (x, y) = simulated();
    let stop = |_| ControlFlow::Break(());
    let training = Training::new(&x, &y).unwrap().with_monitor(Monitor::new(&stop));
    assert!(matches!(Search::new(vec![line(0)]).train(&training), Err(Error::Cancelled(_))));
}
