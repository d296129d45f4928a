use ndarray::{Array1, Array2, ArrayRef2, ShapeBuilder};
use ndarray_linalg::{CholeskyInto, EighInto, JobSvd, QRInto, SVDDCInto, UPLO};

use crate::{Error, Qr, Svd};

// Linked by name: ndarray-linalg's own feature would also build a downloader and a TLS library.
#[cfg(feature = "openblas-system")]
#[link(name = "openblas")]
#[expect(unsafe_code)]
// SAFETY: the block declares nothing.
unsafe extern "C" {}

/// LAPACK's own layout, with the regular strides that it needs even along an axis of length 1.
fn column_major(matrix: &ArrayRef2<f64>) -> Array2<f64> {
    Array2::from_shape_fn(matrix.dim().f(), |index| matrix[index])
}

pub(crate) fn cholesky(matrix: Array2<f64>) -> Result<Array2<f64>, Error> {
    let regular = matrix.strides() == [1, matrix.nrows() as isize];
    let matrix = if regular { matrix } else { column_major(&matrix) };
    matrix.cholesky_into(UPLO::Lower).map_err(|_| Error::NotPositiveDefinite)
}

pub(crate) fn qr(matrix: &ArrayRef2<f64>) -> Result<Qr, Error> {
    let (q, r) = column_major(matrix).qr_into().map_err(|_| Error::NoConvergence)?;
    Ok(Qr { q, r })
}

pub(crate) fn svd(matrix: &ArrayRef2<f64>) -> Result<Svd, Error> {
    match column_major(matrix).svddc_into(JobSvd::Some) {
        Ok((Some(u), singular_values, Some(vt))) => {
            Ok(Svd { u, singular_values, v: vt.reversed_axes() })
        }
        _ => Err(Error::NoConvergence),
    }
}

pub(crate) fn ascending_eigen(
    matrix: &ArrayRef2<f64>,
) -> Result<(Array1<f64>, Array2<f64>), Error> {
    column_major(matrix).eigh_into(UPLO::Lower).map_err(|_| Error::NoConvergence)
}
