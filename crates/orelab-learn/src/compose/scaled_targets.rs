use ndarray::ArrayView2;
use orelab_core::{Error, FittedRegressor, Prediction, Regressor, Result, Training};
use orelab_numeric::ZScores;
use serde::{Deserialize, Serialize};

/// Fits a regressor on z-scored targets, and gives its predictions back in the targets' own units.
///
/// Parameters such as an SVR's `epsilon` then mean the same for per cent as for parts per million.
///
/// ```
/// use ndarray::array;
/// use orelab_core::{FittedRegressor, Regressor};
/// use orelab_learn::{RandomForest, ScaledTargets};
///
/// let x = array![[0.0], [1.0]];
/// let model = ScaledTargets::new(RandomForest::new()).fit(&x, &array![640.0, 640.0])?;
/// assert_eq!(model.predict(&x)?.estimates()[0], 640.0);
/// # Ok::<(), orelab_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ScaledTargets<E> {
    estimator: E,
}

/// A fitted [`ScaledTargets`].
#[derive(Debug, Serialize, Deserialize)]
pub struct ScaledTargetsModel {
    scores: ZScores,
    model: Box<dyn FittedRegressor>,
}

impl<E: Regressor> ScaledTargets<E> {
    /// Wraps `estimator`.
    pub fn new(estimator: E) -> Self {
        Self { estimator }
    }
}

impl<E: Regressor> Regressor for ScaledTargets<E> {
    type Model = ScaledTargetsModel;

    fn train(&self, training: &Training<'_>) -> Result<ScaledTargetsModel> {
        let scores = ZScores::fit(&training.targets())?;
        let scaled = training.with_targets(scores.apply(&training.targets())?)?;
        Ok(ScaledTargetsModel { scores, model: self.estimator.train(&scaled)?.into() })
    }
}

impl ScaledTargetsModel {
    /// The targets' means and scales.
    pub fn scores(&self) -> &ZScores {
        &self.scores
    }

    /// The model of the z-scores.
    pub fn model(&self) -> &dyn FittedRegressor {
        self.model.as_ref()
    }
}

#[typetag::serde(name = "scaled_targets")]
impl FittedRegressor for ScaledTargetsModel {
    fn feature_count(&self) -> usize {
        self.model.feature_count()
    }

    fn target_count(&self) -> usize {
        self.scores.column_count()
    }

    fn predict_checked(&self, rows: ArrayView2<'_, f64>) -> Result<Prediction> {
        let mut prediction = self.model.predict(&rows)?;
        prediction.values = self.scores.invert(&prediction.values)?;
        prediction.variances = prediction.variances.map(|v| v * self.scores.scales().pow2());
        Ok(prediction)
    }

    fn warnings(&self) -> Vec<String> {
        self.model.warnings()
    }

    fn validate(&self) -> Result<()> {
        self.scores.validate()?;
        self.model.validate()?;
        let matched = self.model.target_count() == self.scores.column_count();
        Error::require_intact(matched, "the model and its scaling differ in their targets")
    }
}
