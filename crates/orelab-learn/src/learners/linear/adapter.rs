use std::fmt;
use std::sync::Arc;

use ndarray::{Array1, ArrayView2, Axis};
use orelab_core::{Error, FittedRegressor, Prediction, Regressor, Result, Training};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use smartcore::api::Predictor;
use smartcore::error::Failed;
use smartcore::linalg::basic::arrays::Array2;
use smartcore::linalg::basic::matrix::DenseMatrix;

use super::{guarded, to_smartcore};

type Matrix = DenseMatrix<f64>;
type Predict = Arc<dyn Fn(&Matrix) -> Result<Vec<f64>, Failed> + Send + Sync>;
type Fit = Arc<dyn Fn(Matrix, Vec<f64>) -> Result<Predict, Failed> + Send + Sync>;

/// Where squared distances overflow, smartcore's KNN recurses until the stack is gone, which no
/// caller can catch.
const MAX_MAGNITUDE: f64 = 1e100;
const NOT_SAVED: &str = "a model from the smartcore adapter cannot be saved or loaded";

/// Any of smartcore's regressors, as one that can enter a comparison.
///
/// Whatever smartcore refuses, or panics at, comes back as an error, as do samples beyond ±1e100.
/// The fitted model holds code as well as numbers, so it cannot be saved.
///
/// ```
/// use orelab_core::{Error, FittedRegressor, Regressor, ndarray::array};
/// use orelab_learn::Smartcore;
/// use orelab_learn::smartcore::tree::decision_tree_regressor::DecisionTreeRegressor;
///
/// let tree = Smartcore::new(|x, y| DecisionTreeRegressor::fit(x, y, Default::default()));
/// let model = tree.fit(&array![[0.0], [1.0], [8.0], [9.0]], &array![2.0, 2.0, 5.0, 5.0])?;
/// assert_eq!(model.predict(&array![[8.5]])?.estimates()[0], 5.0);
/// # Ok::<(), orelab_core::Error>(())
/// ```
#[derive(Clone)]
pub struct Smartcore(Fit);

impl Smartcore {
    /// Wraps a call of `fit` on a regressor that implements smartcore's `Predictor`: its trees,
    /// forests, KNN and linear models.
    pub fn new<M: Predictor<Matrix, Vec<f64>> + Send + Sync + 'static>(
        fit: impl Fn(&Matrix, &Vec<f64>) -> Result<M, Failed> + Send + Sync + 'static,
    ) -> Self {
        Self(Arc::new(move |x, y| {
            let model = fit(&x, &y)?;
            // Some refuse their data only when asked to predict, as KNN does too few samples.
            model.predict(&x.take(&[0], 0))?;
            Ok(Arc::new(move |rows| model.predict(rows)))
        }))
    }

    /// Wraps a function from the training features, the target and new rows to their predictions,
    /// for a regressor that borrows its data or is no `Predictor`, such as smartcore's SVR and
    /// XGBoost. It runs at each prediction, which in cross-validation is once a fold.
    ///
    /// ```
    /// use orelab_core::{Error, FittedRegressor, Regressor, ndarray::array};
    /// use orelab_learn::{Smartcore, smartcore::xgboost::XGRegressor};
    ///
    /// let boosting = Smartcore::at_prediction(|x, y, rows| {
    ///     XGRegressor::fit(x, y, Default::default())?.predict(rows)
    /// });
    /// let model = boosting.fit(&array![[0.0], [1.0], [8.0], [9.0]], &array![2.0, 2.0, 5.0, 5.0])?;
    /// assert!((model.predict(&array![[8.5]])?.estimates()[0] - 5.0).abs() < 0.01);
    /// # Ok::<(), orelab_core::Error>(())
    /// ```
    pub fn at_prediction(
        run: impl Fn(&Matrix, &Vec<f64>, &Matrix) -> Result<Vec<f64>, Failed> + Send + Sync + 'static,
    ) -> Self {
        let run = Arc::new(run);
        Self(Arc::new(move |x, y| {
            let run = Arc::clone(&run);
            Ok(Arc::new(move |rows| run(&x, &y, rows)))
        }))
    }
}

impl fmt::Debug for Smartcore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Smartcore").finish_non_exhaustive()
    }
}

impl Regressor for Smartcore {
    type Model = SmartcoreModel;

    fn train(&self, training: &Training<'_>) -> Result<SmartcoreModel> {
        let (features, target) = (training.features(), training.single_target()?.to_vec());
        let largest = features.iter().chain(&target).fold(0.0, |most, value| value.abs().max(most));
        let name = "the largest magnitude among the samples";
        Error::require(
            largest <= MAX_MAGNITUDE,
            name,
            format_args!("{largest:e}"),
            "at most 1e100",
        )?;
        let predict = guarded(|| (self.0)(to_smartcore(&features)?, target))?;
        Ok(SmartcoreModel { features: features.ncols(), predict })
    }
}

/// A fitted [`Smartcore`]. Saving one gives an error.
#[derive(Clone)]
pub struct SmartcoreModel {
    features: usize,
    predict: Predict,
}

impl fmt::Debug for SmartcoreModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SmartcoreModel").field("features", &self.features).finish_non_exhaustive()
    }
}

impl Serialize for SmartcoreModel {
    fn serialize<S: Serializer>(&self, _: S) -> Result<S::Ok, S::Error> {
        Err(serde::ser::Error::custom(NOT_SAVED))
    }
}

impl<'de> Deserialize<'de> for SmartcoreModel {
    fn deserialize<D: Deserializer<'de>>(_: D) -> Result<Self, D::Error> {
        Err(serde::de::Error::custom(NOT_SAVED))
    }
}

#[typetag::serde(name = "smartcore")]
impl FittedRegressor for SmartcoreModel {
    fn feature_count(&self) -> usize {
        self.features
    }

    fn predict_checked(&self, rows: ArrayView2<'_, f64>) -> Result<Prediction> {
        let bounded = rows.mapv(|value| value.clamp(-MAX_MAGNITUDE, MAX_MAGNITUDE));
        let mut values = guarded(|| (self.predict)(&to_smartcore(&bounded)?))?;
        for (value, row) in values.iter_mut().zip(rows.rows()) {
            if row.iter().any(|feature| feature.abs() > MAX_MAGNITUDE) {
                *value = f64::NAN;
            }
        }
        Ok(Prediction::new(Array1::from(values).insert_axis(Axis(1))))
    }
}
