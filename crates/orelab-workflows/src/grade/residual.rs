//! Kriging of what a learner misses.

use ndarray::{ArrayView2, Axis};
use orelab_core::{Error, FittedRegressor, Prediction, Regressor, Result, Training};
use orelab_geostat::kriging::{Kriging, KrigingModel, Trend};
use serde::{Deserialize, Serialize};

/// Regression kriging: a learner gives the trend, and simple kriging adds its residuals back.
///
/// The features are coordinates. The result is exact at the samples, and falls back on the learner
/// far from them. The learner should be smooth, since one that follows every sample leaves nothing
/// to krige. No variance is given, because kriging's would leave out the learner's error.
///
/// ```
/// use ndarray::{Array2, array};
/// use orelab_core::{FittedRegressor, Regressor};
/// use orelab_learn::LinearRegression;
/// use orelab_workflows::grade::ResidualKriging;
///
/// let xy = Array2::from_shape_fn((100, 2), |(i, axis)| [i % 10, i / 10][axis] as f64);
/// let grades = xy.column(0).mapv(|x| 2.0 * x + x.sin());
/// let model = ResidualKriging::new(LinearRegression::new()).fit(&xy, &grades)?;
/// let estimate = model.predict(&array![[4.5, 4.5]])?.estimates()[0];
/// assert!((estimate - (9.0 + 4.5_f64.sin())).abs() < 0.2);
/// # Ok::<(), orelab_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ResidualKriging<R> {
    learner: R,
    kriging: Kriging,
}

/// A fitted [`ResidualKriging`].
#[derive(Debug, Serialize, Deserialize)]
pub struct ResidualKrigingModel {
    trend: Box<dyn FittedRegressor>,
    residuals: KrigingModel,
}

impl<R: Regressor> ResidualKriging<R> {
    /// With a variogram fitted to the residuals, and the default search.
    pub fn new(learner: R) -> Self {
        Self { learner, kriging: Kriging::new().trend(Trend::Known(vec![0.0])) }
    }

    /// Replaces the kriging of the residuals.
    pub fn kriging(self, kriging: Kriging) -> Self {
        Self { kriging, ..self }
    }
}

impl<R: Regressor> Regressor for ResidualKriging<R> {
    type Model = ResidualKrigingModel;

    fn train(&self, training: &Training<'_>) -> Result<ResidualKrigingModel> {
        let grades = training.single_target()?;
        let trend: Box<dyn FittedRegressor> = self.learner.train(training)?.into();
        let missed = &grades - &trend.predict(&training.features())?.estimates();
        let residuals = self.kriging.train(&training.with_targets(missed.insert_axis(Axis(1)))?)?;
        let model = ResidualKrigingModel { trend, residuals };
        model.validate().map(|()| model)
    }
}

impl ResidualKrigingModel {
    /// The learner's model.
    pub fn trend(&self) -> &dyn FittedRegressor {
        &*self.trend
    }

    /// The kriging of its residuals.
    pub fn residuals(&self) -> &KrigingModel {
        &self.residuals
    }
}

#[typetag::serde(name = "residual_kriging")]
impl FittedRegressor for ResidualKrigingModel {
    fn feature_count(&self) -> usize {
        self.trend.feature_count()
    }

    fn predict_checked(&self, rows: ArrayView2<'_, f64>) -> Result<Prediction> {
        let (trend, missed) = (self.trend.predict(&rows)?, self.residuals.predict(&rows)?);
        let worse = trend.statuses.iter().zip(missed.statuses).map(|(&a, b)| a.max(b)).collect();
        Ok(Prediction::new(trend.values + missed.values).with_statuses(worse))
    }

    fn warnings(&self) -> Vec<String> {
        self.trend.warnings()
    }

    fn validate(&self) -> Result<()> {
        self.trend.validate()?;
        self.residuals.validate()?;
        let widths = [self.trend.target_count(), self.residuals.target_count()];
        Error::require_intact(widths == [1, 1], "it has several targets")
    }
}
