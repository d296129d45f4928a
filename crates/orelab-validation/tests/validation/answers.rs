//! Answers from the tools named in `answers.json`, which `tests/oracles/validation.py` writes.

use ndarray::{Array1, Array2, Axis, array};
use orelab_core::{Prediction, Training};
use orelab_numeric::KMeans;
use orelab_validation::metrics::*;
use orelab_validation::statistics::*;
use orelab_validation::{Comparison, CrossValidation, Fold};
use serde_json::Value;

fn stored(key: &str) -> Array1<f64> {
    fn flatten(value: &Value) -> Vec<f64> {
        value
            .as_array()
            .map_or_else(|| vec![value.as_f64().unwrap()], |a| a.iter().flat_map(flatten).collect())
    }
    flatten(&serde_json::from_str::<Value>(include_str!("answers.json")).unwrap()[key]).into()
}

fn classes(key: &str) -> Vec<usize> {
    stored(key).iter().map(|&class| class as usize).collect()
}

fn x() -> Array2<f64> {
    stored("x").into_shape_with_order((50, 3)).unwrap()
}

#[track_caller]
fn assert_matches(key: &str, ours: impl IntoIterator<Item = f64>) {
    approx::assert_relative_eq!(
        Array1::from_iter(ours),
        stored(key),
        epsilon = 1e-20,
        max_relative = 1e-9
    );
}

#[test]
fn regression_scores() {
    let s = Scores::new(&stored("observed"), &stored("predicted")).unwrap();
    assert_matches("regression", [s.r2, s.rmse, s.mae, s.bias, s.rpd, s.rpiq, s.concordance]);
}

#[test]
fn classification_scores() {
    let confusion = ConfusionMatrix::new(&classes("labels"), &classes("guessed")).unwrap();
    assert_matches("confusion", confusion.counts().mapv(|count| count as f64));
    let scores = [ConfusionMatrix::precision, ConfusionMatrix::recall, ConfusionMatrix::f1];
    let averages = scores.map(|score| confusion.macro_average(score));
    assert_matches("classification", [confusion.accuracy()].into_iter().chain(averages));
}

#[test]
fn clustering_scores_and_k_means() {
    let (x, labels) = (x(), classes("labels"));
    let indices = [calinski_harabasz, davies_bouldin, silhouette].map(|index| index(&x, &labels));
    let agreement = adjusted_rand(&labels, &classes("guessed"));
    let inertia = KMeans::new(3).restarts(50).tolerance(0.0).fit(&x).map(|found| found.inertia);
    assert_matches("clustering", indices.into_iter().chain([agreement, inertia]).flatten());
}

#[test]
fn descriptive_statistics() {
    let s = Summary::of(&stored("observed"));
    assert_matches(
        "summary",
        [s.standard_deviation, s.lower_quartile, s.skewness, s.excess_kurtosis],
    );
    assert_matches("pearson", pearson(&x()));
    assert_matches("spearman", spearman(&x()));
    assert_matches(
        "spearman_with_gaps",
        spearman(&x().mapv(|v| if v > 2.5 { f64::NAN } else { v })),
    );
}

#[test]
fn hypothesis_tests() {
    let (x, observed) = (x(), stored("observed"));
    let variables = x.axis_iter(Axis(1)).chain([observed.view()]);
    let both = |test: TestResult| [test.statistic, test.p_value];
    assert_matches("anderson_darling", variables.flat_map(|v| both(anderson_darling(v).unwrap())));
    assert_matches("z_test", both(two_sample_z(x.column(0), &observed).unwrap()));
}

#[test]
fn the_paired_interval_is_the_paired_t_test() {
    let (x, observed) = (x(), stored("observed"));
    let training = Training::new(&x, &observed).unwrap();
    let folds = [Fold { train: vec![], test: (0..50).collect() }];
    let run = |values: Array1<f64>| {
        let parts = [Prediction::new(values.insert_axis(Axis(1)))];
        (String::new(), CrossValidation::from_folds(&training, &folds, &parts).unwrap())
    };
    let comparison = Comparison::new(vec![run(stored("predicted")), run(&observed * 1.1)], None);
    let difference = comparison.unwrap().entries[0].behind_best;
    assert_matches("paired_interval", [difference.lower, difference.upper]);
}

#[test]
fn undefined_scores_are_nan_or_errors() {
    assert!(Scores::new(&array![0.1, 0.1, 0.1], &array![0.0, 0.1, 0.2]).unwrap().r2.is_nan());
    assert!(Scores::new(&array![], &array![]).unwrap().rmse.is_nan());
    assert!(Scores::new(&array![f64::NAN], &array![1.0]).is_err());
    assert!(pearson(&array![[0.1, 1.0], [0.1, 2.0], [0.1, 4.0]])[[0, 1]].is_nan());
    assert!(Summary::of(&[]).mean.is_nan());
    assert!(silhouette(&x(), &[0; 50]).is_err());
    assert!(anderson_darling(&[0.1; 20]).is_err());
}

#[test]
fn one_wild_value_among_thousands_leaves_anderson_darling_finite() {
    let values: Vec<f64> = (0..5000).map(|i| if i == 0 { 1e9 } else { f64::from(i) }).collect();
    let test = anderson_darling(&values).unwrap();
    assert!(test.statistic.is_finite() && test.p_value < 1e-100);
}
