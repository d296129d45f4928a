//! Linear regressions, solved by smartcore, and the adapter for its other regressors.
//!
//! smartcore is given only z-scores of full rank or of columns that vary, which steers it clear of
//! the inputs that it refuses. The models keep plain coefficients, so it is not needed to predict.

mod adapter;
mod regression;
mod sparse;

use std::panic::{AssertUnwindSafe, catch_unwind};

pub use adapter::{Smartcore, SmartcoreModel};
use ndarray::{Array2, ArrayRef2, s};
use orelab_core::{Error, Result};
use orelab_numeric::failed;
use orelab_numeric::linalg::Svd;
pub use regression::{ElasticNet, Lasso, LinearModel, LinearParameters, LinearRegression, Ridge};
pub use smartcore;
use smartcore::error::Failed;
use smartcore::linalg::basic::arrays::Array;
use smartcore::linalg::basic::matrix::DenseMatrix;

/// Runs smartcore, turning its failures and its panics into errors.
fn guarded<T>(call: impl FnOnce() -> Result<T, Failed>) -> Result<T> {
    let reason = match catch_unwind(AssertUnwindSafe(call)) {
        Ok(Ok(value)) => return Ok(value),
        Ok(Err(failure)) => failure.to_string(),
        Err(panic) => (panic.downcast_ref::<String>().map(String::as_str))
            .or_else(|| panic.downcast_ref::<&str>().copied())
            .unwrap_or("it panicked")
            .to_owned(),
    };
    Err(Error::Numerical { what: "smartcore", reason })
}

fn to_smartcore(rows: &ArrayRef2<f64>) -> Result<DenseMatrix<f64>, Failed> {
    DenseMatrix::new(rows.nrows(), rows.ncols(), rows.t().iter().copied().collect(), true)
}

fn from_smartcore(matrix: &DenseMatrix<f64>) -> Array2<f64> {
    Array2::from_shape_fn(matrix.shape(), |index| *matrix.get(index))
}

/// Centred rows in an orthonormal basis of the space that they span, and that basis as columns.
///
/// Rotating changes no fit whose penalty is the squared length of the coefficients. It leaves
/// fewer columns than rows, and none that depend on others.
fn principal_axes(centred: &ArrayRef2<f64>) -> Result<(Array2<f64>, Array2<f64>)> {
    let Svd { u, singular_values, v } = Svd::new(centred).map_err(failed("a linear model"))?;
    let noise = singular_values[0] * 1e-10;
    let rank = singular_values.iter().take(centred.nrows() - 1).filter(|&&s| s > noise).count();
    let scores = &u.slice(s![.., ..rank]) * &singular_values.slice(s![..rank]);
    Ok((scores, v.slice(s![.., ..rank]).to_owned()))
}
