//! Forests and boosting against scikit-learn and XGBoost, on real data. `oracles/trees.py` made the
//! figures, with the same settings, folds and number of seeds.

use std::collections::{BTreeMap, BTreeSet};

use orelab::learn::{Booster, ExtraTrees, GradientBoosting};
use orelab::learn::{MaxFeatures, RandomForest, RandomForestClassifier};
use orelab::ndarray::{Array1, Array2, Axis};
use orelab::prelude::*;
use orelab::table::Table;
use orelab::validation::{Fold, Splittable, Splitter, cross_validate};
use orelab::{BoxedRegressor, Training};

use crate::support::data;

const SEEDS: u64 = 10;
const ALLOWED_RATIO: f64 = 1.02;

fn regressors(seed: u64) -> [(&'static str, BoxedRegressor); 6] {
    let (forest, boosting) = (RandomForest::new().seed(seed), GradientBoosting::new().seed(seed));
    let pruned = forest.clone().max_depth(10).min_samples_split(5).min_samples_leaf(2);
    let penalised = boosting.clone().max_depth(4).min_child_weight(5.0).lambda(3.0).alpha(0.01);
    let dart = boosting.clone().booster(Booster::Dart).drop_rate(0.1);
    [
        ("forest", forest.boxed()),
        ("pruned_forest", pruned.max_features(MaxFeatures::Sqrt).boxed()),
        ("extra_trees", ExtraTrees::new().seed(seed).boxed()),
        ("boosting", boosting.boxed()),
        ("penalised_boosting", penalised.subsample(0.8).column_subsample(0.8).boxed()),
        ("dart", dart.trees(50).learning_rate(0.3).max_depth(4).boxed()),
    ]
}

/// Boosting draws little at random, so its seed also deals the folds.
fn folds(samples: &impl Splittable, model: &str, seed: u64) -> Vec<Fold> {
    let is_boosted = model.contains("boosting") || model == "dart";
    let scramble = |row: u64| if is_boosted { (row + 1000 * seed).pow(3) % 10_007 } else { row };
    let rows = 0..samples.features().nrows() as u64;
    Splitter::given(Vec::from_iter(rows.map(|row| scramble(row) as usize % 5)))
        .split(samples)
        .unwrap()
}

struct Case {
    table: Table,
    x: Array2<f64>,
    y: Array1<f64>,
}

impl Case {
    fn read(file: &str, features: &[impl AsRef<str>], target: &str) -> Self {
        let table = Table::read(data(file)).unwrap();
        let columns: Vec<_> =
            features.iter().map(|name| table.column(name.as_ref()).unwrap()).collect();
        let x = table.complete_matrix(&columns).unwrap();
        let y = table.column(target).unwrap().numbers().unwrap().into();
        Self { table, x, y }
    }

    /// Numbers a column's labels in alphabetical order.
    fn classes(&self, column: &str) -> Vec<usize> {
        let labels = self.table.column(column).unwrap().labels().unwrap();
        let distinct = BTreeSet::from_iter(&labels);
        labels.iter().map(|label| distinct.range::<&&str, _>(..label).count()).collect()
    }

    fn rmse(&self, model: &str, regressor: &BoxedRegressor, seed: u64) -> f64 {
        let training = Training::new(&self.x, &self.y).unwrap();
        let folds = folds(&training, model, seed);
        cross_validate(regressor, &training, &folds).unwrap().scores(0).unwrap().rmse
    }

    /// The mean squared distance of the held-out probabilities from the true class.
    fn brier_score(&self, classes: &[usize], seed: u64) -> f64 {
        let training = Training::labelled(&self.x, classes).unwrap();
        let forest = RandomForestClassifier::new().seed(seed);
        let squared_distances = |Fold { train, test }: Fold| {
            let model = forest.train(&training.select_labelled(&train).unwrap()).unwrap();
            let mut misses = model.classify(&self.x.select(Axis(0), &test)).unwrap().probabilities;
            test.iter().enumerate().for_each(|(index, &row)| misses[[index, classes[row]]] -= 1.0);
            misses.pow2().sum()
        };
        let folds = folds(&training, "classifier", seed);
        folds.into_iter().map(squared_distances).sum::<f64>() / classes.len() as f64
    }

    fn assert_as_good_as_the_rivals(&self, name: &str, classes: &[usize]) {
        let stored: serde_json::Value =
            serde_json::from_str(include_str!("../oracles/trees.json")).unwrap();
        let mut ratios = BTreeMap::new();
        for seed in 0..SEEDS {
            let errors = regressors(seed)
                .map(|(model, regressor)| (model, self.rmse(model, &regressor, seed)));
            for (model, error) in
                errors.into_iter().chain([("classifier", self.brier_score(classes, seed))])
            {
                let rival = stored["errors"][name][model].as_f64().unwrap();
                *ratios.entry(model).or_insert(0.0) += error / rival / SEEDS as f64;
            }
        }
        println!("{name}: our error over the rival's: {ratios:.4?}");
        assert!(ratios.values().all(|&ratio| ratio <= ALLOWED_RATIO));
    }
}

#[test]
#[ignore = "needs the real data"]
fn iron_and_rock_type_from_position() {
    let case = Case::read("classic/windarling.csv", &["Easting", "Northing"], "Fe");
    case.assert_as_good_as_the_rivals("windarling", &case.classes("Lithotype"));
}

#[test]
#[ignore = "needs the real data"]
fn nickel_and_rock_type_from_other_metals() {
    let features = ["Xloc", "Yloc", "Cd", "Co", "Cr", "Cu", "Pb", "Zn"];
    let case = Case::read("classic/jura_prediction.csv", &features, "Ni");
    case.assert_as_good_as_the_rivals("jura", &case.classes("Rock"));
}

#[test]
#[ignore = "needs the real data"]
fn clay_from_spectra() {
    let bands = Vec::from_iter((400..2500).step_by(25).map(|nm| nm.to_string()));
    let case = Case::read("calibration/soil_nsw_geeves_391_reflectance.csv.gz", &bands, "clay_pct");
    let is_clayey = Vec::from_iter(case.y.iter().map(|&clay| usize::from(clay > 20.0)));
    case.assert_as_good_as_the_rivals("geeves", &is_clayey);
}
