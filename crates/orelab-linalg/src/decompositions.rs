use ndarray::{Array1, Array2, ArrayRef2, Axis};

use crate::error::{Error, check_dimension, check_entries};
use crate::{backend, matmul};

/// The thin factorisation `A = Q R` of a matrix with at least as many rows as columns.
///
/// ```
/// use ndarray::array;
///
/// let qr = orelab_linalg::Qr::new(&array![[3.0], [4.0]])?;
/// assert!((qr.r[[0, 0]].abs() - 5.0).abs() < 1e-12);
/// # Ok::<(), orelab_linalg::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Qr {
    /// Orthonormal columns, shaped as `A` is.
    pub q: Array2<f64>,
    /// Square and upper triangular.
    pub r: Array2<f64>,
}

impl Qr {
    /// Factorises by Householder reflections, without pivoting.
    ///
    /// # Errors
    /// If the matrix is empty, not finite, or wider than it is tall.
    pub fn new(matrix: &ArrayRef2<f64>) -> Result<Self, Error> {
        check_entries(matrix)?;
        check_dimension(matrix.nrows().max(matrix.ncols()), matrix.nrows())?;
        backend::qr(matrix)
    }
}

/// The thin singular value decomposition `A = U diag(s) Vᵀ`.
///
/// ```
/// use ndarray::array;
///
/// let svd = orelab_linalg::Svd::new(&array![[1.0, 1.0], [1.0, 1.0]])?;
/// let shortest = svd.least_squares(&array![[2.0], [2.0]])?;
/// assert!(shortest.iter().all(|x| (x - 1.0).abs() < 1e-12));
/// # Ok::<(), orelab_linalg::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Svd {
    /// The left singular vectors, as columns.
    pub u: Array2<f64>,
    /// The singular values, largest first.
    pub singular_values: Array1<f64>,
    /// The right singular vectors, as columns, each with its largest entry positive.
    pub v: Array2<f64>,
}

impl Svd {
    /// Decomposes a matrix of any shape.
    ///
    /// # Errors
    /// If the matrix is empty or not finite, or the iteration does not converge.
    pub fn new(matrix: &ArrayRef2<f64>) -> Result<Self, Error> {
        let (unit, scale) = scaled_to_unit(matrix)?;
        let Self { u, singular_values, v } = backend::svd(&unit)?;
        let signs = leading_signs(&v);
        Ok(Self { u: u * &signs, singular_values: singular_values * scale, v: v * &signs })
    }

    /// The shortest `X` that minimises `‖A X - right‖`. As in NumPy, singular values below the
    /// largest, times the longer side of `A`, times machine epsilon count as zero.
    ///
    /// # Errors
    /// [`Error::Shape`] unless `right` has as many rows as `A`.
    pub fn least_squares(&self, right: &ArrayRef2<f64>) -> Result<Array2<f64>, Error> {
        let largest = self.singular_values.first().copied().unwrap_or(0.0);
        let cut = largest * (self.u.nrows().max(self.v.nrows()) as f64 * f64::EPSILON);
        let inverses = self.singular_values.mapv(|s| if s > cut { s.recip() } else { 0.0 });
        matmul(&self.v, &(matmul(&self.u.t(), right)? * inverses.insert_axis(Axis(1))))
    }
}

/// The decomposition `A = V diag(λ) Vᵀ` of a symmetric matrix.
///
/// ```
/// use ndarray::array;
///
/// let eigen = orelab_linalg::SymmetricEigen::new(&array![[2.0, 1.0], [1.0, 2.0]])?;
/// assert!((eigen.values[0] - 3.0).abs() < 1e-12);
/// # Ok::<(), orelab_linalg::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct SymmetricEigen {
    /// The eigenvalues, largest first.
    pub values: Array1<f64>,
    /// The eigenvectors, as columns, each with its largest entry positive.
    pub vectors: Array2<f64>,
}

impl SymmetricEigen {
    /// Decomposes `symmetric`, of which both triangles must be filled.
    ///
    /// # Errors
    /// If the matrix is empty, not square or not finite, or the iteration does not converge.
    pub fn new(symmetric: &ArrayRef2<f64>) -> Result<Self, Error> {
        check_dimension(symmetric.nrows(), symmetric.ncols())?;
        let (unit, scale) = scaled_to_unit(symmetric)?;
        let (values, vectors) = backend::ascending_eigen(&unit)?;
        let (signs, last) = (leading_signs(&vectors), values.len() - 1);
        Ok(Self {
            values: values.iter().rev().map(|value| value * scale).collect(),
            vectors: Array2::from_shape_fn(vectors.dim(), |(row, column)| {
                vectors[[row, last - column]] * signs[last - column]
            }),
        })
    }
}

/// Divides by a power of two, which is exact, so that no iteration overflows.
fn scaled_to_unit(matrix: &ArrayRef2<f64>) -> Result<(Array2<f64>, f64), Error> {
    check_entries(matrix)?;
    let largest = matrix.fold(f64::MIN_POSITIVE, |largest, value| largest.max(value.abs()));
    let scale = f64::from_bits(largest.to_bits() & f64::INFINITY.to_bits());
    Ok((matrix.mapv(|value| value / scale), scale))
}

/// The sign of each column's largest entry. Fixing it makes the back ends agree.
fn leading_signs(vectors: &Array2<f64>) -> Array1<f64> {
    vectors.map_axis(Axis(0), |vector| {
        vector.fold(0.0_f64, |lead, &x| if x.abs() > lead.abs() { x } else { lead }).signum()
    })
}
