//! What every learner promises: conformance, parameters by name, and defined outcomes.

use std::ops::ControlFlow;

use approx::assert_abs_diff_eq;
use ndarray::{Array1, Array2, Axis, array, concatenate};
use orelab_core::conformance::{check_classifier, check_regressor};
use orelab_core::encoding::{from_bytes, to_bytes};
use orelab_core::{BoxedClassifier, BoxedRegressor, Classifier, Error, FittedClassifier};
use orelab_core::{FittedRegressor, Monitor, Regressor, Status, Training};
use serde_json::{from_value, json, to_value};

use super::simulated;
use crate::learners::*;

const KERNELS: [SvmKernel; 4] =
    [SvmKernel::Rbf, SvmKernel::Polynomial, SvmKernel::Linear, SvmKernel::Sigmoid];
const ACTIVATIONS: [Activation; 4] =
    [Activation::Sigmoid, Activation::Tanh, Activation::Relu, Activation::Sine];

fn regressors() -> Vec<BoxedRegressor> {
    let mut all = vec![
        Pls::new().boxed(),
        Pls::new().components(2).scale(true).boxed(),
        Knn::new().boxed(),
        Knn::new().weights(Weighting::Distance).metric(Metric::Manhattan).boxed(),
        InverseDistance::new().boxed(),
        Elm::paper().hidden(8).boxed(),
        Elm::batch_normalised().hidden(70).boxed(),
        NeuralNetwork::new().hidden(8).layers(2).epochs(20).batch_size(16).boxed(),
        RbfNetwork::new().hidden(10).boxed(),
        KernelRidge::new().boxed(),
        KernelRidge::new().kernel(RidgeKernel::Linear).boxed(),
    ];
    all.extend(KERNELS.map(|kernel| Svr::new().kernel(kernel).boxed()));
    all.extend(ACTIVATIONS.map(|activation| Elm::new().hidden(8).activation(activation).boxed()));
    #[cfg(feature = "smartcore")]
    all.extend([
        LinearRegression::new().boxed(),
        Ridge::new().boxed(),
        Lasso::new().boxed(),
        ElasticNet::new().boxed(),
    ]);
    all
}

fn classifiers() -> Vec<BoxedClassifier> {
    let mut all = vec![
        KnnClassifier::new().boxed(),
        NeuralNetworkClassifier::new().hidden(8).learning_rate(0.05).epochs(50).boxed(),
        LogisticRegression::new().boxed(),
    ];
    all.extend(KERNELS.map(|kernel| SvmClassifier::new().kernel(kernel).boxed()));
    all
}

#[test]
fn every_regressor_conforms() {
    for regressor in regressors() {
        assert_eq!(check_regressor(&regressor), Ok(()), "{regressor:?}");
    }
}

#[test]
fn every_classifier_conforms() {
    for classifier in classifiers() {
        assert_eq!(check_classifier(&classifier), Ok(()), "{classifier:?}");
    }
}

#[test]
fn large_fits_do_not_depend_on_threads() {
    let (tall, wide) = (simulated(1, 700, 3), simulated(2, 420, 700));
    for ((x, y), regressor) in [
        (&tall, Svr::new().boxed()),
        (&wide, Svr::new().boxed()),
        (&wide, Pls::new().max_components(3).boxed()),
        (&wide, KernelRidge::new().boxed()),
        (&tall, Elm::new().boxed()),
        (&wide, NeuralNetwork::new().epochs(1).boxed()),
    ] {
        let [one, two] = [1, 2].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| regressor.fit(x, y).unwrap().predict(x).unwrap())
        });
        assert!(one == two, "{regressor:?}");
    }
}

#[test]
fn a_constant_target_is_predicted() {
    let (x, _) = simulated(3, 40, 3);
    for regressor in regressors() {
        let model = regressor.fit(&x, &Array1::from_elem(40, 58.3)).unwrap();
        let worst = (model.predict(&x).unwrap().values - 58.3).abs().fold(0.0, |a, b| b.max(a));
        assert!(worst < 1e-9, "{regressor:?} is off by {worst}");
    }
}

#[test]
fn constant_columns_always_fit() {
    let (x, y) = (Array2::from_elem((40, 3), 0.3), simulated(4, 40, 1).1);
    for regressor in regressors() {
        let estimate = regressor.fit(&x, &y).unwrap().predict(&x).unwrap().estimates()[0];
        assert!((estimate - y.mean().unwrap()).abs() < y.std(0.0), "{regressor:?}: {estimate}");
    }
    let classes: Vec<usize> = (0..40).map(|row| usize::from(row % 4 > 0)).collect();
    for classifier in classifiers() {
        let found = classifier.fit(&x, &classes).unwrap().classify(&x).unwrap();
        assert_eq!(found.classes[0], Some(1), "{classifier:?}");
    }
}

#[test]
fn a_constant_column_changes_nothing() {
    let (x, y) = simulated(5, 40, 3);
    let padded = concatenate![Axis(1), x, Array2::from_elem((40, 1), 7e6 + 0.1)];
    for regressor in [
        Pls::new().boxed(),
        Pls::new().scale(true).boxed(),
        Svr::new().gamma(0.5).tolerance(1e-10).boxed(),
        Knn::new().boxed(),
        KernelRidge::new().boxed(),
        RbfNetwork::new().boxed(),
        #[cfg(feature = "smartcore")]
        LinearRegression::new().boxed(),
        #[cfg(feature = "smartcore")]
        Lasso::new().boxed(),
    ] {
        let [plain, padded] =
            [&x, &padded].map(|x| regressor.fit(x, &y).unwrap().predict(x).unwrap().values);
        assert_abs_diff_eq!(plain, padded, epsilon = 1e-7);
    }
}

#[test]
fn a_class_missing_from_training_is_never_predicted() {
    let (x, y) = simulated(6, 60, 2);
    let classes: Vec<usize> = y.iter().map(|&y| if y > 0.0 { 3 } else { 1 }).collect();
    for classifier in classifiers() {
        let found = classifier.fit(&x, &classes).unwrap().classify(&x).unwrap();
        assert_abs_diff_eq!(
            found.probabilities.sum_axis(Axis(1)),
            Array1::ones(60),
            epsilon = 1e-12
        );
        assert!(found.classes.iter().all(|class| matches!(class, Some(1 | 3))), "{classifier:?}");
    }
}

#[test]
fn a_solver_that_runs_out_says_so_and_still_predicts() {
    let (x, y) = simulated(7, 80, 3);
    let svr = Svr::new().max_iterations(5).fit(&x, &y).unwrap();
    let network = NeuralNetwork::new().epochs(5).fit(&x, &y).unwrap();
    for convergence in [svr.convergence(), network.convergence()] {
        assert!(!convergence.converged && convergence.iterations == 5 && convergence.gap > 1e-3);
    }
    assert_eq!(
        svr.predict(&x).unwrap().unestimated() + network.predict(&x).unwrap().unestimated(),
        0
    );

    let classes: Vec<usize> = y.iter().map(|&y| usize::from(y > 0.0)).collect();
    assert!(
        !SvmClassifier::new().max_iterations(2).fit(&x, &classes).unwrap().convergence().converged
    );
    assert!(SvmClassifier::new().fit(&x, &classes).unwrap().convergence().converged);
    assert!(NeuralNetwork::new().learning_rate(0.01).fit(&x, &y).unwrap().convergence().converged);
    let diverged = NeuralNetwork::new().learning_rate(1e200).fit(&x, &y).unwrap_err();
    assert!(diverged.to_string().contains("lower learning_rate"));
}

#[test]
fn long_fits_can_be_cancelled() {
    let (x, y) = simulated(8, 40, 3);
    let training =
        Training::new(&x, &y).unwrap().with_monitor(Monitor::new(&|_| ControlFlow::Break(())));
    for regressor in regressors() {
        let immediate =
            ["Knn", "InverseDistance"].iter().any(|n| format!("{regressor:?}").contains(n));
        let cancelled = matches!(regressor.train(&training), Err(Error::Cancelled(_)));
        assert_eq!(cancelled, !immediate, "{regressor:?}");
    }
}

#[test]
fn a_bad_parameter_is_named() {
    let (x, y) = simulated(9, 20, 2);
    for (name, regressor) in [
        ("c", Svr::new().c(0.0).boxed()),
        ("epsilon", Svr::new().epsilon(f64::NAN).boxed()),
        ("gamma", Svr::new().gamma(-1.0).boxed()),
        ("degree", Svr::new().degree(usize::MAX).boxed()),
        ("components", Pls::new().components(0).boxed()),
        ("max_components", Pls::new().max_components(usize::MAX).boxed()),
        ("folds", Pls::new().folds(1).boxed()),
        ("neighbours", Knn::new().neighbours(0).boxed()),
        ("power", InverseDistance::new().power(-1.0).boxed()),
        ("hidden", Elm::new().hidden(usize::MAX).boxed()),
        ("ridge", Elm::new().ridge(-1.0).boxed()),
        ("layers", NeuralNetwork::new().layers(0).boxed()),
        ("batch_size", NeuralNetwork::new().batch_size(0).boxed()),
        ("width", RbfNetwork::new().width(0.0).boxed()),
        ("length", KernelRidge::new().length(f64::INFINITY).boxed()),
    ] {
        let error = regressor.fit(&x, &y).unwrap_err();
        assert!(matches!(error, Error::Parameter { name: found, .. } if found == name), "{error}");
    }
    assert!(matches!(Knn::new().neighbours(21).fit(&x, &y), Err(Error::TooFewRows { .. })));
    let (x, y) = simulated(9, 10_001, 1);
    assert!(matches!(KernelRidge::new().fit(&x, &y), Err(Error::TooLarge { .. })));
}

#[test]
fn parameters_are_set_by_name() {
    let svr = json!({"c": 500, "epsilon": 0.5, "kernel": "poly", "degree": 2, "gamma": "auto"});
    let expected = Svr::new().c(500.0).epsilon(0.5).kernel(SvmKernel::Polynomial).degree(2);
    assert_eq!(from_value::<Svr>(svr).unwrap(), expected.gamma(Gamma::Auto));
    assert_eq!(from_value::<Svr>(json!({"gamma": 2})).unwrap(), Svr::new().gamma(2.0));
    assert_eq!(from_value::<Pls>(json!({"components": 7})).unwrap(), Pls::new().components(7));
    assert_eq!(to_value(Pls::new()).unwrap()["components"], "auto");
    let knn = from_value::<KnnClassifier>(json!({"neighbours": 9, "metric": "manhattan"}));
    assert_eq!(knn.unwrap(), KnnClassifier::new().neighbours(9).metric(Metric::Manhattan));
    assert!(from_value::<Knn>(json!({"neighbors": 9})).is_err());
    let error = from_value::<Svr>(json!({"gamma": "big"})).unwrap_err();
    assert_eq!(error.to_string(), "expected `scale`, `auto` or a number");
}

#[test]
fn a_reloaded_multiclass_svm_predicts_and_tells_its_parameters() {
    let x = array![[0.0], [1.0], [5.0], [6.0], [10.0], [11.0]];
    let parameters = || SvmClassifier::new().c(7.0).gamma(0.2);
    let model: Box<dyn FittedClassifier> =
        parameters().fit(&x, &[0, 0, 1, 1, 2, 2]).unwrap().into();
    let loaded: Box<dyn FittedClassifier> = from_bytes(&to_bytes(&model).unwrap()).unwrap();
    assert_eq!(loaded.classify(&x).unwrap().classes, [0, 0, 1, 1, 2, 2].map(Some));
    assert_eq!(loaded.downcast_ref::<SvmClassifierModel>().unwrap().parameters(), &parameters());
}

#[test]
fn inverse_distance_keeps_to_its_search() {
    let (x, y) = (array![[0.0], [0.0], [1.0], [4.0]], array![1.0, 3.0, 50.0, 10.0]);
    let training = Training::new(&x, &y).unwrap().with_groups(&[0, 0, 0, 1]).unwrap();
    let predict =
        |idw: InverseDistance, at| idw.train(&training).unwrap().predict(&array![[at]]).unwrap();
    assert_eq!(predict(InverseDistance::new(), 0.0).estimates()[0], 2.0);
    assert_eq!(predict(InverseDistance::new().power(1.0).per_group(1), 2.5).estimates()[0], 30.0);
    assert_eq!(predict(InverseDistance::new().power(5e3), 3.9).estimates()[0], 10.0);
    assert_eq!(
        predict(InverseDistance::new().radius(2.0), 9.0).statuses,
        [Status::TooFewNeighbours]
    );
}

#[cfg(feature = "smartcore")]
mod through_smartcore {
    use smartcore::neighbors::knn_regressor::KNNRegressor;
    use smartcore::svm::{Kernels, svr};

    use super::*;

    #[test]
    fn the_adapter_conforms_except_in_saving() {
        let knn = Smartcore::new(|x, y| KNNRegressor::fit(x, y, Default::default()));
        let failures = check_regressor(&knn).unwrap_err().0;
        let failed: Vec<_> = failures.iter().map(|(check, _)| *check).collect();
        assert_eq!(failed, ["save and load", "damaged bytes"], "{failures:?}");
        assert!(failures.iter().all(|(_, reason)| reason.contains("cannot be saved")));
    }

    #[test]
    fn its_svr_agrees_with_ours() {
        let theirs = Smartcore::at_prediction(|x, y, rows| {
            let kernel = Kernels::rbf().with_gamma(0.5);
            let parameters = svr::SVRParameters::default().with_c(3.0).with_kernel(kernel);
            svr::SVR::fit(x, y, &parameters)?.predict(rows)
        });
        let (x, y) = simulated(10, 80, 2);
        let [theirs, ours] = [theirs.boxed(), Svr::new().c(3.0).gamma(0.5).boxed()]
            .map(|svr| svr.fit(&x, &y).unwrap().predict(&x).unwrap().values);
        assert_abs_diff_eq!(theirs, ours, epsilon = 0.01);
    }

    #[test]
    fn a_panic_becomes_an_error() {
        let (x, y) = simulated(11, 5, 2);
        let model = Smartcore::at_prediction(|_, _, _| panic!("no luck")).fit(&x, &y).unwrap();
        assert_eq!(model.predict(&x).unwrap_err().to_string(), "smartcore failed: no luck");
    }

    #[test]
    fn linear_models_take_more_columns_than_rows() {
        let (x, y) = simulated(12, 30, 200);
        let exact = LinearRegression::new().fit(&x, &y).unwrap();
        assert_abs_diff_eq!(exact.predict(&x).unwrap().estimates(), y, epsilon = 1e-9);
        let lasso = Lasso::new().alpha(0.2).fit(&x, &y).unwrap();
        let used: Vec<usize> =
            (0..200).filter(|&at| lasso.coefficients()[[at, 0]] != 0.0).collect();
        assert!(lasso.convergence().converged);
        assert!(used.len() < 10 && used.contains(&0) && used.contains(&199), "{used:?}");
        assert!(!Lasso::new().max_iterations(1).fit(&x, &y).unwrap().convergence().converged);
    }
}
