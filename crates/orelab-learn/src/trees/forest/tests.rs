use std::ops::ControlFlow;

use approx::assert_abs_diff_eq;
use fearless_simd::Level;
use ndarray::{Array1, Array2, Axis, array, s};
use orelab_core::conformance::{check_classifier, check_regressor};
use orelab_core::encoding::{from_bytes, to_bytes};
use orelab_core::random::stream;
use orelab_core::{Classifier, FittedClassifier, FittedRegressor, Regressor};
use orelab_core::{Error, Monitor, Progress, Training};

use super::sample::draw_counts;
use super::*;
use crate::trees::testing::{awkward_coordinates, on_threads, rmse, smooth, uniform};

#[test]
fn every_forest_conforms() {
    check_regressor(&RandomForest::new().trees(9)).unwrap();
    check_regressor(&RandomForest::new().trees(3).out_of_bag(true).keep_samples(true)).unwrap();
    check_regressor(&ExtraTrees::new().trees(9)).unwrap();
    check_classifier(&RandomForestClassifier::new().trees(9)).unwrap();
}

/// The slow, obvious tree: it measures the error of every split, and writes each row's leaf mean.
fn obvious_tree(
    (x, y): (&Array2<f64>, &Array2<f64>),
    draws: &[usize],
    (depth, min_leaf): (usize, usize),
    fitted: &mut Array2<f64>,
) {
    let error = |rows: &[usize]| y.select(Axis(0), rows).var_axis(Axis(0), 0.0).sum();
    let cost = |rows: &[usize]| error(rows) * rows.len() as f64;
    let cuts = draws.iter().flat_map(|&row| x.row(row).into_iter().copied().enumerate());
    let best = cuts
        .map(|(column, cut)| draws.iter().partition::<Vec<_>, _>(|&&row| x[[row, column]] <= cut))
        .filter(|sides| {
            [&sides.0, &sides.1].iter().all(|s| s.chunk_by(usize::eq).count() >= min_leaf)
        })
        .map(|(left, right)| (cost(&left) + cost(&right), [left, right]))
        .min_by(|a, b| a.0.total_cmp(&b.0));
    match best {
        Some((_, sides)) if depth > 0 => {
            sides.iter().for_each(|side| obvious_tree((x, y), side, (depth - 1, min_leaf), fitted));
        }
        _ => {
            let mean = y.select(Axis(0), draws).mean_axis(Axis(0)).unwrap();
            draws.iter().for_each(|&row| fitted.row_mut(row).assign(&mean));
        }
    }
}

#[test]
fn a_tree_matches_the_obvious_search() {
    for seed in 0..12 {
        let (rows, targets, min_leaf) = (20 + 7 * seed, 1 + seed % 5, 1 + seed % 3);
        // In the wider data, small nodes are searched without sorting.
        let width = [3, 19][seed % 2];
        let (mut x, y) = (uniform(seed, rows, width), uniform(seed + 100, rows, targets));
        x.column_mut(1).mapv_inplace(|value| (6.0 * value).round() - 3.0);
        let mut counts = vec![0; rows];
        draw_counts(&mut stream(0, 0), &mut counts);
        let draws: Vec<_> = (0..rows).flat_map(|row| vec![row; counts[row] as usize]).collect();
        let mut expected = Array2::zeros(y.dim());
        obvious_tree((&x, &y), &draws, (4, min_leaf), &mut expected);

        let forest = RandomForest::new().trees(1).max_depth(4).min_samples_leaf(min_leaf);
        let found = forest.fit(&x, &y).unwrap().predict(&x.select(Axis(0), &draws)).unwrap();
        assert_abs_diff_eq!(found.values, expected.select(Axis(0), &draws), epsilon = 1e-12);
    }
}

#[test]
fn tied_features_share_the_splits_of_small_nodes() {
    let (x, y) = (uniform(0, 30, 1).select(Axis(1), &[0; 20]), uniform(1, 30, 1));
    let model = RandomForest::new().trees(400).fit(&x, &y).unwrap();
    assert!(model.importances().iter().all(|share| (0.03..0.07).contains(share)));
}

#[test]
fn sorting_at_each_node_matches_kept_orders() {
    // Constant columns do not count as candidates, but make sorting the cheaper way.
    let (x, y) = smooth(0, 300);
    let x = x.mapv(|value| (40.0 * value).round());
    let mut padded = Array2::zeros((300, 60));
    padded.slice_mut(s![.., 20..23]).assign(&x);
    let tree = RandomForest::new().trees(1).max_depth(5).bootstrap(false);
    let tree = tree.max_features(MaxFeatures::Count(3));
    let fitted = |x: &Array2<f64>| tree.fit(x, &y).unwrap().predict(x).unwrap().values;
    assert_abs_diff_eq!(fitted(&x), fitted(&padded), epsilon = 1e-12);
}

#[test]
fn vector_levels_grow_the_same_trees() {
    let (x, y) = (uniform(0, 200, 19).mapv(|value| (90.0 * value).round()), uniform(1, 200, 3));
    let (x, y, monitor) = (x.view(), y.view(), Monitor::default());
    let bytes = |level| {
        let exact = grow::grow_trees(&RandomForest::new().trees(3), x, y, monitor, level);
        let random = grow::grow_trees(&ExtraTrees::new().trees(3), x, y, monitor, level);
        [exact.unwrap(), random.unwrap()].map(|(trees, gains)| {
            to_bytes(&(Vec::from_iter(trees.iter().map(|tree| tree.by_level())), gains)).unwrap()
        })
    };
    assert!(bytes(Level::new()) == bytes(Level::baseline()));
}

#[test]
fn threads_change_nothing() {
    let (x, y) = smooth(0, 1500);
    let run = || {
        let model = RandomForest::new().trees(20).out_of_bag(true).fit(&x, &y).unwrap();
        (to_bytes(&model).unwrap(), model.predict(&x).unwrap())
    };
    assert!(on_threads(1, run) == on_threads(3, run));
}

#[test]
fn large_and_nearly_equal_values_are_told_apart() {
    let x = awkward_coordinates();
    for scale in [1e-200, 1.0, 1e200] {
        let y = Array1::from_shape_fn(x.nrows(), |row| scale * (row % 3) as f64);
        let exact = RandomForest::new().trees(1).bootstrap(false).fit(&x, &y).unwrap();
        assert_eq!(exact.predict(&x).unwrap().estimates(), y);
        let random = ExtraTrees::new().trees(1).fit(&x, &y).unwrap();
        assert_eq!(random.predict(&x).unwrap().estimates(), y);
    }
}

#[test]
fn the_two_zeros_are_one_value() {
    let (x, y) = (array![[-0.0], [0.0]], array![1.0, 3.0]);
    let model = RandomForest::new().trees(1).bootstrap(false).fit(&x, &y).unwrap();
    assert_eq!(model.predict(&x).unwrap().estimates(), array![2.0, 2.0]);
}

#[test]
fn an_offset_in_the_target_only_shifts_the_answers() {
    let (x, y) = smooth(0, 300);
    let tree = RandomForest::new().trees(1).max_depth(5).bootstrap(false);
    let fitted = |y: &Array1<f64>| tree.fit(&x, y).unwrap().predict(&x).unwrap().values;
    assert_abs_diff_eq!(fitted(&(&y + 8e6)) - 8e6, fitted(&y), epsilon = 1e-7);
}

#[test]
fn limits_on_size_are_kept() {
    let (x, y) = smooth(0, 200);
    let tree = ExtraTrees::new().trees(1);
    let leaves = |tree: ExtraTrees| tree.fit(&x, &y).unwrap().leaf_count();
    assert_eq!(leaves(tree.clone()), 200);
    assert_eq!(leaves(tree.clone().max_depth(2)), 4);
    assert_eq!(leaves(tree.clone().min_samples_split(200)), 2);
    assert_eq!(leaves(tree.clone().min_samples_leaf(usize::MAX)), 1);
    let fitted = tree.min_samples_leaf(7).fit(&x, &y).unwrap().predict(&x).unwrap().values;
    assert!(fitted.iter().all(|a| fitted.iter().filter(|&b| a == b).count() >= 7));
}

#[test]
fn a_tied_vote_goes_to_the_lowest_class() {
    let forest = RandomForestClassifier::new().trees(2).bootstrap(false);
    let model = forest.fit(&array![[0.0], [0.0], [1.0]], &[2, 1, 0]).unwrap();
    let answer = model.classify(&array![[0.0]]).unwrap();
    assert_eq!((answer.probabilities, answer.classes), (array![[0.0, 0.5, 0.5]], vec![Some(1)]));
}

#[test]
fn importances_find_the_features_that_matter() {
    let x = uniform(0, 500, 3);
    let y = 2.0 * &x.column(2) + x.column(0);
    let model = RandomForest::new().trees(20).fit(&x, &y).unwrap();
    assert_abs_diff_eq!(model.importances(), &[0.2, 0.0, 0.8][..], epsilon = 0.05);
    let flat = RandomForest::new().trees(2).fit(&x, &Array1::ones(500)).unwrap();
    assert_eq!(flat.importances(), [0.0; 3]);
}

#[test]
fn the_out_of_bag_score_is_a_held_out_score() {
    let ((x, y), (x_test, y_test)) = (smooth(0, 1500), smooth(1, 1500));
    let forest = RandomForest::new().trees(40).out_of_bag(true);
    let model = forest.fit(&x, &y).unwrap();
    let held_out = 1.0 - rmse(&model, &x_test, &y_test).powi(2) / y_test.var(0.0);
    assert_abs_diff_eq!(model.out_of_bag().unwrap().score, held_out, epsilon = 0.02);
    assert_eq!(model.out_of_bag().unwrap().unscored, 0);

    let one_tree = forest.trees(1).fit(&x, &y).unwrap();
    assert!((900..1000).contains(&one_tree.out_of_bag().unwrap().unscored));

    let coin: Vec<usize> = uniform(2, 1500, 1).iter().map(|&u| usize::from(u > 0.5)).collect();
    let model = RandomForestClassifier::new().trees(20).out_of_bag(true).fit(&x, &coin).unwrap();
    assert_abs_diff_eq!(model.out_of_bag().unwrap().score, 0.5, epsilon = 0.05);
}

#[test]
fn quantiles_cover_their_share_and_survive_saving() {
    let ((x, y), (mut x_test, y_test)) = (smooth(0, 1500), smooth(1, 1000));
    let forest = RandomForest::new().trees(30).min_samples_leaf(5);
    let model = forest.clone().keep_samples(true).fit(&x, &y).unwrap();
    let bounds = model.predict_quantiles(&x_test, &[0.1, 0.9]).unwrap();
    let inside = |&row: &usize| (bounds[[row, 0, 0]]..=bounds[[row, 0, 1]]).contains(&y_test[row]);
    assert!((760..880).contains(&(0..1000).filter(inside).count()));

    let loaded: RandomForestModel = from_bytes(&to_bytes(&model).unwrap()).unwrap();
    x_test[[0, 1]] = f64::NAN;
    let again = loaded.predict_quantiles(&x_test, &[0.1, 0.9]).unwrap();
    assert!(again[[0, 0, 0]].is_nan());
    assert_eq!(again.slice(s![1.., .., ..]), bounds.slice(s![1.., .., ..]));

    assert!(model.predict_quantiles(&x_test, &[90.0]).is_err());
    assert!(model.predict_quantiles(&x_test.slice(s![.., ..2]), &[0.5]).is_err());
    let error = forest.fit(&x, &y).unwrap().predict_quantiles(&x, &[0.5]).unwrap_err();
    assert!(error.to_string().starts_with("keep_samples is false"));
}

#[test]
fn a_saved_forest_is_compact_and_keeps_its_parameters() {
    for width in [3, 300] {
        let (x, y) = (uniform(0, 400, width), uniform(1, 400, 1));
        let forest = ExtraTrees::new().trees(10).max_features(MaxFeatures::Share(0.1)).seed(4);
        let model = forest.fit(&x, &y).unwrap();
        let bytes = to_bytes(&model).unwrap();
        assert!(bytes.len() < 21 * model.leaf_count());
        let loaded: ExtraTreesModel = from_bytes(&bytes).unwrap();
        assert_eq!(loaded.parameters(), &forest);
        assert_eq!(loaded.predict(&x).unwrap(), model.predict(&x).unwrap());
    }
}

#[test]
fn parameters_are_read_by_name() {
    let read = |text| serde_json::from_str::<RandomForest>(text).map_err(|e| e.to_string());
    let with = |features| Ok(RandomForest::new().max_features(features));
    assert_eq!(
        read(r#"{"trees": 5, "max_depth": 3}"#),
        Ok(RandomForest::new().trees(5).max_depth(3))
    );
    assert_eq!(read(r#"{"max_features": "sqrt"}"#), with(MaxFeatures::Sqrt));
    assert_eq!(read(r#"{"max_features": 1}"#), with(MaxFeatures::Count(1)));
    assert_eq!(read(r#"{"max_features": 1.0}"#), with(MaxFeatures::Share(1.0)));
    assert!(read(r#"{"max_features": "half"}"#).unwrap_err().contains("sqrt, log2"));
    assert!(read(r#"{"depth": 3}"#).unwrap_err().contains("max_depth"));
}

#[test]
fn a_bad_parameter_is_named() {
    let (x, y) = smooth(0, 10);
    let new = RandomForest::new;
    for (forest, expected) in [
        (new().trees(0), "trees"),
        (new().trees(usize::MAX), "trees"),
        (new().max_depth(0), "max_depth"),
        (new().min_samples_split(1), "min_samples_split"),
        (new().min_samples_leaf(0), "min_samples_leaf"),
        (new().max_features(MaxFeatures::Count(0)), "max_features"),
        (new().max_features(MaxFeatures::Share(f64::NAN)), "max_features"),
        (new().bootstrap(false).out_of_bag(true), "bootstrap"),
    ] {
        assert!(
            matches!(forest.fit(&x, &y), Err(Error::Parameter { name, .. }) if name == expected)
        );
    }
}

#[test]
fn fitting_can_be_cancelled() {
    let (x, y) = smooth(0, 10);
    let stop = |_: Progress| ControlFlow::Break(());
    let training = Training::new(&x, &y).unwrap().with_monitor(Monitor::new(&stop));
    assert!(matches!(RandomForest::new().train(&training), Err(Error::Cancelled(_))));
}
