//! Ridge regression with its penalty chosen by leave-one-out, in closed form.
//!
//! With an unpenalised intercept, the fitted values are `H y`, where `H = 11ᵀ/n + Z diag(1 / (λ +
//! ridge)) Zᵀ`, `λ` are the eigenvalues of the centred kernel matrix and `Z` its eigenvectors times
//! `√λ`. Leaving out the samples `g` turns their residuals `e` into `(I - H[g, g])⁻¹ e`. So one
//! eigendecomposition serves every ridge, target and group.

use ndarray::{Array1, Array2, ArrayRef1, ArrayRef2, ArrayView1, Axis, s};
use orelab_core::Result;
use orelab_numeric::failed;
use orelab_numeric::linalg::{Cholesky, Error, SymmetricEigen, gram, matmul};
use rayon::prelude::*;

use super::affine::{Affine, SHARED_ROWS};
use super::kernel::column_means;
use super::parameters::{Tuned, require_finite};

/// The ridges tried, as powers of ten times the largest eigenvalue. Below the last, rounding
/// would show in the eigenvalues.
const DECADES: (i32, i32) = (2, -10);
const STEPS_PER_DECADE: i32 = 3;
const WHAT: &str = "ridge regression";

/// What a fit gives.
pub(super) struct RidgeFit {
    /// From the features, or from the kernel values of the training rows, to the targets.
    pub map: Affine,
    /// One per target.
    pub ridges: Array1<f64>,
    /// Each sample's prediction from a fit without it, or without its group.
    pub left_out: Array2<f64>,
}

/// What to fit, apart from the features.
pub(super) struct Request<'a> {
    pub targets: &'a ArrayRef2<f64>,
    pub groups: Option<&'a [usize]>,
    pub ridge: Tuned<f64>,
}

impl Request<'_> {
    /// Fits a weight per column of `features`, through the smaller of their two Gram matrices.
    pub fn on_features(&self, mut features: Array2<f64>) -> Result<RidgeFit> {
        let means = centre(&mut features);
        let mut fit = if features.nrows() <= features.ncols() {
            let mut fit = self.on_kernel(gram(&features))?;
            fit.map.weights = matmul(&features.t(), &fit.map.weights).map_err(failed(WHAT))?;
            fit
        } else {
            let eigen = SymmetricEigen::new(&gram(&features.t())).map_err(failed(WHAT))?;
            let scores = matmul(&features, &eigen.vectors).map_err(failed(WHAT))?;
            self.fit(&eigen, &scores, &scores)?
        };
        fit.map.intercepts -= &means.dot(&fit.map.weights);
        Ok(fit)
    }

    /// Fits a weight per sample, given the kernel of every pair.
    pub fn on_kernel(&self, mut kernel: Array2<f64>) -> Result<RidgeFit> {
        let means = column_means(&kernel);
        let overall = means.sum() / means.len() as f64;
        for (mut row, own) in kernel.outer_iter_mut().zip(&means) {
            row.zip_mut_with(&means, |value, other| *value += overall - (own + other));
        }
        let eigen = SymmetricEigen::new(&kernel).map_err(failed(WHAT))?;
        drop(kernel);
        let scores = &eigen.vectors * &eigen.values.mapv(|value| value.max(0.0).sqrt());
        let mut fit = self.fit(&eigen, &scores, &eigen.vectors)?;
        // Weights that sum to 0 act on the raw kernel as on the centred one, but for a constant.
        fit.map.weights -= &column_means(&fit.map.weights);
        fit.map.intercepts -= &means.dot(&fit.map.weights);
        Ok(fit)
    }

    /// The weights are `eigen.vectors × diag(1 / (λ + ridge)) × projectorᵀ × targets`.
    fn fit(
        &self,
        eigen: &SymmetricEigen,
        scores: &Array2<f64>,
        projector: &Array2<f64>,
    ) -> Result<RidgeFit> {
        orelab_core::Error::require_enough("leave-one-out", 2, scores.nrows())?;
        let means = column_means(self.targets);
        let centred = &self.targets.view() - &means;
        let largest = if eigen.values[0].is_normal() { eigen.values[0].abs() } else { 1.0 };
        let candidates = match self.ridge {
            Tuned::Fixed(ridge) => vec![ridge],
            Tuned::Auto => (DECADES.1 * STEPS_PER_DECADE..=DECADES.0 * STEPS_PER_DECADE)
                .rev()
                .map(|step| largest * 10_f64.powf(f64::from(step) / f64::from(STEPS_PER_DECADE)))
                .collect(),
        };
        let shrinkage = |ridge: f64| eigen.values.mapv(|value| 1.0 / (value.max(0.0) + ridge));

        let along = matmul(&scores.t(), &centred).map_err(failed(WHAT))?;
        let smoother = Smoother::new(scores, self.groups);
        let errors_at =
            |&ridge: &f64| smoother.left_out_errors(&shrinkage(ridge), &along, &centred);
        let errors: Vec<_> =
            candidates.par_iter().map(errors_at).collect::<Result<_, _>>().map_err(failed(WHAT))?;

        let mut weights = matmul(&projector.t(), &centred).map_err(failed(WHAT))?;
        let (mut ridges, mut left_out) = (Array1::zeros(means.len()), self.targets.to_owned());
        for target in 0..means.len() {
            let squares = errors.iter().map(|errors| sum_of_squares(errors.column(target)));
            let best = squares.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |b| b.0);
            ridges[target] = candidates[best];
            left_out.column_mut(target).scaled_add(-1.0, &errors[best].column(target));
            weights.column_mut(target).zip_mut_with(&shrinkage(ridges[target]), |w, by| *w *= by);
        }
        let weights = matmul(&eigen.vectors, &weights).map_err(failed(WHAT))?;
        require_finite(WHAT, &weights)?;
        Ok(RidgeFit { map: Affine { weights, intercepts: means }, ridges, left_out })
    }
}

/// The map of [`Request::on_features`] for one ridge. With nothing to leave out, the rows need no
/// rotating, which is most of the work if there are many.
pub(super) fn ridge_map(
    mut features: Array2<f64>,
    targets: &ArrayRef2<f64>,
    ridge: f64,
) -> Result<Affine> {
    let product = |a: &ArrayRef2<f64>, b: &ArrayRef2<f64>| matmul(a, b).map_err(failed(WHAT));
    let (means, target_means) = (centre(&mut features), column_means(targets));
    let eigen = SymmetricEigen::new(&gram(&features.t())).map_err(failed(WHAT))?;
    let moments = product(&features.t(), &(&targets.view() - &target_means))?;
    let shrunk = &eigen.vectors / &eigen.values.mapv(|value| value.max(0.0) + ridge);
    let weights = product(&shrunk, &product(&eigen.vectors.t(), &moments)?)?;
    require_finite(WHAT, &weights)?;
    Ok(Affine { intercepts: target_means - means.dot(&weights), weights })
}

/// Takes each column's mean from it, and returns the means.
fn centre(features: &mut Array2<f64>) -> Array1<f64> {
    let means = column_means(features);
    features
        .outer_iter_mut()
        .into_par_iter()
        .with_min_len(SHARED_ROWS)
        .for_each(|mut row| row -= &means);
    means
}

/// NaN, from a ridge too small to leave anything out, counts as the worst.
fn sum_of_squares(errors: ArrayView1<'_, f64>) -> f64 {
    errors.dot(&errors).min(f64::INFINITY)
}

/// Divides `rows` into their groups, or into single rows unless there are two groups or more.
pub(super) fn sets_of(mut rows: Vec<usize>, groups: Option<&[usize]>) -> Vec<Vec<usize>> {
    match groups.filter(|groups| rows.iter().any(|&row| groups[row] != groups[rows[0]])) {
        Some(groups) => {
            rows.sort_by_key(|&row| groups[row]);
            rows.chunk_by(|&a, &b| groups[a] == groups[b]).map(<[_]>::to_vec).collect()
        }
        None => rows.into_iter().map(|row| vec![row]).collect(),
    }
}

struct Smoother<'a> {
    scores: &'a Array2<f64>,
    /// The rows of each set that is left out together.
    sets: Vec<Vec<usize>>,
}

impl<'a> Smoother<'a> {
    fn new(scores: &'a Array2<f64>, groups: Option<&[usize]>) -> Self {
        Self { scores, sets: sets_of((0..scores.nrows()).collect(), groups) }
    }

    /// Each target's errors on left-out samples. `along` is `scoresᵀ × centred`.
    fn left_out_errors(
        &self,
        shrinkage: &ArrayRef1<f64>,
        along: &Array2<f64>,
        centred: &Array2<f64>,
    ) -> Result<Array2<f64>, Error> {
        let shrunk = along * &shrinkage.view().insert_axis(Axis(1));
        let mut errors = centred - matmul(self.scores, &shrunk)?;
        let (roots, share) = (shrinkage.mapv(f64::sqrt), 1.0 / centred.nrows() as f64);
        let mut scaled = Array1::zeros(roots.len());
        for set in &self.sets {
            if let &[row] = set.as_slice() {
                ndarray::azip!((to in &mut scaled, z in self.scores.row(row), by in &roots) *to = z * by);
                let kept = 1.0 - share - scaled.dot(&scaled);
                errors.row_mut(row).mapv_inplace(|e| if kept > 0.0 { e / kept } else { f64::NAN });
                continue;
            }
            let mut factor = Array2::from_elem((set.len(), roots.len() + 1), share.sqrt());
            for (to, &row) in factor.slice_mut(s![.., 1..]).outer_iter_mut().zip(set) {
                ndarray::azip!((to in to, z in self.scores.row(row), by in &roots) *to = z * by);
            }
            let own = errors.select(Axis(0), set);
            let inflated = solve_complement(&factor, &own).unwrap_or_else(|_| own * f64::NAN);
            set.iter().zip(inflated.rows()).for_each(|(&row, e)| errors.row_mut(row).assign(&e));
        }
        Ok(errors)
    }
}

/// `(I - A Aᵀ)⁻¹ right`, through Woodbury's identity if `A` is tall.
fn solve_complement(a: &Array2<f64>, right: &Array2<f64>) -> Result<Array2<f64>, Error> {
    let complement = |gram: Array2<f64>| Cholesky::new(Array2::eye(gram.nrows()) - gram);
    if a.nrows() <= a.ncols() {
        return complement(gram(a))?.solve(right);
    }
    Ok(matmul(a, &complement(gram(&a.t()))?.solve(&matmul(&a.t(), right)?)?)? + right)
}
