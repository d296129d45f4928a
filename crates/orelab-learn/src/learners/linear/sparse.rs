//! The elastic net on a growing set of columns. smartcore's interior-point solver takes time
//! quadratic in the columns at every step, so it sees only those that can have a coefficient.

use ndarray::{Array1, Array2, ArrayRef1, Axis};
use orelab_core::Result;
use smartcore::linear::elastic_net::{self, ElasticNetParameters};

use super::{ElasticNet, from_smartcore, guarded, to_smartcore};
use crate::learners::parameters::Convergence;

/// The fewest columns that may join the set in a round.
const JOINING: usize = 16;
const MAX_ROUNDS: usize = 100;
/// A column leaves the set when its pull is below this share of what a coefficient needs.
const LEAVING: f64 = 0.99;

/// The coefficients of the z-scored `target` on the z-scored `features`.
pub(super) fn solve(
    net: &ElasticNet,
    features: &Array2<f64>,
    target: &ArrayRef1<f64>,
) -> Result<(Array1<f64>, Convergence)> {
    let (rows, target) = (features.nrows() as f64, target.to_owned());
    let (l1, l2) = (net.alpha * net.l1_ratio, net.alpha * (1.0 - net.l1_ratio));
    // smartcore's loss is ‖r‖² / n + alpha (l1_ratio ‖w‖₁ + (1 - l1_ratio) ‖w‖²).
    let settings = ElasticNetParameters::default()
        .with_alpha(2.0 * l1 + l2)
        .with_l1_ratio(2.0 * l1 / (2.0 * l1 + l2))
        .with_normalize(false)
        .with_tol(0.01 * net.tolerance)
        .with_max_iter(net.max_iterations);

    // Each column's pull on its coefficient, and the duality gap of that loss.
    let assess = |weights: &Array1<f64>| {
        let residuals = &target - features.dot(weights);
        let pulls = residuals.dot(features) / rows - l2 * weights;
        let shrink = l1 / pulls.fold(l1, |most, pull| most.max(pull.abs()));
        let squares = residuals.dot(&residuals) / rows + l2 * weights.dot(weights);
        let gap = (1.0 + shrink * shrink) * squares + 2.0 * l1 * weights.abs().sum()
            - 2.0 * shrink * residuals.dot(&target) / rows;
        (pulls, gap.max(0.0))
    };

    let (mut weights, mut set) = (Array1::zeros(features.ncols()), Vec::new());
    let (mut pulls, mut gap) = assess(&weights);
    let mut rounds = 0;
    while gap > net.tolerance && rounds < MAX_ROUNDS {
        let strength = |column: &usize| pulls[*column].abs();
        let mut joining: Vec<usize> =
            (0..pulls.len()).filter(|at| strength(at) > l1 && !set.contains(at)).collect();
        if joining.is_empty() {
            break;
        }
        joining.sort_by(|a, b| strength(b).total_cmp(&strength(a)));
        set.retain(|column| strength(column) >= LEAVING * l1);
        set.extend(joining.into_iter().take(JOINING.max(set.len())));

        let solved = guarded(|| {
            let x = to_smartcore(&features.select(Axis(1), &set))?;
            let model = elastic_net::ElasticNet::fit(&x, &target.to_vec(), settings.clone())?;
            Ok(from_smartcore(model.coefficients()))
        })?;
        weights.fill(0.0);
        set.iter().zip(solved).for_each(|(&column, weight)| weights[column] = weight);
        (pulls, gap) = assess(&weights);
        rounds += 1;
    }

    // An interior point is never exactly 0: clear each coefficient that would do better at 0.
    weights.zip_mut_with(&pulls, |weight, pull| {
        if (pull + (1.0 + l2) * *weight).abs() <= l1 {
            *weight = 0.0;
        }
    });
    Ok((weights, Convergence { converged: gap <= net.tolerance, iterations: rounds, gap }))
}
