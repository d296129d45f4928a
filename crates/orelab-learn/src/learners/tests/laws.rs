//! Mathematical laws, and slow obvious references.

use approx::assert_abs_diff_eq;
use ndarray::{Array2, Axis, array, s, stack};
use orelab_core::{FittedRegressor, Regressor, Training};
use orelab_validation::{Fold, Splitter};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::simulated;
use crate::learners::*;

/// Each row's prediction from a fresh fit on its fold's training rows.
fn refitted(regressor: impl Regressor, training: &Training<'_>, folds: &[Fold]) -> Array2<f64> {
    let mut predictions = Array2::zeros(training.targets().dim());
    for Fold { train, test } in folds {
        let model = regressor.train(&training.select(train).unwrap()).unwrap().into();
        let found = model.predict(&training.features().select(Axis(0), test)).unwrap().values;
        test.iter().zip(found.rows()).for_each(|(&row, p)| predictions.row_mut(row).assign(&p));
    }
    predictions
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 12,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn svr_meets_the_conditions_for_an_optimum(
        seed: u64,
        rows in 2..400_usize,
        columns in prop::sample::select(vec![1, 3, 40]),
        kernel in prop::sample::select(vec![SvmKernel::Rbf, SvmKernel::Polynomial, SvmKernel::Linear]),
        c in 0.05..50.0,
        epsilon in 0.0..0.3,
    ) {
        let (x, y) = simulated(seed, rows, columns);
        let model = Svr::new().kernel(kernel).c(c).epsilon(epsilon).fit(&x, &y).unwrap();
        prop_assert!(model.convergence().converged && model.weights().sum().abs() < 1e-9);
        let (support, residuals) = (model.support_vectors(), &y - &model.predict(&x).unwrap().estimates());
        for (row, residual) in x.outer_iter().zip(residuals) {
            let at = support.outer_iter().position(|vector| vector.abs_diff_eq(&row, 1e-12));
            let weight = at.map_or(0.0, |at| model.weights()[at]);
            prop_assert!(weight.abs() <= c);
            prop_assert!(weight.abs() == c || residual.abs() <= epsilon + 1e-3);
            prop_assert!(weight == 0.0 || residual * weight.signum() >= epsilon - 1e-3);
        }
    }

    #[test]
    fn kernel_ridge_leaves_out_as_refitting_would(seed: u64, groups in 2..=24_usize) {
        let (x, y) = simulated(seed, 24, 2);
        let (y, groups) = (stack![Axis(1), y, y.exp()], Vec::from_iter((0..24).map(|r| r % groups)));
        let training = Training::new(&x, &y).unwrap().with_groups(&groups).unwrap();
        let ridge = KernelRidge::new().length(1.5).ridge(0.01);
        let expected = refitted(ridge, &training, &Splitter::given(groups.clone()).split(&training).unwrap());
        let model = ridge.train(&training).unwrap();
        assert_abs_diff_eq!(model.left_out_predictions(), expected, epsilon = 1e-9);
    }

    #[test]
    fn nested_kernel_ridge_answers_as_refitting_would(seed: u64, groups in 3..=30_usize) {
        let (x, y) = simulated(seed, 30, 3);
        let groups: Vec<usize> = (0..30).map(|row| row % groups).collect();
        let training = Training::new(&x, &y).unwrap().with_groups(&groups).unwrap();
        let (rows, kept): (Vec<usize>, Vec<usize>) = (0..30).partition(|row| row % 7 == 2);
        let (learner, ridges) = (KernelRidge::new().length(2.0), [1e-4, 1e-2, 1.0]);
        let trials = learner.nested(&training, &ridges, &[LeftOut { rows: rows.clone(), targets: vec![0] }]);
        let trial = &trials.unwrap()[0][0];

        let inner = training.select(&kept).unwrap();
        let models = ridges.map(|ridge| learner.ridge(ridge).train(&inner).unwrap());
        let error = |model: &KernelRidgeModel| (&model.left_out_predictions() - &inner.targets()).pow2().sum();
        let best = models.iter().min_by(|a, b| error(a).total_cmp(&error(b))).unwrap();
        assert_eq!(trial.ridge, best.ridges()[0]);
        let held_out = best.predict(&x.select(Axis(0), &rows)).unwrap();
        assert_abs_diff_eq!(trial.predictions.select(Axis(0), &rows), held_out.estimates(), epsilon = 1e-7);
        let left_out = best.left_out_predictions();
        assert_abs_diff_eq!(trial.predictions.select(Axis(0), &kept), left_out.column(0), epsilon = 1e-7);
    }

    #[test]
    fn pls_cross_validates_as_refitting_would(seed: u64, scale: bool, folds in 2..14_usize) {
        let (mut x, y) = simulated(seed, 30, 9);
        // This column is constant in the fold that holds out the first row.
        x.slice_mut(s![1.., 4]).fill(0.1);
        let y = stack![Axis(1), y, 9.0 * y.exp()];
        let training = Training::new(&x, &y).unwrap();
        let folds = Splitter::k_fold(folds).seed(seed).split(&training).unwrap();
        let pls = Pls::new().scale(scale).max_components(11);
        let found = pls.cross_validate(&training, &folds).unwrap();
        for count in [1, 4, 11] {
            let expected = refitted(pls.components(count), &training, &folds);
            let found_rows = found.predictions.index_axis(Axis(0), count - 1);
            assert_abs_diff_eq!(found_rows, expected.select(Axis(0), &found.rows), epsilon = 1e-8);
        }
    }

    #[test]
    fn squared_vip_averages_one(seed: u64, scale: bool, count in 1..8_usize) {
        let (x, y) = simulated(seed, 20, 6);
        let model = Pls::new().components(count).scale(scale).fit(&x, &y).unwrap();
        prop_assert_eq!(model.component_count(), count.min(6));
        assert_abs_diff_eq!(model.vip().pow2().mean().unwrap(), 1.0, epsilon = 1e-12);
        let by_hand = x.dot(&model.coefficients()) + model.intercepts();
        assert_abs_diff_eq!(by_hand, model.predict(&x).unwrap().values, epsilon = 1e-12);
    }

    #[test]
    fn map_coordinates_lose_no_digits(seed: u64) {
        let (x, y) = simulated(seed, 50, 3);
        let (near, far) = (&x * 100.0, &x * 100.0 + array![6e5, 7e6, 900.0]);
        for regressor in [
            Svr::new().gamma(1e-4).tolerance(1e-9).boxed(),
            KernelRidge::new().boxed(),
            Pls::new().scale(true).boxed(),
            Elm::batch_normalised().hidden(10).boxed(),
        ] {
            let [near, far] = [&near, &far].map(|x| regressor.fit(x, &y).unwrap().predict(x).unwrap());
            assert_abs_diff_eq!(near.values, far.values, epsilon = 1e-6);
        }
    }
}

#[test]
fn kernels_of_low_rank_converge_in_few_steps_under_a_high_cost() {
    let (x, y) = simulated(0, 600, 3);
    for (degree, epsilon) in [(1, 0.0), (2, 0.5), (3, 0.001), (4, 0.1)] {
        let svr = Svr::new().kernel(SvmKernel::Polynomial).degree(degree).c(500.0);
        let model = svr.epsilon(epsilon).max_iterations(3000).fit(&x, &y).unwrap();
        assert!(model.convergence().converged && model.weights().sum().abs() < 1e-8, "{degree}");
    }
}

#[test]
fn ridge_on_features_leaves_out_as_refitting_would() {
    // Groups both smaller and larger than the number of columns, and more columns than rows.
    for (columns, group_count) in [(3, 24), (3, 3), (9, 8), (40, 6)] {
        let (x, y) = simulated(1, 24, columns);
        let groups: Vec<usize> = (0..24).map(|row| row % group_count).collect();
        let training = Training::new(&x, &y).unwrap();
        let folds = Splitter::given(groups.clone()).split(&training).unwrap();
        let linear = KernelRidge::new().kernel(RidgeKernel::Linear).ridge(0.3);
        let (targets, ridge) = (&training.targets(), Tuned::Fixed(0.3));
        let request = crate::learners::leave_out::Request { targets, groups: Some(&groups), ridge };
        let fit = request.on_features(x.clone()).unwrap();
        assert_abs_diff_eq!(fit.left_out, refitted(linear, &training, &folds), epsilon = 1e-10);
        let expected = linear.train(&training).unwrap().predict(&x).unwrap().values;
        assert_abs_diff_eq!(fit.map.apply(&x).unwrap(), expected, epsilon = 1e-10);
    }
}

#[test]
fn pls_stops_at_the_rank_of_the_features() {
    let (factors, y) = simulated(2, 30, 3);
    let x = factors.dot(&simulated(3, 3, 50).0);
    let [enough, surplus] = [3, 20].map(|count| Pls::new().components(count).fit(&x, &y).unwrap());
    assert_eq!(surplus.component_count(), 3);
    assert_eq!(surplus.coefficients(), enough.coefficients());
}

#[test]
fn replicates_do_not_fool_tuning_that_knows_their_groups() {
    // Each sample comes three times, and its target is unrelated to its features.
    let groups: Vec<usize> = (0..90).map(|row| row / 3).collect();
    let x = simulated(4, 30, 40).0.select(Axis(0), &groups);
    let y = simulated(5, 30, 1).1.select(Axis(0), &groups);
    let blind = Training::new(&x, &y).unwrap();
    let grouped = blind.clone().with_groups(&groups).unwrap();
    let both = [&blind, &grouped];

    let [blind_error, error] =
        both.map(|t| Pls::new().train(t).unwrap().cross_validated_rmse().unwrap()[[19, 0]]);
    assert!(blind_error < 0.5 * y.std(0.0) && error > 0.9 * y.std(0.0));
    for [blind_ridge, ridge] in [
        both.map(|training| KernelRidge::new().train(training).unwrap().ridges()[0]),
        both.map(|training| Elm::new().train(training).unwrap().ridges()[0]),
        both.map(|training| RbfNetwork::new().train(training).unwrap().ridges()[0]),
    ] {
        assert!(ridge > 1e3 * blind_ridge, "{ridge} against {blind_ridge}");
    }
    let one_group = blind.clone().with_groups(&[0; 90]).unwrap();
    assert_eq!(Pls::new().train(&one_group).unwrap(), Pls::new().train(&blind).unwrap());
    assert_eq!(Elm::new().train(&one_group).unwrap(), Elm::new().train(&blind).unwrap());
}

#[test]
fn the_plain_elm_interpolates_when_it_has_a_unit_per_sample() {
    let (x, y) = simulated(6, 15, 4);
    for elm in [Elm::new().ridge(0.0), Elm::paper()] {
        let model = elm.hidden(30).fit(&x, &y).unwrap();
        assert_abs_diff_eq!(model.predict(&x).unwrap().estimates(), y, epsilon = 1e-8);
    }
}

#[test]
fn logistic_regression_zeroes_its_gradient_on_tall_and_wide_data() {
    use orelab_core::{Classifier, FittedClassifier};

    for (rows, columns, c) in [(2500, 3, 1.0), (30, 200, 1.0), (60, 40, 1e4)] {
        let wave = |(row, column): (usize, usize)| {
            ((row * row + 3) as f64 * (1.0 + 0.01 * column as f64)).sin()
        };
        let x = Array2::from_shape_fn((rows, columns), wave);
        let x = orelab_numeric::ZScores::fit(&x).unwrap().apply(&x).unwrap();
        let class =
            |row: usize| usize::from(x[[row, 0]] > 0.0) + usize::from(row.is_multiple_of(3));
        let classes = Vec::from_iter((0..rows).map(class));
        let model = crate::LogisticRegression::new().c(c).fit(&x, &classes).unwrap();
        assert!(model.convergence().converged, "{:?}", model.convergence());
        let mut errors = model.classify(&x).unwrap().probabilities;
        (0..rows).for_each(|row| errors[[row, classes[row]]] -= 1.0);
        let gradient = x.t().dot(&errors) + &model.coefficients() / c;
        assert!(gradient.iter().chain(&errors.sum_axis(Axis(0))).all(|slope| slope.abs() < 1e-3));
    }
}

#[test]
fn a_fixed_ridge_gives_the_elm_that_choosing_it_gave() {
    let x = Array2::from_shape_fn((200, 2), |(row, column)| ((row * (row + column)) as f64).sin());
    let y = Array2::from_shape_fn((200, 1), |(row, _)| x[[row, 0]].powi(2) + (row as f64).cos());
    let chosen = crate::Elm::new().hidden(20).fit(&x, &y).unwrap();
    let fixed = crate::Elm::new().hidden(20).ridge(chosen.ridges()[0]).fit(&x, &y).unwrap();
    let [chosen, fixed] = [chosen, fixed].map(|model| model.predict(&x).unwrap().values);
    assert!(chosen.abs_diff_eq(&fixed, 1e-8));
}

#[test]
fn pls_refuses_folds_that_train_on_their_held_out_rows() {
    let (x, y) = simulated(0, 6, 2);
    let leaking = orelab_validation::Fold { train: vec![0, 1, 2, 3], test: vec![3, 4] };
    let refusal = Pls::new().cross_validate(&Training::new(&x, &y).unwrap(), &[leaking]);
    assert!(refusal.unwrap_err().to_string().contains("a held-out row is 3"));
}
