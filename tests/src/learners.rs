//! The learners against scikit-learn, on real data. `oracles/learners.py` made the figures.

use std::collections::BTreeSet;

use approx::assert_relative_eq;
use orelab::learn::*;
use orelab::ndarray::{Array1, Array2, Axis};
use orelab::numeric::{ZScores, order};
use orelab::prelude::*;
use orelab::spectra::{Resampler, Sensor};
use orelab::table::Table;
use orelab::validation::{Fold, Splitter, cross_validate};
use orelab::{Labels, Training};
use rayon::prelude::*;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::support::data;

fn oracle<T: DeserializeOwned>(name: &str) -> T {
    let all: serde_json::Value =
        serde_json::from_str(include_str!("../oracles/learners.json")).unwrap();
    T::deserialize(&all[name]).unwrap()
}

#[track_caller]
fn assert_matches(name: &str, found: &Array2<f64>, tolerance: f64) {
    let expected = Array2::<f64>::from_shape_vec(found.dim(), oracle(name)).unwrap();
    let worst = (found - &expected).abs().into_iter().max_by(f64::total_cmp).unwrap();
    println!("{name}: off by {worst:.1e}");
    assert!(worst <= tolerance, "{name} is off by {worst}");
}

fn matrix(table: &Table, names: &[impl AsRef<str>]) -> Array2<f64> {
    let columns: Vec<_> = names.iter().map(|name| table.column(name.as_ref()).unwrap()).collect();
    table.complete_matrix(&columns).unwrap()
}

/// The wavelengths, and a spectrum per row, as stored.
fn spectra(table: &Table) -> (Vec<f64>, Array2<f64>) {
    let (nm, columns): (Vec<_>, Vec<_>) =
        table.columns().filter_map(|column| Some((column.name_as_number()?, column))).unzip();
    (nm, table.complete_matrix(&columns).unwrap())
}

fn holding_out_every(step: usize, rows: usize) -> Fold {
    let (test, train) = (0..rows).partition(|row| row % step == 0);
    Fold { train, test }
}

fn ten_folds(rows: usize) -> Splitter {
    Splitter::given(Vec::from_iter((0..rows).map(|row| row % 10)))
}

struct Jura {
    x: Array2<f64>,
    metals: Array2<f64>,
    rocks: Vec<usize>,
    queries: Array2<f64>,
}

impl Jura {
    fn read() -> Self {
        let table = Table::read(data("classic/jura_prediction.csv")).unwrap();
        let x = matrix(&table, &["Xloc", "Yloc", "Co", "Cr", "Pb", "Zn"]);
        let x = ZScores::fit(&x).unwrap().apply(&x).unwrap();
        let Fold { train, test } = holding_out_every(40, x.nrows());
        let rocks = table.column("Rock").unwrap().labels().unwrap();
        let names = BTreeSet::from_iter(&rocks);
        let class = |&row: &usize| names.iter().position(|name| **name == rocks[row]).unwrap();
        Self {
            x: x.select(Axis(0), &train),
            metals: matrix(&table, &["Ni", "Cu"]).select(Axis(0), &train),
            rocks: train.iter().map(class).collect(),
            queries: x.select(Axis(0), &test),
        }
    }

    fn values(&self, regressor: impl Regressor) -> Array2<f64> {
        regressor.fit(&self.x, &self.metals).unwrap().into().predict(&self.queries).unwrap().values
    }

    fn probabilities(&self, classifier: impl Classifier) -> Array2<f64> {
        let model = classifier.fit(&self.x, &self.rocks).unwrap().into();
        model.classify(&self.queries).unwrap().probabilities
    }
}

#[test]
#[ignore = "needs the real data"]
fn knn_matches_scikit_learn() {
    let (jura, uniform) = (Jura::read(), Knn::new().neighbours(7));
    let distance = uniform.weights(Weighting::Distance).metric(Metric::Manhattan);
    for (name, knn) in [("uniform", uniform), ("distance", distance)] {
        assert_matches(&format!("knn_{name}"), &jura.values(knn), 1e-9);
        let probabilities = jura.probabilities(KnnClassifier(knn));
        assert_matches(&format!("knn_classifier_{name}"), &probabilities, 1e-9);
    }
}

#[test]
#[ignore = "needs the real data"]
fn support_vector_machines_match_scikit_learn() {
    let (jura, svr) = (Jura::read(), Svr::new().c(10.0).epsilon(0.5).tolerance(1e-6));
    for (name, svr) in [
        ("rbf", svr),
        ("polynomial", svr.kernel(SvmKernel::Polynomial).degree(2).coef0(1.0).gamma(Gamma::Auto)),
        ("linear", svr.kernel(SvmKernel::Linear)),
        ("sigmoid", svr.kernel(SvmKernel::Sigmoid).gamma(0.01).coef0(-0.5)),
    ] {
        // LIBSVM keeps its kernel in single precision, which bounds the agreement.
        let model = svr.fit(&jura.x, &jura.metals.column(0)).unwrap();
        assert_matches(&format!("svr_{name}"), &model.predict(&jura.queries).unwrap().values, 1e-4);

        let svm = SvmClassifier::new().c(svr.c).tolerance(svr.tolerance).kernel(svr.kernel);
        let svm = svm.degree(svr.degree).coef0(svr.coef0).gamma(svr.gamma);
        let model = svm.fit(&jura.x, &jura.rocks).unwrap();
        // scikit-learn's margins are positive for the lower class of a pair.
        let margins = -model.margins(&jura.queries).unwrap();
        assert_matches(&format!("svm_margins_{name}"), &margins, 1e-4);
        let classes: Vec<Option<usize>> = oracle(&format!("svm_classes_{name}"));
        assert_eq!(model.classify(&jura.queries).unwrap().classes, classes);
    }
}

#[test]
#[ignore = "needs the real data"]
fn linear_and_kernel_models_match_scikit_learn() {
    let (mut jura, ridge) = (Jura::read(), KernelRidge::new().length(4.0).ridge(0.1));
    let net = ElasticNet::new().alpha(0.1).l1_ratio(0.3).tolerance(1e-7);
    for (name, regressor, tolerance) in [
        ("pls", Pls::new().components(3).boxed(), 1e-9),
        ("pls_scaled", Pls::new().components(3).scale(true).boxed(), 1e-9),
        ("matern32", ridge.boxed(), 1e-4),
        ("matern52", ridge.kernel(RidgeKernel::Matern52).boxed(), 1e-4),
        ("gaussian", ridge.kernel(RidgeKernel::Rbf).boxed(), 1e-4),
        ("linear", LinearRegression::new().boxed(), 1e-9),
        ("ridge", Ridge::new().alpha(30.0).boxed(), 1e-9),
        ("lasso", Lasso::new().alpha(0.05).tolerance(1e-7).boxed(), 1e-4),
        ("elastic_net", net.boxed(), 1e-4),
    ] {
        assert_matches(name, &jura.values(regressor), tolerance);
    }
    let logistic = LogisticRegression::new().c(2.0);
    assert_matches("logistic", &jura.probabilities(logistic), 1e-5);
    assert!(logistic.fit(&jura.x, &jura.rocks).unwrap().convergence().converged);
    jura.rocks.iter_mut().for_each(|rock| *rock = (*rock).min(1));
    assert_matches("logistic_binary", &jura.probabilities(logistic), 1e-5);
}

#[test]
#[ignore = "needs the real data"]
fn pls_reproduces_the_scikit_learn_baseline() {
    let expected = Table::read(data("calibration/expected_plsr.csv")).unwrap();
    assert_eq!(expected.row_count(), 9);
    for (row, scores) in matrix(&expected, &["r2", "rmse"]).outer_iter().enumerate() {
        let text = |name| expected.column(name).unwrap().text(row);
        let table = Table::read(data(&format!("calibration/{}", text("file")))).unwrap();
        let (x, y) = (spectra(&table).1, matrix(&table, &[text("target")]));
        let splitter = match text("split") {
            "fold column" => {
                Splitter::given(Vec::from_iter(matrix(&table, &["fold"]).mapv(|f| f as usize)))
            }
            _ => ten_folds(x.nrows()),
        };
        let training = Training::new(&x, &y).unwrap();
        let folds = splitter.split(&training).unwrap();
        let found = cross_validate(&Pls::new().components(10), &training, &folds).unwrap();
        let found = found.scores(0).unwrap();
        assert_relative_eq!(found.r2, scores[0], epsilon = 1e-6);
        assert_relative_eq!(found.rmse, scores[1], max_relative = 1e-6);
        let together = Pls::new().cross_validate(&training, &folds).unwrap();
        assert_relative_eq!(together.rmse[[9, 0]], found.rmse, max_relative = 1e-9);
    }
}

#[derive(Deserialize)]
struct NetworkCase {
    file: String,
    features: Vec<String>,
    target: String,
    rmse: f64,
    log_loss: f64,
}

#[test]
#[ignore = "needs the real data"]
fn networks_are_within_two_percent_of_scikit_learn() {
    let mean_over_seeds = |error: &(dyn Fn(u64) -> f64 + Sync)| {
        let errors: Vec<f64> = (0..oracle::<u64>("seeds")).into_par_iter().map(error).collect();
        Array1::from(errors).mean().unwrap()
    };
    let ratios = oracle::<[NetworkCase; 3]>("networks").map(|case| {
        let table = Table::read(data(&case.file)).unwrap();
        let (x, y) = (matrix(&table, &case.features), matrix(&table, &[&case.target]));
        let mean = y.mean().unwrap();
        let high: Vec<usize> = y.iter().map(|&value| usize::from(value > mean)).collect();
        let Fold { train, test } = holding_out_every(3, x.nrows());
        let queries = x.select(Axis(0), &test);
        let measured = Training::new(&x, &y).unwrap().select(&train).unwrap();
        let labelled: Training<'_, Labels<'_>> =
            Training::labelled(&x, &high).unwrap().select_labelled(&train).unwrap();

        let rmse = mean_over_seeds(&|seed| {
            let model = NeuralNetwork::new().seed(seed).train(&measured).unwrap();
            let errors = model.predict(&queries).unwrap().values - y.select(Axis(0), &test);
            errors.pow2().mean().unwrap().sqrt()
        });
        let log_loss = mean_over_seeds(&|seed| {
            let model = NeuralNetworkClassifier::new().seed(seed).train(&labelled).unwrap();
            let found = model.classify(&queries).unwrap().probabilities;
            let losses = test.iter().zip(found.rows()).map(|(&row, p)| -p[high[row]].ln());
            losses.sum::<f64>() / test.len() as f64
        });
        [rmse / case.rmse, log_loss / case.log_loss]
    });
    println!("RMSE and log loss over scikit-learn's: {ratios:.3?}");
    assert!(ratios.as_flattened().iter().all(|&ratio| ratio <= 1.02));
}

#[test]
#[ignore = "needs the real data"]
fn default_bn_elm_holds_its_score_on_clay_as_units_are_added() {
    let table = Table::read(data("calibration/soil_nsw_geeves_391_reflectance.csv.gz")).unwrap();
    let ((nm, spectra), clay) = (spectra(&table), matrix(&table, &["clay_pct"]));
    let bands = Resampler::new(&nm, &Sensor::landsat8()).unwrap().apply(&spectra).unwrap();
    let training = Training::new(&bands, &clay).unwrap();
    let folds = ten_folds(training.row_count()).split(&training).unwrap();
    let median_r2 = |elm: Elm| {
        let scores = |seed| cross_validate(&elm.seed(seed), &training, &folds)?.scores(0);
        order::quantile(&order::sorted((0..10).map(|seed| scores(seed).unwrap().r2)), 0.5)
    };
    let default = [20, 50, 100, 200, 500].map(|n| median_r2(Elm::batch_normalised().hidden(n)));
    let paper = [20, 50, 100].map(|n| median_r2(Elm::paper().hidden(n)));
    println!("default: {default:.3?}; as published: {paper:.3?}");
    assert!(default.iter().all(|&r2| r2 >= 0.75));
    assert!(paper[0] >= 0.75 && paper[2] < 0.5);
}
