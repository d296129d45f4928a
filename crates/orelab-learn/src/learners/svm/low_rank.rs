//! A short cut for linear and polynomial kernels over few columns.
//!
//! Their matrices have a low rank, so under a high cost the weights must travel far in directions
//! that no pair spans, and pairwise steps crawl. In the kernel's few features, though, the problem is
//! small enough for Newton's method. This is the augmented Lagrangian method: each round finds the
//! best weights within a pull towards the last ones, and then weakens the pull.

use ndarray::{Array1, Array2, ArrayRef2, Axis, Zip, s};
use orelab_numeric::linalg::{Cholesky, gram};

use super::pairs::{Goal, Weight};
use crate::learners::kernel::Kernel;

const MAX_RANK: usize = 64;
/// What the features may leave of the kernel's diagonal, as a share of its largest entry.
const NEGLIGIBLE: f64 = 1e-13;
const ROUNDS: usize = 12;
const LOOSENING: f64 = 6.0;
const NEWTON_STEPS: usize = 60;
const LINE_STEPS: usize = 50;

/// Weights close to the best, within their bounds and summing to 0, if this method finds them.
pub(super) fn nearly_best(
    kernel: Kernel,
    rows: &ArrayRef2<f64>,
    targets: &Array1<f64>,
    weights: &[Weight],
    goal: Goal,
) -> Option<Vec<Weight>> {
    let features = features(kernel, rows)?;
    let span = weights[0].highest - weights[0].lowest;
    let (slack, epsilon) = (0.1 * span / targets.std(0.0), goal.epsilon);
    let mut round = Round { features, last: Array1::from(weights.to_vec()), slack, epsilon };
    let mut coefficients = Array1::zeros(round.features.nrows());
    let mut residuals = targets.clone();
    for _ in 0..ROUNDS {
        let Some(next) = round.solve(&mut coefficients, &mut residuals) else { break };
        let moves = next.iter().zip(&round.last).map(|(new, old)| (new.value - old.value).abs());
        let violation = moves.fold(0.0, f64::max) / round.slack;
        (round.last, round.slack) = (next, LOOSENING * round.slack);
        if violation < 0.1 * goal.tolerance {
            break;
        }
    }
    balanced(round.last.to_vec())
}

/// Gives what rounding left of the weights' sum to one that has room for it.
fn balanced(mut weights: Vec<Weight>) -> Option<Vec<Weight>> {
    let excess: f64 = weights.iter().map(|weight| weight.value).sum();
    if excess != 0.0 {
        let has_room = |it: &&mut Weight| (it.lowest..=it.highest).contains(&(it.value - excess));
        weights.iter_mut().filter(has_room).min_by_key(|it| !it.is_free())?.value -= excess;
    }
    Some(weights)
}

/// A row of ones, then rows whose products give the kernel, by Cholesky's method with pivots.
fn features(kernel: Kernel, rows: &ArrayRef2<f64>) -> Option<Array2<f64>> {
    let squares = rows.map_axis(Axis(1), |row| row.dot(&row));
    let mut left = match kernel {
        Kernel::Linear => squares,
        Kernel::Polynomial { gamma, coef0, degree } if coef0 >= 0.0 => {
            (gamma * squares + coef0).powi(degree)
        }
        _ => return None,
    };
    let largest = |left: &Array1<f64>| (0..left.len()).max_by(|&a, &b| left[a].total_cmp(&left[b]));
    let negligible = NEGLIGIBLE * left[largest(&left)?];
    let mut features = Array2::ones((1, rows.nrows()));
    while features.nrows() <= MAX_RANK {
        let pivot = largest(&left)?;
        if left[pivot] <= negligible {
            return Some(features);
        }
        let mut next = kernel.between(&rows.slice(s![pivot..=pivot, ..]), rows).ok()?;
        for earlier in features.outer_iter().skip(1) {
            next.scaled_add(-earlier[pivot], &earlier);
        }
        next /= left[pivot].sqrt();
        left -= &next.row(0).pow2();
        features.append(Axis(0), next.view()).ok()?;
    }
    None
}

struct Round {
    features: Array2<f64>,
    last: Array1<Weight>,
    /// How far a weight moves from the last for each unit of its residual.
    slack: f64,
    epsilon: f64,
}

impl Round {
    #[inline]
    fn weight(&self, last: Weight, residual: f64) -> Weight {
        let (moved, tube) = (last.value + self.slack * residual, self.slack * self.epsilon);
        let value = (moved - moved.max(-tube).min(tube)).max(last.lowest).min(last.highest);
        Weight { value, ..last }
    }

    /// Moves the intercept and the features' coefficients until they agree with the weights.
    fn solve(
        &self,
        coefficients: &mut Array1<f64>,
        residuals: &mut Array1<f64>,
    ) -> Option<Array1<Weight>> {
        let mut penalties = Array1::ones(coefficients.len());
        penalties[0] = 0.0;
        for _ in 0..NEWTON_STEPS {
            let weights =
                Zip::from(&self.last).and(&*residuals).map_collect(|&w, &r| self.weight(w, r));
            let downhill =
                self.features.dot(&weights.mapv(|it| it.value)) - &penalties * &*coefficients;
            let free: Vec<usize> = (0..weights.len()).filter(|&at| weights[at].is_free()).collect();
            let mut curvature = gram(&self.features.select(Axis(1), &free)) * self.slack;
            // The intercept has no curvature while no weight is free.
            curvature.diag_mut().zip_mut_with(&penalties, |it, own| *it += own.max(1e-6));
            let step = Cholesky::new(curvature).ok()?.solve(&downhill.view().insert_axis(Axis(1)));
            let step = step.ok()?.remove_axis(Axis(1));
            let mut shifts = Array1::zeros(residuals.len());
            step.iter().zip(self.features.rows()).for_each(|(&by, it)| shifts.scaled_add(by, &it));
            let fall = downhill.dot(&step);
            if fall <= 1e-18 * self.slack {
                return Some(weights);
            }
            let penalised = &penalties * &step;
            let (rise, bend) = (penalised.dot(&*coefficients), penalised.dot(&step));
            let slope = |length: f64| {
                let all = Zip::from(&self.last).and(&*residuals).and(&shifts);
                all.fold(rise + length * bend, |slope, &last, residual, shift| {
                    slope - shift * self.weight(last, residual - length * shift).value
                })
            };
            let length = step_length(fall, slope);
            coefficients.scaled_add(length, &step);
            residuals.scaled_add(-length, &shifts);
        }
        None
    }
}

/// Where up to 1 a slope that rises from `-fall` is nearly level, by the Illinois method.
fn step_length(fall: f64, slope: impl Fn(f64) -> f64) -> f64 {
    let (mut older, mut newer) = ((0.0, -fall), (1.0, slope(1.0)));
    for _ in 0..LINE_STEPS {
        if newer.1.abs() <= 0.1 * fall || older.1 * newer.1 > 0.0 {
            break;
        }
        let length = (older.0 * newer.1 - newer.0 * older.1) / (newer.1 - older.1);
        let next = (length, slope(length));
        older = if next.1 * newer.1 < 0.0 { newer } else { (older.0, older.1 / 2.0) };
        newer = next;
    }
    newer.0
}
