//! Defines an estimator, checks it, and compares it with two of orelab's and one of smartcore's.

use orelab::geostat::kriging::Kriging;
use orelab::learn::smartcore::tree::decision_tree_regressor::DecisionTreeRegressor;
use orelab::learn::{RandomForest, Smartcore};
use orelab::ndarray::{Array1, Array2, ArrayView2, Axis};
use orelab::prelude::*;
use orelab::validation::{Splitter, compare};
use orelab::{Prediction, Result, Training, typetag};

/// The polygonal method: each point takes the grade of its nearest sample.
#[derive(Debug)]
struct Polygons;

#[derive(Debug, serde::Serialize, serde::Deserialize)]
struct PolygonModel(Vec<(Array1<f64>, f64)>, usize);

impl Regressor for Polygons {
    type Model = PolygonModel;
    fn train(&self, training: &Training<'_>) -> Result<PolygonModel> {
        let (points, grades) = (training.features(), training.single_target()?.to_vec());
        let samples = points.outer_iter().map(|point| point.to_owned()).zip(grades);
        Ok(PolygonModel(samples.collect(), points.ncols()))
    }
}

#[typetag::serde(name = "polygons")]
impl FittedRegressor for PolygonModel {
    fn feature_count(&self) -> usize {
        self.1
    }
    fn predict_checked(&self, rows: ArrayView2<'_, f64>) -> Result<Prediction> {
        let grades = rows.map_axis(Axis(1), |row| {
            let near = self.0.iter().map(|(point, grade)| ((point - &row).pow2().sum(), *grade));
            near.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(f64::NAN, |nearest| nearest.1)
        });
        Ok(Prediction::new(grades.insert_axis(Axis(1))))
    }
}

fn main() -> std::result::Result<(), Box<dyn std::error::Error>> {
    orelab::conformance::check_regressor(&Polygons)?;

    // Simulated: 49 vertical holes of 12 samples, 50 m apart, in a smooth field.
    let holes: Vec<usize> = (0..49 * 12).map(|row| row / 12).collect();
    let xyz = Array2::from_shape_fn((holes.len(), 3), |(row, axis)| {
        [holes[row] % 7 * 50, holes[row] / 7 * 50, row % 12 * 5][axis] as f64
    });
    let grade = xyz.map_axis(Axis(1), |p| (p[0] / 90.0).sin() + (p[1] / 70.0 + p[2] / 40.0).cos());

    let tree = Smartcore::new(|x, y| DecisionTreeRegressor::fit(x, y, Default::default()));
    let models = [
        ("polygons", Polygons.boxed()),
        ("kriging", Kriging::new().boxed()),
        ("forest", RandomForest::new().boxed()),
        ("smartcore tree", tree.boxed()),
    ];
    let training = Training::new(&xyz, &grade)?.with_groups(&holes)?;
    let comparison = compare(&models, &training, &Splitter::by_group(5).split(&training)?)?;
    println!("Simulated grades, with whole holes held out:\n{comparison}");
    assert_eq!(comparison.entries[comparison.best].name, "kriging");
    Ok(())
}

#[test]
fn runs() {
    main().unwrap();
}
