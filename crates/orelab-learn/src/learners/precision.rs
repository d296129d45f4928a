//! Kernel ridge without any set of rows, from one inverse.
//!
//! Let `A` be the inverse of the kernel matrix plus the ridge, with the intercept projected out.
//! The weights are `α = A y`, and leaving out the rows `s` gives them the errors `A[s, s]⁻¹ α[s]`.
//! The `A` of the remaining rows is the Schur complement of `A[s, s]`, so leave-one-out within a
//! training fold needs no new factorisation either.

use ndarray::{Array1, Array2, ArrayRef2, Axis};
use orelab_numeric::linalg::{Cholesky, Error, gram, matmul};

use super::affine::Affine;

/// The matrix `A` of one kernel and ridge.
pub(super) struct Precision {
    matrix: Array2<f64>,
    /// Each row's share in the intercept.
    shares: Array1<f64>,
}

impl Precision {
    pub fn new(mut kernel: Array2<f64>, ridge: f64) -> Result<Self, Error> {
        kernel.diag_mut().mapv_inplace(|value| value + ridge);
        let mut matrix = Cholesky::new(kernel)?.inverse();
        let sums = matrix.sum_axis(Axis(1));
        let shares = &sums / sums.sum();
        for (mut row, &sum) in matrix.outer_iter_mut().zip(&sums) {
            row.scaled_add(-sum, &shares);
        }
        Ok(Self { matrix, shares })
    }

    /// From the kernel values of the training rows to the targets.
    pub fn fit(&self, targets: &ArrayRef2<f64>) -> Result<Affine, Error> {
        let intercepts = self.shares.dot(targets);
        let weights = matmul(&self.matrix, &(&targets.view() - &intercepts))?;
        Ok(Affine { weights, intercepts })
    }

    /// Observed minus predicted, for every row, when the rows `removed` are never learnt from and
    /// each of `sets`, which divide the other rows, is left out in its turn.
    pub fn errors(
        &self,
        mut weights: Array2<f64>,
        removed: &[usize],
        sets: &[Vec<usize>],
    ) -> Result<Array2<f64>, Error> {
        let mut errors = Array2::zeros(weights.dim());
        let mut store = |rows: &[usize], values: Array2<f64>| {
            rows.iter().zip(values.rows()).for_each(|(&row, e)| errors.row_mut(row).assign(&e));
        };
        // The Schur complement is `A - linksᵀ links`.
        let mut links = Array2::zeros((removed.len(), self.matrix.ncols()));
        if !removed.is_empty() {
            for (mut to, &row) in links.outer_iter_mut().zip(removed) {
                to.assign(&self.matrix.row(row));
            }
            let factor = Cholesky::new(self.block(removed))?;
            let mut own = weights.select(Axis(0), removed);
            store(removed, factor.solve(&own)?);
            factor.solve_lower_in_place(&mut own)?;
            factor.solve_lower_in_place(&mut links)?;
            weights -= &matmul(&links.t(), &own)?;
        }
        let mut diagonal = self.matrix.diag().to_owned();
        links.outer_iter().for_each(|link| diagonal.zip_mut_with(&link, |d, l| *d -= l * l));
        for set in sets.iter().filter(|set| set.len() > 1) {
            let linked =
                Array2::from_shape_fn((set.len(), removed.len()), |(i, j)| links[[j, set[i]]]);
            let factor = Cholesky::new(self.block(set) - gram(&linked))?;
            store(set, factor.solve(&weights.select(Axis(0), set))?);
        }
        for set in sets {
            if let &[row] = set.as_slice() {
                errors.row_mut(row).scaled_add(diagonal[row].recip(), &weights.row(row));
            }
        }
        Ok(errors)
    }

    fn block(&self, rows: &[usize]) -> Array2<f64> {
        Array2::from_shape_fn((rows.len(), rows.len()), |(i, j)| self.matrix[[rows[i], rows[j]]])
    }
}
