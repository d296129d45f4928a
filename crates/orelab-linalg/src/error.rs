use ndarray::ArrayRef2;

/// Why a matrix could not be factorised or multiplied.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Two dimensions that must agree do not.
    #[error("matrix dimensions do not agree: {found} where {expected} is needed")]
    Shape {
        /// The dimension needed.
        expected: usize,
        /// The dimension given.
        found: usize,
    },
    /// The matrix has no rows or no columns.
    #[error("the matrix is empty")]
    Empty,
    /// The matrix holds NaN or an infinity.
    #[error("the matrix holds a value that is not finite: the input may be too large in magnitude")]
    NotFinite,
    /// The matrix is not positive definite.
    #[error("the matrix is not positive definite")]
    NotPositiveDefinite,
    /// An iterative factorisation did not converge.
    #[error("the factorisation did not converge")]
    NoConvergence,
}

pub(crate) fn check_dimension(expected: usize, found: usize) -> Result<(), Error> {
    if expected == found { Ok(()) } else { Err(Error::Shape { expected, found }) }
}

pub(crate) fn check_entries(matrix: &ArrayRef2<f64>) -> Result<(), Error> {
    if matrix.is_empty() {
        return Err(Error::Empty);
    }
    let finite = matrix.fold(true, |finite, value| finite & value.is_finite());
    if finite { Ok(()) } else { Err(Error::NotFinite) }
}
