//! The first improved kernel algorithm of Dayal and MacGregor (1997), run on several sets of
//! training rows at once. It deflates only `XᵀY`, so no set needs a copy of the features.

use fearless_simd::Level;
use ndarray::{Array1, Array2, Array3, ArrayView1, ArrayView2, Axis, s};
use orelab_core::{Result, Task, Training};
use orelab_numeric::linalg::{SymmetricEigen, gram};
use orelab_numeric::{ZScores, failed};
use orelab_validation::Fold;
use rayon::prelude::*;

use super::sweep::{Sweep, Weigh};
use crate::learners::affine::Affine;
use crate::learners::parameters::require_finite;

const WHAT: &str = "partial least squares";
/// Scores with a sum of squares this far below an earlier component's are rounding noise.
const EXHAUSTED: f64 = 1e-24;
/// A column whose variance is this far below its mean square is constant on these rows.
const CONSTANT: f64 = 1e-12;

/// One component, in the units of the scaled features and targets.
struct Component {
    weights: Array1<f64>,
    /// Gives the scores from the features as they were before deflation.
    rotation: Array1<f64>,
    loadings: Array1<f64>,
    target_loadings: Array1<f64>,
    score_squares: f64,
}

/// The model of one fold's training rows.
pub(super) struct Fit<'a> {
    fold: &'a Fold,
    /// Measured from the first row of all, as a sweep measures.
    means: Array1<f64>,
    inverse_scales: Array1<f64>,
    target_means: Array1<f64>,
    target_scales: Array1<f64>,
    /// What the components leave of the training rows' scaled targets.
    residuals: Array2<f64>,
    /// `YᵀX`, deflated.
    covariances: Array2<f64>,
    components: Vec<Component>,
    /// The most components that these rows have room for.
    capacity: usize,
    /// The test rows' predictions with 1, 2, ... components.
    pub held_out: Array3<f64>,
}

/// Fits up to `count` components to each fold. Each fold's rows must be in range.
pub(super) fn fit_folds<'a>(
    training: &Training<'_>,
    folds: &'a [Fold],
    scale: bool,
    count: usize,
    task: &Task<'_>,
) -> Result<Vec<Fit<'a>>> {
    // Entering the pool once saves waking it three times for every component.
    rayon::scope(|_| add_components(training, folds, scale, count, task))
}

fn add_components<'a>(
    training: &Training<'_>,
    folds: &'a [Fold],
    scale: bool,
    count: usize,
    task: &Task<'_>,
) -> Result<Vec<Fit<'a>>> {
    let features = training.features();
    let mut membership = Array2::<f64>::zeros((training.row_count(), folds.len()));
    for (index, fold) in folds.iter().enumerate() {
        fold.train.iter().for_each(|&row| membership[[row, index]] += 1.0);
    }
    let mut fits = start(training, folds, &membership, scale, count)?;

    let mut directions = Array2::zeros((folds.len(), features.ncols()));
    for index in 0..count {
        let next: Vec<_> = fits.par_iter().map(Fit::next_weights).collect::<Result<_>>()?;
        for (fold, (_, rotation)) in next.iter().enumerate() {
            directions.row_mut(fold).assign(&(rotation * &fits[fold].inverse_scales));
        }
        let offsets: Vec<f64> =
            directions.outer_iter().zip(&fits).map(|(along, fit)| along.dot(&fit.means)).collect();
        let weigh: Weigh<'_> = &|row, scores, weights| {
            for (fold, weight) in weights.iter_mut().enumerate() {
                *weight = membership[[row, fold]] * (scores[fold] - offsets[fold]);
            }
        };
        let directions = directions.view();
        let sweep = Sweep { features, squared: false, directions, outputs: folds.len(), weigh };
        let (scores, sums) = sweep.run(Level::new());
        fits.par_iter_mut().zip(next).enumerate().try_for_each(|(fold, (fit, next))| {
            fit.add(index, next, &scores.column(fold) - offsets[fold], sums.row(fold))
        })?;
        task.advance(folds.len())?;
    }
    Ok(fits)
}

/// Measures each fold's means, scales and `YᵀX`.
fn start<'a>(
    training: &Training<'_>,
    folds: &'a [Fold],
    membership: &Array2<f64>,
    scale: bool,
    count: usize,
) -> Result<Vec<Fit<'a>>> {
    let (features, targets) = (training.features(), training.targets());
    let own_targets = |fold: &Fold| targets.select(Axis(0), &fold.train);
    let target_scores: Vec<ZScores> =
        folds.iter().map(|fold| ZScores::fit(&own_targets(fold))).collect::<Result<_>>()?;

    let none = Array2::zeros((0, features.ncols()));
    let sum = |squared, per_fold: usize| {
        let weigh: Weigh<'_> = &|row, _, weights| {
            for (fold, weights) in weights.chunks_exact_mut(per_fold).enumerate() {
                weights[0] = membership[[row, fold]];
                for target in 0..per_fold - 1 {
                    let centred = targets[[row, target]] - target_scores[fold].means()[target];
                    weights[target + 1] = weights[0] * centred;
                }
            }
        };
        let outputs = folds.len() * per_fold;
        Sweep { features, squared, directions: none.view(), outputs, weigh }.run(Level::new()).1
    };
    let per_fold = 1 + targets.ncols();
    let (sums, squares) = (sum(false, per_fold), scale.then(|| sum(true, 1)));
    require_finite(WHAT, sums.iter().chain(squares.iter().flatten()))?;

    let fit = |(index, (fold, scores)): (usize, (&'a Fold, &ZScores))| {
        let (rows, sums) = (fold.train.len(), sums.slice(s![index * per_fold.., ..]));
        let means = &sums.row(0) / rows as f64;
        let (mut inverse_scales, mut target_scales) =
            (Array1::ones(means.len()), Array1::ones(targets.ncols()));
        if let Some(squares) = &squares {
            ndarray::azip!((to in &mut inverse_scales, sum in squares.row(index), mean in &means) {
                let square = sum / rows as f64;
                let variance = square - mean * mean;
                *to = if variance > CONSTANT * square { variance.sqrt().recip() } else { 0.0 };
            });
            target_scales.assign(&scores.scales());
        }
        let per_target = target_scales.view().insert_axis(Axis(1));
        Fit {
            fold,
            residuals: (own_targets(fold) - scores.means()) / &target_scales,
            covariances: &sums.slice(s![1..per_fold, ..]) * &inverse_scales / per_target,
            components: Vec::new(),
            capacity: means.len().min(rows - 1),
            held_out: Array3::zeros((count, fold.test.len(), targets.ncols())) + scores.means(),
            target_means: scores.means().to_owned(),
            means,
            inverse_scales,
            target_scales,
        }
    };
    Ok(folds.iter().zip(&target_scores).enumerate().map(fit).collect())
}

impl Fit<'_> {
    /// The next component's weights and rotation; zeros if nothing is left to explain.
    fn next_weights(&self) -> Result<(Array1<f64>, Array1<f64>)> {
        let mut weights = if self.covariances.nrows() == 1 {
            self.covariances.row(0).to_owned()
        } else {
            let eigen = SymmetricEigen::new(&gram(&self.covariances)).map_err(failed(WHAT))?;
            eigen.vectors.column(0).dot(&self.covariances)
        };
        let length = weights.dot(&weights).sqrt();
        require_finite(WHAT, [&length])?;
        let has_room = self.components.len() < self.capacity && length.is_normal();
        weights *= if has_room { length.recip() } else { 0.0 };
        let mut rotation = weights.clone();
        for earlier in &self.components {
            let overlap = earlier.loadings.dot(&rotation);
            rotation.scaled_add(-overlap, &earlier.rotation);
        }
        Ok((weights, rotation))
    }

    /// Completes component `index`, given every row's score and the training rows weighted by it.
    fn add(
        &mut self,
        index: usize,
        (weights, rotation): (Array1<f64>, Array1<f64>),
        scores: Array1<f64>,
        sums: ArrayView1<'_, f64>,
    ) -> Result<()> {
        let own = scores.select(Axis(0), &self.fold.train);
        let score_squares = own.dot(&own);
        require_finite(WHAT, [&score_squares])?;
        let largest = self.components.iter().fold(0.0, |most, c| c.score_squares.max(most));
        if score_squares <= EXHAUSTED * largest {
            self.capacity = self.components.len();
            return Ok(());
        }
        let loadings = (&sums - &self.means * own.sum()) * &self.inverse_scales / score_squares;
        let target_loadings = own.dot(&self.residuals) / score_squares;
        let tested = scores.select(Axis(0), &self.fold.test);
        for (target, &loading) in target_loadings.iter().enumerate() {
            self.residuals.column_mut(target).scaled_add(-loading, &own);
            self.covariances.row_mut(target).scaled_add(-loading * score_squares, &loadings);
            let mut later = self.held_out.slice_mut(s![index.., .., target]);
            later.scaled_add(loading * self.target_scales[target], &tested);
        }
        let component = Component { weights, rotation, loadings, target_loadings, score_squares };
        self.components.push(component);
        Ok(())
    }

    pub fn component_count(&self) -> usize {
        self.components.len()
    }

    /// The coefficients and intercepts, in the units of the input.
    pub fn map(&self, features: ArrayView2<'_, f64>) -> Result<Affine> {
        let mut weights = Array2::<f64>::zeros((self.means.len(), self.target_means.len()));
        for Component { rotation, target_loadings, .. } in &self.components {
            for (mut column, &loading) in weights.columns_mut().into_iter().zip(target_loadings) {
                column.scaled_add(loading, rotation);
            }
        }
        weights *= &self.inverse_scales.view().insert_axis(Axis(1));
        weights *= &self.target_scales;
        let intercepts = &self.target_means - (&self.means + &features.row(0)).dot(&weights);
        require_finite(WHAT, &intercepts)?;
        Ok(Affine { weights, intercepts })
    }

    /// Each feature's importance in the projection; all 0 if nothing was explained.
    pub fn vip(&self) -> Array1<f64> {
        let (mut shares, mut total) = (Array1::zeros(self.means.len()), f64::MIN_POSITIVE);
        for Component { weights, target_loadings, score_squares, .. } in &self.components {
            let explained = score_squares * target_loadings.dot(target_loadings);
            shares.scaled_add(explained, &(weights * weights));
            total += explained;
        }
        shares.mapv(|share: f64| (share / total * self.means.len() as f64).sqrt())
    }
}
