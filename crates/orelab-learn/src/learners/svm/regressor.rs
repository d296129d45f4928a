use ndarray::{Array2, ArrayView1, ArrayView2};
use orelab_core::{Error, FittedRegressor, Prediction, Regressor, Result, Training};
use serde::{Deserialize, Serialize};

use super::pairs::Weight;
use super::solver::solve;
use super::{Gamma, SvmClassifier, SvmKernel};
use crate::learners::kernel::Expansion;
use crate::learners::parameters::{Convergence, builder, require_non_negative};

/// Epsilon support vector regression of one target, by sequential minimal optimisation.
///
/// The parameters mean what they do in scikit-learn and LIBSVM. Nothing is scaled: z-score features
/// of different units first. Memory is linear in the samples.
///
/// ```
/// use orelab_core::{FittedRegressor, Regressor, ndarray::array};
/// use orelab_learn::{SvmKernel, Svr};
///
/// let svr = Svr::new().kernel(SvmKernel::Linear).c(100.0).epsilon(0.0);
/// let model = svr.fit(&array![[0.0], [1.0], [2.0]], &array![1.0, 3.0, 5.0])?;
/// assert!(model.convergence().converged);
/// assert!((model.predict(&array![[3.0]])?.estimates()[0] - 7.0).abs() < 0.01);
/// # Ok::<(), orelab_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Svr {
    /// The cost of each unit of error beyond `epsilon`. Default 1.
    pub c: f64,
    /// Errors up to this, in the target's units, cost nothing. Default 0.1.
    pub epsilon: f64,
    /// Default [`SvmKernel::Rbf`].
    pub kernel: SvmKernel,
    /// Default [`Gamma::Scale`].
    pub gamma: Gamma,
    /// The power of the polynomial kernel, from 1 to 32. Default 3.
    pub degree: usize,
    /// The constant of the polynomial and sigmoid kernels. Default 0.
    pub coef0: f64,
    /// The violation of optimality at which to stop, in the target's units. Default 0.001.
    pub tolerance: f64,
    /// The most steps to take. Default 20 million.
    pub max_iterations: usize,
}

impl Default for Svr {
    fn default() -> Self {
        let SvmClassifier { c, kernel, gamma, degree, coef0, tolerance, max_iterations } =
            SvmClassifier::default();
        Self { c, epsilon: 0.1, kernel, gamma, degree, coef0, tolerance, max_iterations }
    }
}

builder!(Svr {
    c: f64,
    epsilon: f64,
    kernel: SvmKernel,
    gamma: impl Into<Gamma>,
    degree: usize,
    coef0: f64,
    tolerance: f64,
    max_iterations: usize,
});

impl Regressor for Svr {
    type Model = SvrModel;

    fn train(&self, training: &Training<'_>) -> Result<SvrModel> {
        let Self { c, epsilon, kernel, gamma, degree, coef0, tolerance, max_iterations } = *self;
        require_non_negative("epsilon", epsilon)?;
        let (features, target) = (training.features(), training.single_target()?.to_owned());
        let shared = SvmClassifier { c, kernel, gamma, degree, coef0, tolerance, max_iterations };
        let (kernel, goal) = shared.prepare(&features, epsilon)?;
        let weights = vec![Weight { value: 0.0, lowest: -c, highest: c }; training.row_count()];
        let task = training.monitor().task("solver steps", max_iterations);
        let (machine, convergence) = solve(kernel, &features, target, weights, goal, &task)?;
        Ok(SvrModel { parameters: *self, machine, convergence })
    }
}

/// A fitted [`Svr`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SvrModel {
    parameters: Svr,
    machine: Expansion,
    convergence: Convergence,
}

impl SvrModel {
    /// The parameters that it was fitted with.
    pub fn parameters(&self) -> &Svr {
        &self.parameters
    }

    /// How the solver ended. The gap is the largest violation of optimality.
    pub fn convergence(&self) -> Convergence {
        self.convergence
    }

    /// The training rows whose weight is not 0.
    pub fn support_vectors(&self) -> Array2<f64> {
        &self.machine.centres + &self.machine.origin
    }

    /// Each support vector's weight, from `-c` to `c`. They sum to 0.
    pub fn weights(&self) -> ArrayView1<'_, f64> {
        self.machine.first_weights()
    }
}

#[typetag::serde(name = "svr")]
impl FittedRegressor for SvrModel {
    fn feature_count(&self) -> usize {
        self.machine.inputs()
    }

    fn predict_checked(&self, rows: ArrayView2<'_, f64>) -> Result<Prediction> {
        self.machine.apply(rows).map(Prediction::new)
    }

    fn warnings(&self) -> Vec<String> {
        self.convergence().warnings()
    }

    fn validate(&self) -> Result<()> {
        Error::require_intact(self.machine.outputs() == 1, "it has several targets")?;
        self.machine.validate()
    }
}
