mod components;
mod sweep;

use ndarray::{Array1, Array2, Array3, ArrayView1, ArrayView2, Axis, concatenate};
use orelab_core::{Error, FittedRegressor, Prediction, Regressor, Result, Training};
use orelab_numeric::ZScores;
use orelab_validation::{Fold, Splitter};
use serde::{Deserialize, Serialize};

use self::components::fit_folds;
use super::affine::Affine;
use super::parameters::{Tuned, builder, require_up_to};

const MAX_COMPONENTS: usize = 1000;
/// Folds that share a pass over the features.
const FOLDS_AT_ONCE: usize = 10;
/// The most held-out predictions to keep: 2 GiB.
const MAX_PREDICTIONS: usize = 1 << 28;

/// Partial least squares regression (PLSR), for one target or several.
///
/// By default the number of components is the one with the least cross-validated error. The folds
/// hold out whole groups if two or more are given. With several targets, each one's error counts
/// relative to its variance. A constant column gets a coefficient of 0.
///
/// ```
/// use orelab_core::{Regressor, ndarray::array};
///
/// let (x, y) = (array![[10.0], [20.0], [30.0], [40.0]], array![21.0, 41.0, 61.0, 81.0]);
/// let model = orelab_learn::Pls::new().scale(true).fit(&x, &y)?;
/// assert!((model.coefficients()[[0, 0]] - 2.0).abs() < 1e-12);
/// assert!((model.intercepts()[0] - 1.0).abs() < 1e-12);
/// # Ok::<(), orelab_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Pls {
    /// The number of components, from 1 to 1,000. By default it is chosen. Data of lower rank get
    /// fewer, since the rest would add nothing: see [`PlsModel::component_count`].
    pub components: Tuned<usize>,
    /// The most components that cross-validation tries. Default 20.
    pub max_components: usize,
    /// The folds of that cross-validation, or fewer if there are fewer samples. Default 10.
    pub folds: usize,
    /// Whether to z-score features and targets, or only centre them. Default false, as suits
    /// spectra, whose bands share a unit.
    pub scale: bool,
    /// The seed of the folds. Default 0.
    pub seed: u64,
}

impl Default for Pls {
    fn default() -> Self {
        Self { components: Tuned::Auto, max_components: 20, folds: 10, scale: false, seed: 0 }
    }
}

builder!(Pls { components: usize, max_components: usize, folds: usize, scale: bool, seed: u64 });

/// How well each number of components predicts held-out rows. Index 0 stands for one component.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PlsCrossValidation {
    /// The held-out rows, fold after fold.
    pub rows: Vec<usize>,
    /// Indexed by number of components, position in `rows`, and target.
    pub predictions: Array3<f64>,
    /// The pooled error: a row per number of components, and a column per target.
    pub rmse: Array2<f64>,
    /// The number of components with the least error, and the fewest on a tie.
    pub best: usize,
}

impl Pls {
    /// Scores 1 to `max_components` components on your own folds. It reads the features once per
    /// component for up to ten folds, so it is far quicker than fitting each fold.
    ///
    /// # Errors
    /// If a fold has nothing to train on or names a row that is not there, no row is held out,
    /// there would be over 2²⁸ predictions, the arithmetic overflows, or the call is cancelled.
    ///
    /// ```
    /// use orelab_core::{Training, ndarray::Array2};
    /// use orelab_validation::Splitter;
    ///
    /// let x = Array2::from_shape_fn((30, 2), |(row, column)| ((row << column) as f64).sin());
    /// let y = &x.column(0) - 3.0 * &x.column(1);
    /// let training = Training::new(&x, &y)?;
    /// let folds = Splitter::k_fold(5).split(&training)?;
    /// let scores = orelab_learn::Pls::new().cross_validate(&training, &folds)?;
    /// assert!(scores.best == 2 && scores.rmse[[1, 0]] < 1e-12);
    /// # Ok::<(), orelab_core::Error>(())
    /// ```
    pub fn cross_validate(
        &self,
        training: &Training<'_>,
        folds: &[Fold],
    ) -> Result<PlsCrossValidation> {
        let (count, targets) = (self.max_components, training.targets());
        require_up_to("max_components", count, MAX_COMPONENTS)?;
        folds.iter().try_for_each(|fold| fold.check(training.row_count()))?;
        let rows: Vec<usize> = folds.iter().flat_map(|fold| &fold.test).copied().collect();
        Error::require_enough("the folds' held-out part", 1, rows.len())?;
        let size = rows.len().saturating_mul(count * targets.ncols());
        let advice = "lower max_components";
        Error::require_within("the number of held-out predictions", size, MAX_PREDICTIONS, advice)?;

        let task = training.monitor().task("components of folds", count * folds.len());
        let mut parts = Vec::new();
        for folds in folds.chunks(FOLDS_AT_ONCE) {
            let fits = fit_folds(training, folds, self.scale, count, &task)?;
            parts.extend(fits.into_iter().map(|fit| fit.held_out));
        }
        let parts: Vec<_> = parts.iter().map(|part| part.view()).collect();
        let predictions = concatenate(Axis(1), &parts).map_err(Error::other)?;

        let errors = &predictions - &targets.select(Axis(0), &rows);
        let rmse = (errors.pow2().sum_axis(Axis(1)) / rows.len() as f64).sqrt();
        let relative = (&rmse / &ZScores::fit(&targets)?.scales()).pow2().sum_axis(Axis(1));
        let best = (1..count).fold(0, |a, b| if relative[b] < relative[a] { b } else { a });
        Ok(PlsCrossValidation { rows, predictions, rmse, best: best + 1 })
    }

    fn choose_components(&self, training: &Training<'_>) -> Result<PlsCrossValidation> {
        let splitter = Splitter::up_to_k_folds(self.folds).seed(self.seed);
        let divisible = training.groups().is_some_and(|all| all.iter().any(|&one| one != all[0]));
        let splitter = if divisible { splitter } else { splitter.ignore_groups() };
        self.cross_validate(training, &splitter.split(training)?)
    }
}

impl Regressor for Pls {
    type Model = PlsModel;

    fn train(&self, training: &Training<'_>) -> Result<PlsModel> {
        Error::require_enough("partial least squares", 2, training.row_count())?;
        let (count, cross_validated_rmse) = match self.components {
            Tuned::Fixed(count) => (count, None),
            Tuned::Auto => self.choose_components(training).map(|cv| (cv.best, Some(cv.rmse)))?,
        };
        require_up_to("components", count, MAX_COMPONENTS)?;
        let all = [Fold { train: (0..training.row_count()).collect(), test: Vec::new() }];
        let task = training.monitor().task("components", count);
        let fit = &fit_folds(training, &all, self.scale, count, &task)?[0];
        Ok(PlsModel {
            parameters: *self,
            map: fit.map(training.features())?,
            components: fit.component_count(),
            vip: fit.vip(),
            cross_validated_rmse,
        })
    }
}

/// A fitted [`Pls`]. Its predictions are `rows × coefficients + intercepts`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlsModel {
    parameters: Pls,
    map: Affine,
    components: usize,
    vip: Array1<f64>,
    cross_validated_rmse: Option<Array2<f64>>,
}

impl PlsModel {
    /// The parameters that it was fitted with.
    pub fn parameters(&self) -> &Pls {
        &self.parameters
    }

    /// The components in use: 0 if the features or the targets are all constant.
    pub fn component_count(&self) -> usize {
        self.components
    }

    /// A row per feature and a column per target, in the units of the input.
    pub fn coefficients(&self) -> ArrayView2<'_, f64> {
        self.map.weights.view()
    }

    /// One per target.
    pub fn intercepts(&self) -> ArrayView1<'_, f64> {
        self.map.intercepts.view()
    }

    /// Each feature's variable importance in projection. The squares average 1, so a feature above
    /// 1 matters more than the average one. With no components they are 0.
    pub fn vip(&self) -> ArrayView1<'_, f64> {
        self.vip.view()
    }

    /// [`PlsCrossValidation::rmse`], if the number of components was chosen.
    pub fn cross_validated_rmse(&self) -> Option<ArrayView2<'_, f64>> {
        self.cross_validated_rmse.as_ref().map(|rmse| rmse.view())
    }
}

#[typetag::serde(name = "pls")]
impl FittedRegressor for PlsModel {
    fn feature_count(&self) -> usize {
        self.map.inputs()
    }

    fn target_count(&self) -> usize {
        self.map.outputs()
    }

    fn predict_checked(&self, rows: ArrayView2<'_, f64>) -> Result<Prediction> {
        self.map.apply(&rows).map(Prediction::new)
    }

    fn validate(&self) -> Result<()> {
        self.map.validate()
    }
}
