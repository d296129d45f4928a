use std::iter::zip;

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};
use orelab_core::{Error, FittedRegressor, Prediction, Regressor, Result, Training};
use orelab_numeric::failed;
use serde::{Deserialize, Serialize};

use super::kernel::{Expansion, Kernel, column_means, typical_distance};
use super::leave_out::{Request, RidgeFit, sets_of};
use super::parameters::require_some;
use super::parameters::{Tuned, builder, require_finite, require_positive};
use super::precision::Precision;

/// Time grows with the cube of the samples, and memory with their square.
const MAX_ROWS: usize = 10_000;
/// Below this share of the kernel matrix's trace, a ridge leaves an inverse too few digits.
const LEAST_INVERTED_RIDGE: f64 = 1e-9;
const WHAT: &str = "kernel ridge";

/// The kernel of a [`KernelRidge`], where `r` is the distance between two rows over the length.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RidgeKernel {
    /// Matérn-3/2: `(1 + √3 r) exp(-√3 r)`.
    #[default]
    Matern32,
    /// Matérn-5/2: `(1 + √5 r + 5 r² / 3) exp(-√5 r)`.
    Matern52,
    /// The Gaussian, `exp(-r² / 2)`.
    Rbf,
    /// The dot product, which makes this ridge regression. It has no length.
    Linear,
}

/// Kernel ridge regression with an unpenalised intercept, for one target or several.
///
/// By default each target's ridge is the one with the least leave-one-out error, found in closed
/// form from one eigendecomposition. Given two or more groups, it leaves out whole groups. Nothing
/// is scaled, but the kernel's length follows the data. It takes 2 to 10,000 samples.
///
/// ```
/// use orelab_core::{FittedRegressor, Regressor, ndarray::{Array, Axis, array}};
///
/// let x = Array::linspace(0.0, 6.0, 40);
/// let y = x.mapv(f64::sin);
/// let model = orelab_learn::KernelRidge::new().fit(&x.insert_axis(Axis(1)), &y)?;
/// assert!((model.predict(&array![[2.0]])?.estimates()[0] - 2_f64.sin()).abs() < 1e-3);
/// assert!((model.left_out_predictions()[[20, 0]] - y[20]).abs() < 1e-3);
/// # Ok::<(), orelab_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct KernelRidge {
    /// Default [`RidgeKernel::Matern32`].
    pub kernel: RidgeKernel,
    /// The kernel's length, in the features' units. By default it follows `length_factor`.
    pub length: Tuned<f64>,
    /// The default length, over the root mean square distance between samples. Default 3.
    pub length_factor: f64,
    /// What is added to the kernel matrix's diagonal, above 0. By default, chosen for each target.
    pub ridge: Tuned<f64>,
}

impl Default for KernelRidge {
    fn default() -> Self {
        let (length, ridge) = (Tuned::Auto, Tuned::Auto);
        Self { kernel: RidgeKernel::Matern32, length, length_factor: 3.0, ridge }
    }
}

builder!(KernelRidge { kernel: RidgeKernel, length: f64, length_factor: f64, ridge: f64 });

/// Rows to hold out in [`KernelRidge::nested`], and the targets to predict without them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LeftOut {
    /// Never learnt from. There may be none.
    pub rows: Vec<usize>,
    /// Columns of the training targets.
    pub targets: Vec<usize>,
}

/// The ridge that suits one target without some rows, and what it predicts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RidgeTrial {
    /// The one with the least leave-one-out error among the remaining rows.
    pub ridge: f64,
    /// That error, as a sum of squares.
    pub squared_error: f64,
    /// For a held-out row, the prediction from all the remaining rows. For one of those, the
    /// prediction from the others, outside its group.
    pub predictions: Array1<f64>,
}

impl KernelRidge {
    /// Nested cross-validation in closed form: for each of `cases` and each of its targets, chooses
    /// among `ridges` by leave-one-out on the remaining rows, and predicts the held-out ones. It
    /// costs one inverse per ridge, however many the cases. Fix the `length`, or it follows all
    /// the rows' features.
    ///
    /// # Errors
    /// Those of fitting; if there is no ridge, or one is lost in rounding; or if a case names a row
    /// or target that is not there, or leaves fewer than two rows.
    ///
    /// ```
    /// use orelab_core::{Training, ndarray::{Array, Axis}};
    /// use orelab_learn::{KernelRidge, LeftOut};
    ///
    /// let x = Array::linspace(0.0, 6.0, 40).insert_axis(Axis(1));
    /// let y = x.mapv(f64::sin);
    /// let cases = [LeftOut { rows: vec![10, 20], targets: vec![0] }];
    /// let trials = KernelRidge::new().length(5.0).nested(&Training::new(&x, &y)?, &[1e-6, 1.0], &cases)?;
    /// assert_eq!(trials[0][0].ridge, 1e-6);
    /// assert!((trials[0][0].predictions[20] - y[[20, 0]]).abs() < 1e-3);
    /// # Ok::<(), orelab_core::Error>(())
    /// ```
    pub fn nested(
        &self,
        training: &Training<'_>,
        ridges: &[f64],
        cases: &[LeftOut],
    ) -> Result<Vec<Vec<RidgeTrial>>> {
        require_some("the number of ridges", ridges.len())?;
        ridges.iter().try_for_each(|&ridge| require_positive("ridge", ridge))?;
        let targets = training.targets();
        let remaining = |case: &LeftOut| case.remaining(targets.dim(), training.groups());
        let remaining = cases.iter().map(remaining).collect::<Result<Vec<_>>>()?;
        let Layout { kernel, centres, .. } = self.layout(training)?;
        let matrix = kernel.within(&centres);

        let task = training.monitor().task("ridges", ridges.len());
        let mut best: Vec<Vec<RidgeTrial>> = vec![Vec::new(); cases.len()];
        for &ridge in ridges {
            let precision = Precision::new(matrix.clone(), ridge).map_err(failed(WHAT))?;
            let weights = precision.fit(&targets).map_err(failed(WHAT))?.weights;
            for ((case, sets), best) in cases.iter().zip(&remaining).zip(&mut best) {
                let weights = weights.select(Axis(1), &case.targets);
                let errors = precision.errors(weights, &case.rows, sets).map_err(failed(WHAT))?;
                for (at, (errors, &target)) in zip(errors.columns(), &case.targets).enumerate() {
                    let squared_error = sets.iter().flatten().map(|&row| errors[row].powi(2)).sum();
                    let predictions = &targets.column(target) - &errors;
                    let trial = RidgeTrial { ridge, squared_error, predictions };
                    match best.get_mut(at) {
                        Some(best) if squared_error < best.squared_error => *best = trial,
                        Some(_) => {}
                        None => best.push(trial),
                    }
                }
            }
            task.advance(1)?;
        }
        require_finite(WHAT, best.iter().flatten().flat_map(|trial| &trial.predictions))?;
        Ok(best)
    }

    fn layout(&self, training: &Training<'_>) -> Result<Layout> {
        require_positive("length_factor", self.length_factor)?;
        for (name, setting) in [("length", self.length), ("ridge", self.ridge)] {
            if let Tuned::Fixed(value) = setting {
                require_positive(name, value)?;
            }
        }
        Error::require_enough("leave-one-out", 2, training.row_count())?;
        let advice = "use an RBF network or support vector regression, or fewer samples";
        Error::require_within(
            "the sample count of kernel ridge",
            training.row_count(),
            MAX_ROWS,
            advice,
        )?;

        let origin = column_means(&training.features());
        let centres = &training.features() - &origin;
        let length = match self.length {
            Tuned::Fixed(length) => length,
            Tuned::Auto => self.length_factor * typical_distance(&centres),
        };
        let kernel = match self.kernel {
            RidgeKernel::Matern32 => Kernel::Matern32 { length },
            RidgeKernel::Matern52 => Kernel::Matern52 { length },
            RidgeKernel::Rbf => Kernel::Gaussian { gamma: 0.5 / (length * length) },
            RidgeKernel::Linear => Kernel::Linear,
        };
        Ok(Layout { kernel, origin, centres, length })
    }
}

impl LeftOut {
    /// The other rows, in the sets that are left out together.
    fn remaining(
        &self,
        (rows, targets): (usize, usize),
        groups: Option<&[usize]>,
    ) -> Result<Vec<Vec<usize>>> {
        for &target in &self.targets {
            Error::require(target < targets, "a target", target, format_args!("below {targets}"))?;
        }
        let mut remains = vec![true; rows];
        for &row in &self.rows {
            let is_new = remains.get_mut(row).is_some_and(std::mem::take);
            let requirement = format_args!("below {rows}, and named once");
            Error::require(is_new, "a held-out row", row, requirement)?;
        }
        Error::require_enough("leave-one-out", 2, rows - self.rows.len())?;
        Ok(sets_of((0..rows).filter(|&row| remains[row]).collect(), groups))
    }
}

/// The kernel, and the training rows as it sees them.
struct Layout {
    kernel: Kernel,
    origin: Array1<f64>,
    centres: Array2<f64>,
    length: f64,
}

/// With no ridge to choose, an inverse does the work of a far slower eigendecomposition.
fn fit_at(matrix: Array2<f64>, ridge: f64, training: &Training<'_>) -> Result<RidgeFit> {
    let targets = training.targets();
    let precision = Precision::new(matrix, ridge).map_err(failed(WHAT))?;
    let map = precision.fit(&targets).map_err(failed(WHAT))?;
    require_finite(WHAT, &map.weights)?;
    let sets = sets_of((0..training.row_count()).collect(), training.groups());
    let errors = precision.errors(map.weights.clone(), &[], &sets).map_err(failed(WHAT))?;
    Ok(RidgeFit {
        map,
        ridges: Array1::from_elem(targets.ncols(), ridge),
        left_out: &targets - errors,
    })
}

impl Regressor for KernelRidge {
    type Model = KernelRidgeModel;

    fn train(&self, training: &Training<'_>) -> Result<KernelRidgeModel> {
        let Layout { kernel, origin, centres, length } = self.layout(training)?;
        let task = training.monitor().task("kernel ridge", 2);
        let matrix = kernel.within(&centres);
        task.advance(1)?;
        let RidgeFit { map, ridges, left_out } = match self.ridge {
            Tuned::Fixed(ridge) if ridge > LEAST_INVERTED_RIDGE * matrix.diag().sum() => {
                fit_at(matrix, ridge, training)?
            }
            ridge => Request { targets: &training.targets(), groups: training.groups(), ridge }
                .on_kernel(matrix)?,
        };
        task.advance(1)?;
        let expansion =
            Expansion { kernel, origin, centres, weights: map.weights, intercepts: map.intercepts };
        Ok(KernelRidgeModel { parameters: *self, expansion, length, ridges, left_out })
    }
}

/// A fitted [`KernelRidge`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KernelRidgeModel {
    parameters: KernelRidge,
    expansion: Expansion,
    length: f64,
    ridges: Array1<f64>,
    left_out: Array2<f64>,
}

impl KernelRidgeModel {
    /// The parameters that it was fitted with.
    pub fn parameters(&self) -> &KernelRidge {
        &self.parameters
    }

    /// The kernel's length, in the features' units.
    pub fn length(&self) -> f64 {
        self.length
    }

    /// Each target's ridge.
    pub fn ridges(&self) -> ArrayView1<'_, f64> {
        self.ridges.view()
    }

    /// What a fit without each sample, or without its group, predicts for it: a row per sample and
    /// a column per target. The length and ridge were chosen with every sample, so a score on
    /// these is slightly optimistic. A fixed ridge that is lost in rounding can give NaN.
    pub fn left_out_predictions(&self) -> ArrayView2<'_, f64> {
        self.left_out.view()
    }
}

#[typetag::serde(name = "kernel_ridge")]
impl FittedRegressor for KernelRidgeModel {
    fn feature_count(&self) -> usize {
        self.expansion.inputs()
    }

    fn target_count(&self) -> usize {
        self.expansion.outputs()
    }

    fn predict_checked(&self, rows: ArrayView2<'_, f64>) -> Result<Prediction> {
        self.expansion.apply(rows).map(Prediction::new)
    }

    fn validate(&self) -> Result<()> {
        self.expansion.validate()
    }
}
