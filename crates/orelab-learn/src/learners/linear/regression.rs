use ndarray::{Array1, Array2, ArrayRef1, ArrayView1, ArrayView2};
use orelab_core::{Error, FittedRegressor, Prediction, Regressor, Result, Training};
use orelab_numeric::ZScores;
use serde::{Deserialize, Serialize};
use smartcore::linear::linear_regression as plain;
use smartcore::linear::ridge_regression::{RidgeRegression, RidgeRegressionParameters};

use super::{from_smartcore, guarded, principal_axes, sparse, to_smartcore};
use crate::learners::affine::Affine;
use crate::learners::parameters::{Convergence, builder, require_finite};
use crate::learners::parameters::{require_non_negative, require_positive, require_some};

/// Ordinary least squares. Where many fits are equally good, as with more columns than rows, it
/// takes the one whose coefficients on the z-scored features are shortest.
///
/// ```
/// use orelab_core::{Regressor, ndarray::array};
/// use orelab_learn::LinearRegression;
///
/// let model = LinearRegression::new().fit(&array![[1.0], [3.0]], &array![3.0, 7.0])?;
/// assert!((model.coefficients()[[0, 0]] - 2.0).abs() < 1e-12);
/// # Ok::<(), orelab_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct LinearRegression {}

builder!(LinearRegression {});

/// Ridge regression: it minimises `‖y - Xw‖² + alpha ‖w‖²` on z-scored features.
///
/// ```
/// use orelab_core::{Regressor, ndarray::array};
///
/// let ridge = orelab_learn::Ridge::new().alpha(2.0);
/// let model = ridge.fit(&array![[1.0], [3.0]], &array![3.0, 7.0])?;
/// assert!((model.coefficients()[[0, 0]] - 1.0).abs() < 1e-12);
/// # Ok::<(), orelab_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Ridge {
    /// The penalty, 0 or more. Default 1.
    pub alpha: f64,
}

impl Default for Ridge {
    fn default() -> Self {
        Self { alpha: 1.0 }
    }
}

builder!(Ridge { alpha: f64 });

/// The lasso: an [`ElasticNet`] whose penalty is all on absolute values.
///
/// ```
/// use orelab_core::{Regressor, ndarray::array};
///
/// let x = array![[0.0, 1.0], [1.0, -1.0], [2.0, -1.0], [3.0, 1.0]];
/// let model = orelab_learn::Lasso::new().alpha(0.1).fit(&x, &array![0.1, 1.9, 3.9, 6.1])?;
/// assert!(model.coefficients()[[0, 0]] > 1.7 && model.coefficients()[[1, 0]] == 0.0);
/// # Ok::<(), orelab_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Lasso {
    /// The penalty, above 0. From 1 upward every coefficient is 0. Default 0.01.
    pub alpha: f64,
    /// The duality gap at which to stop, as a share of the target's variance. Default 0.0001.
    pub tolerance: f64,
    /// The most interior-point steps on each set of columns. Default 200.
    pub max_iterations: usize,
}

impl Default for Lasso {
    fn default() -> Self {
        Self { alpha: 0.01, tolerance: 1e-4, max_iterations: 200 }
    }
}

builder!(Lasso { alpha: f64, tolerance: f64, max_iterations: usize });

/// The elastic net. On z-scored features and a z-scored target, so that `alpha` has no unit, it
/// minimises `‖y - Xw‖² / 2n + alpha (l1_ratio ‖w‖₁ + (1 - l1_ratio) ‖w‖² / 2)`.
///
/// ```
/// use orelab_core::{Regressor, ndarray::array};
///
/// let twins = array![[0.0, 0.0], [1.0, 1.0], [2.0, 2.0]];
/// let model = orelab_learn::ElasticNet::new().fit(&twins, &array![0.0, 2.0, 4.0])?;
/// assert!(model.coefficients().iter().all(|share| (share - 1.0).abs() < 0.02));
/// # Ok::<(), orelab_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ElasticNet {
    /// The penalty, above 0. Default 0.01.
    pub alpha: f64,
    /// The share of it that is on absolute values: above 0, up to 1. Default 0.5.
    pub l1_ratio: f64,
    /// As [`Lasso::tolerance`](field@Lasso::tolerance).
    pub tolerance: f64,
    /// As [`Lasso::max_iterations`](field@Lasso::max_iterations).
    pub max_iterations: usize,
}

impl Default for ElasticNet {
    fn default() -> Self {
        Self { l1_ratio: 0.5, ..Lasso::default().into() }
    }
}

impl From<Lasso> for ElasticNet {
    fn from(Lasso { alpha, tolerance, max_iterations }: Lasso) -> Self {
        Self { alpha, l1_ratio: 1.0, tolerance, max_iterations }
    }
}

builder!(ElasticNet { alpha: f64, l1_ratio: f64, tolerance: f64, max_iterations: usize });

impl Regressor for LinearRegression {
    type Model = LinearModel;

    fn train(&self, training: &Training<'_>) -> Result<LinearModel> {
        LinearModel::on_axes(LinearParameters::LinearRegression(*self), training, |x, y| {
            let model = plain::LinearRegression::fit(x, y, Default::default())?;
            Ok(from_smartcore(model.coefficients()))
        })
    }
}

impl Regressor for Ridge {
    type Model = LinearModel;

    fn train(&self, training: &Training<'_>) -> Result<LinearModel> {
        require_non_negative("alpha", self.alpha)?;
        let settings =
            RidgeRegressionParameters::default().with_alpha(self.alpha).with_normalize(false);
        LinearModel::on_axes(LinearParameters::Ridge(*self), training, |x, y| {
            Ok(from_smartcore(RidgeRegression::fit(x, y, settings.clone())?.coefficients()))
        })
    }
}

impl Regressor for Lasso {
    type Model = LinearModel;

    fn train(&self, training: &Training<'_>) -> Result<LinearModel> {
        let model = ElasticNet::from(*self).train(training)?;
        Ok(LinearModel { parameters: LinearParameters::Lasso(*self), ..model })
    }
}

impl Regressor for ElasticNet {
    type Model = LinearModel;

    fn train(&self, training: &Training<'_>) -> Result<LinearModel> {
        require_positive("alpha", self.alpha)?;
        let in_range = self.l1_ratio > 0.0 && self.l1_ratio <= 1.0;
        Error::require(in_range, "l1_ratio", self.l1_ratio, "above 0, up to 1: for 0, use Ridge")?;
        require_positive("tolerance", self.tolerance)?;
        require_some("max_iterations", self.max_iterations)?;
        let scores = ZScores::fit(&training.features())?;
        let features = scores.apply(&training.features())?;
        let mut all = Convergence::NOTHING_TO_DO;
        let model =
            LinearModel::new(LinearParameters::ElasticNet(*self), training, &scores, |y| {
                let (weights, convergence) = sparse::solve(self, &features, y)?;
                all = all.and(convergence);
                Ok(weights)
            })?;
        Ok(LinearModel { convergence: all, ..model })
    }
}

/// Which linear regression made a [`LinearModel`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum LinearParameters {
    /// Ordinary least squares.
    LinearRegression(LinearRegression),
    /// Ridge regression.
    Ridge(Ridge),
    /// The lasso.
    Lasso(Lasso),
    /// The elastic net.
    ElasticNet(ElasticNet),
}

/// A fitted [`LinearRegression`], [`Ridge`], [`Lasso`] or [`ElasticNet`]. Each target is fitted
/// alone, and a constant column gets a coefficient of 0.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LinearModel {
    parameters: LinearParameters,
    map: Affine,
    convergence: Convergence,
}

impl LinearModel {
    /// `solve` gives a z-scored target's coefficients on the features' z-scores.
    fn new(
        parameters: LinearParameters,
        training: &Training<'_>,
        scores: &ZScores,
        mut solve: impl FnMut(&ArrayRef1<f64>) -> Result<Array1<f64>>,
    ) -> Result<Self> {
        let target_scores = ZScores::fit(&training.targets())?;
        let targets = target_scores.apply(&training.targets())?;
        let task = training.monitor().task("targets", targets.ncols());
        let mut weights = Array2::zeros((scores.column_count(), targets.ncols()));
        for (mut weights, target) in weights.columns_mut().into_iter().zip(targets.columns()) {
            weights.assign(&solve(&target)?);
            task.advance(1)?;
        }
        let map = Affine { weights, intercepts: Array1::zeros(targets.ncols()) };
        let map = map.on_raw_inputs(scores).with_raw_outputs(&target_scores);
        require_finite("a linear model", map.weights.iter().chain(&map.intercepts))?;
        Ok(Self { parameters, map, convergence: Convergence::NOTHING_TO_DO })
    }

    /// `solve` gives a column of coefficients on the principal axes of the z-scored features.
    fn on_axes(
        parameters: LinearParameters,
        training: &Training<'_>,
        solve: impl Fn(&super::DenseMatrix<f64>, &Vec<f64>) -> Result<Array2<f64>, super::Failed>,
    ) -> Result<Self> {
        let scores = ZScores::fit(&training.features())?;
        let (rotated, axes) = principal_axes(&scores.apply(&training.features())?)?;
        Self::new(parameters, training, &scores, |target| {
            if axes.is_empty() {
                return Ok(Array1::zeros(scores.column_count()));
            }
            let weights = guarded(|| solve(&to_smartcore(&rotated)?, &target.to_vec()))?;
            Ok(axes.dot(&weights.column(0)))
        })
    }

    /// The parameters that it was fitted with.
    pub fn parameters(&self) -> &LinearParameters {
        &self.parameters
    }

    /// A row per feature and a column per target, in the units of the input.
    pub fn coefficients(&self) -> ArrayView2<'_, f64> {
        self.map.weights.view()
    }

    /// One per target.
    pub fn intercepts(&self) -> ArrayView1<'_, f64> {
        self.map.intercepts.view()
    }

    /// How the lasso or elastic net ended: the sets of columns solved, and the largest duality
    /// gap. The other two are solved directly, and always converge.
    pub fn convergence(&self) -> Convergence {
        self.convergence
    }
}

#[typetag::serde(name = "linear")]
impl FittedRegressor for LinearModel {
    fn feature_count(&self) -> usize {
        self.map.inputs()
    }

    fn target_count(&self) -> usize {
        self.map.outputs()
    }

    fn predict_checked(&self, rows: ArrayView2<'_, f64>) -> Result<Prediction> {
        self.map.apply(&rows).map(Prediction::new)
    }

    fn warnings(&self) -> Vec<String> {
        self.convergence().warnings()
    }

    fn validate(&self) -> Result<()> {
        self.map.validate()
    }
}
