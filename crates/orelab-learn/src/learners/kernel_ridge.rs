use ndarray::{Array1, Array2, ArrayView1, ArrayView2};
use orelab_core::{FittedRegressor, Prediction, Regressor, Result, Training};
use serde::{Deserialize, Serialize};

use super::kernel::{Expansion, Kernel, column_means, typical_distance};
use super::leave_out::{Request, RidgeFit};
use super::parameters::{Tuned, builder, require_positive, require_within};

/// Time grows with the cube of the samples, and memory with their square.
const MAX_ROWS: usize = 10_000;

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

impl Regressor for KernelRidge {
    type Model = KernelRidgeModel;

    fn train(&self, training: &Training<'_>) -> Result<KernelRidgeModel> {
        require_positive("length_factor", self.length_factor)?;
        for (name, setting) in [("length", self.length), ("ridge", self.ridge)] {
            if let Tuned::Fixed(value) = setting {
                require_positive(name, value)?;
            }
        }
        let advice = "use an RBF network or support vector regression, or fewer samples";
        require_within("the sample count of kernel ridge", training.rows(), MAX_ROWS, advice)?;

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
        let task = training.monitor().task("kernel ridge", 2);
        let matrix = kernel.within(&centres);
        task.advance(1)?;
        let request =
            Request { targets: &training.targets(), groups: training.groups(), ridge: self.ridge };
        let RidgeFit { map, ridges, left_out } = request.on_kernel(matrix)?;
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
