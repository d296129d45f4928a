//! Support vector machines, for regression and classification.

mod classifier;
mod low_rank;
mod pairs;
mod regressor;
mod solver;

use ndarray::ArrayRef2;
use orelab_core::{Error, Result};
use serde::{Deserialize, Serialize};

pub use self::classifier::{SvmClassifier, SvmClassifierModel};
use self::pairs::Goal;
pub use self::regressor::{Svr, SvrModel};
use super::kernel::Kernel;
use super::parameters::{require_finite, require_positive, require_some, require_up_to};

const MAX_DEGREE: usize = 32;

/// The kernel of a support vector machine, between rows `a` and `b`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum SvmKernel {
    /// `exp(-gamma ‖a - b‖²)`.
    #[default]
    Rbf,
    /// `(gamma a·b + coef0)^degree`.
    #[serde(alias = "poly")]
    Polynomial,
    /// `a·b`.
    Linear,
    /// `tanh(gamma a·b + coef0)`.
    Sigmoid,
}

/// The factor `gamma` of an [`SvmKernel`], as scikit-learn defines it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", expecting = "expected `scale`, `auto` or a number")]
pub enum Gamma {
    /// 1 / (columns × the variance of all the features' values together), or 1 if that is 0.
    #[default]
    Scale,
    /// 1 / columns.
    Auto,
    /// This value, above 0.
    #[serde(untagged)]
    Fixed(f64),
}

impl From<f64> for Gamma {
    fn from(value: f64) -> Self {
        Self::Fixed(value)
    }
}

impl Gamma {
    fn value(self, features: &ArrayRef2<f64>) -> Result<f64> {
        let columns = features.ncols() as f64;
        match self {
            Self::Fixed(gamma) => require_positive("gamma", gamma).map(|()| gamma),
            Self::Auto => Ok(1.0 / columns),
            Self::Scale => {
                let variance = features.var(0.0);
                require_finite("choosing gamma", [&variance])?;
                Ok(if variance.is_normal() { 1.0 / (columns * variance) } else { 1.0 })
            }
        }
    }
}

impl SvmClassifier {
    /// Checks the parameters, all of which regression shares, and settles the kernel.
    fn prepare(&self, features: &ArrayRef2<f64>, epsilon: f64) -> Result<(Kernel, Goal)> {
        let Self { c, kernel, gamma, degree, coef0, tolerance, max_iterations } = *self;
        require_positive("c", c)?;
        require_positive("tolerance", tolerance)?;
        require_some("max_iterations", max_iterations)?;
        require_up_to("degree", degree, MAX_DEGREE)?;
        Error::require(coef0.is_finite(), "coef0", coef0, "finite")?;
        let gamma = gamma.value(features)?;
        let kernel = match kernel {
            SvmKernel::Rbf => Kernel::Gaussian { gamma },
            SvmKernel::Polynomial => Kernel::Polynomial { gamma, coef0, degree: degree as i32 },
            SvmKernel::Linear => Kernel::Linear,
            SvmKernel::Sigmoid => Kernel::Sigmoid { gamma, coef0 },
        };
        Ok((kernel, Goal { epsilon, tolerance, max_steps: max_iterations }))
    }
}
