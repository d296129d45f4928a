use faer::Par;
use faer::linalg::triangular_solve::{
    solve_lower_triangular_in_place, solve_upper_triangular_in_place,
};
use ndarray::{Array2, ArrayRef2, ArrayView2};

use crate::backend;
use crate::error::{Error, check_dimension, check_entries};
use crate::views::{with_mut, with_ref};

/// The factorisation `A = L Lᵀ` of a symmetric positive definite matrix.
///
/// ```
/// use ndarray::array;
///
/// let cholesky = orelab_linalg::Cholesky::new(array![[4.0, 2.0], [2.0, 2.0]])?;
/// assert_eq!(cholesky.lower(), array![[2.0, 0.0], [1.0, 1.0]]);
/// assert_eq!(cholesky.solve(&array![[8.0], [6.0]])?, array![[1.0], [2.0]]);
/// # Ok::<(), orelab_linalg::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Cholesky {
    lower: Array2<f64>,
}

impl Cholesky {
    /// Factorises `symmetric`, of which both triangles must be filled, reusing its memory.
    ///
    /// # Errors
    /// If the matrix is empty, not square, not finite or not positive definite.
    pub fn new(symmetric: Array2<f64>) -> Result<Self, Error> {
        check_dimension(symmetric.nrows(), symmetric.ncols())?;
        check_entries(&symmetric)?;
        // Transposing a symmetric matrix is a free way to make it column-major.
        let row_major = symmetric.is_standard_layout();
        let column_major = if row_major { symmetric.reversed_axes() } else { symmetric };
        Ok(Self { lower: backend::cholesky(column_major)? })
    }

    /// `L`, with zeros above the diagonal.
    pub fn lower(&self) -> ArrayView2<'_, f64> {
        self.lower.view()
    }

    /// Solves `A X = right`, for each column of `right`.
    ///
    /// # Errors
    /// [`Error::Shape`] unless `right` has as many rows as `A`.
    pub fn solve(&self, right: &ArrayRef2<f64>) -> Result<Array2<f64>, Error> {
        let mut solution = right.to_owned();
        self.solve_lower_in_place(&mut solution)?;
        with_ref(self.lower.t(), |upper| {
            with_mut(&mut solution, |x| solve_upper_triangular_in_place(upper, x, Par::Seq));
        });
        Ok(solution)
    }

    /// Replaces `right` by `L⁻¹ right`: half a solve, and all that `bᵀ A⁻¹ c` needs.
    ///
    /// # Errors
    /// [`Error::Shape`] unless `right` has as many rows as `A`.
    pub fn solve_lower_in_place(&self, right: &mut ArrayRef2<f64>) -> Result<(), Error> {
        check_dimension(self.lower.nrows(), right.nrows())?;
        with_ref(self.lower(), |lower| {
            with_mut(right, |x| solve_lower_triangular_in_place(lower, x, Par::Seq));
        });
        Ok(())
    }

    /// `A⁻¹`, for closed-form leave-one-out and the like.
    pub fn inverse(&self) -> Array2<f64> {
        let mut root = Array2::zeros(self.lower.dim()).reversed_axes();
        with_ref(self.lower(), |lower| {
            with_mut(&mut root, |root| {
                faer::linalg::triangular_inverse::invert_lower_triangular(root, lower, Par::Seq);
            });
        });
        crate::gram(&root.t())
    }
}
