//! The one solver behind both support vector machines. Over weights `w`, each within its bounds
//! and summing to 0, it minimises `½ wᵀKw - yᵀw + ε‖w‖₁`.
//!
//! Each round takes the samples whose weights are free, and those that most violate optimality.
//! Their kernel matrix is small and dense, so steps on them are quick; only then are all residuals
//! brought up to date. Memory is thus linear in the samples.

use fearless_simd::Level;
use ndarray::{Array1, Array2, ArrayRef2, Axis, array};
use orelab_core::{Result, Task};
use rayon::prelude::*;

use super::low_rank::nearly_best;
use super::pairs::{Goal, KernelRow, Weight, optimise};
use crate::learners::kernel::{Expansion, Kernel};
use crate::learners::parameters::{Convergence, require_finite};

/// In a round, as many samples may join the working set for each direction as stay, or this many.
const JOINING: usize = 64;
/// The most free samples that stay in it.
const STAYING: usize = 768;
/// A round ends when its own gap is this share of the whole problem's.
const ROUND_REDUCTION: f64 = 0.1;
/// The most steps in a round, which bounds the wait for a cancellation.
const ROUND_STEPS: usize = 100_000;
/// After this many steps for each sample, the [short cut](super::low_rank) is tried.
const PATIENCE: usize = 2;
/// Beyond this many columns, a kernel value is cheaper to store than to work out again.
const STORED_FROM_COLUMNS: usize = 32;
/// The most samples whose kernel matrix is stored: 512 MiB.
const STORED_UP_TO_ROWS: usize = 8192;
/// Rows of the working set's kernel matrix that one thread works out at a time.
const ROWS_PER_TASK: usize = 32;

/// Where kernel values come from.
struct Samples {
    kernel: Kernel,
    rows: Array2<f64>,
    stored: Option<Array2<f64>>,
}

impl Samples {
    /// The kernel matrix of `set`.
    fn within(&self, set: &[usize]) -> Result<Vec<KernelRow>> {
        if let Some(all) = &self.stored {
            let row =
                |&a: &usize| KernelRow::new(&Vec::from_iter(set.iter().map(|&b| all[[a, b]])));
            return Ok(set.par_iter().with_min_len(ROWS_PER_TASK).map(row).collect());
        }
        let centres = self.rows.select(Axis(0), set);
        let rows = |some: &[usize]| {
            let part = self.kernel.between(&self.rows.select(Axis(0), some), &centres)?;
            let values = part.as_slice().expect("a product is row-major");
            Ok(Vec::from_iter(values.chunks(set.len()).map(KernelRow::new)))
        };
        let parts = set.par_chunks(ROWS_PER_TASK).map(rows).collect::<Result<Vec<_>>>()?;
        Ok(parts.into_iter().flatten().collect())
    }

    /// Moves the weights of `set`, and the residuals with them. Returns whether any changed.
    fn shift(
        &self,
        weights: &mut [Weight],
        residuals: &mut Array1<f64>,
        set: &[usize],
        moved: Vec<Weight>,
    ) -> Result<bool> {
        let changes = set.iter().zip(moved).map(|(&sample, moved)| {
            (sample, moved.value - std::mem::replace(&mut weights[sample], moved).value)
        });
        let (changed, changes): (Vec<_>, Vec<_>) = changes.filter(|(_, by)| *by != 0.0).unzip();
        self.update(residuals, &changed, changes)?;
        require_finite("the support vector solver", &*residuals)?;
        Ok(!changed.is_empty())
    }

    /// Lowers the residuals by what `changes` in the weights of `set` add to the predictions.
    fn update(&self, residuals: &mut Array1<f64>, set: &[usize], changes: Vec<f64>) -> Result<()> {
        if let Some(all) = &self.stored {
            set.iter().zip(changes).for_each(|(&at, by)| residuals.scaled_add(-by, &all.row(at)));
            return Ok(());
        }
        let changes = Array1::from(changes).insert_axis(Axis(1));
        let (centres, origin) = (self.rows.select(Axis(0), set), Array1::zeros(self.rows.ncols()));
        *residuals -=
            &self.kernel.weighted_sums(&self.rows, &origin, &centres, &changes)?.column(0);
        Ok(())
    }
}

/// Fits one machine, starting from `weights` of 0.
pub(super) fn solve(
    kernel: Kernel,
    features: &ArrayRef2<f64>,
    targets: Array1<f64>,
    mut weights: Vec<Weight>,
    goal: Goal,
    task: &Task<'_>,
) -> Result<(Expansion, Convergence)> {
    let origin = kernel.origin(features);
    let rows = &features.view() - &origin;
    let store = rows.ncols() > STORED_FROM_COLUMNS && rows.nrows() <= STORED_UP_TO_ROWS;
    let samples = Samples { kernel, stored: store.then(|| kernel.within(&rows)), rows };

    let (mut residuals, mut set, mut steps) = (targets.clone(), Vec::new(), 0);
    let mut pause = goal.max_steps.min(PATIENCE * weights.len());
    let (gain, loss) = loop {
        set.retain(|&sample: &usize| weights[sample].is_free());
        set.drain(..set.len().saturating_sub(STAYING));
        let joining = JOINING.max(set.len());
        let pairs = || residuals.iter().zip(&weights);
        let (rising, falling) = rayon::join(
            || largest(joining, pairs().map(|(r, weight)| r + weight.rise_offset(goal.epsilon))),
            || largest(joining, pairs().map(|(r, weight)| -r - weight.fall_offset(goal.epsilon))),
        );
        let (gain, loss) = (rising[0].0, -falling[0].0);
        if gain - loss <= goal.tolerance || steps == goal.max_steps {
            break (gain, loss);
        }

        if steps == pause {
            pause = goal.max_steps;
            if let Some(moved) = nearly_best(kernel, &samples.rows, &targets, &weights, goal) {
                set = (0..weights.len()).collect();
                samples.shift(&mut weights, &mut residuals, &set, moved)?;
                continue;
            }
        }

        let rising = rising.iter().take_while(|(other, _)| *other > loss);
        let mut is_in_set = vec![false; weights.len()];
        set.iter().for_each(|&sample| is_in_set[sample] = true);
        for &(_, sample) in rising.chain(falling.iter().take_while(|(other, _)| -other < gain)) {
            if !std::mem::replace(&mut is_in_set[sample], true) {
                set.push(sample);
            }
        }

        let block = samples.within(&set)?;
        require_finite("the kernel", block.iter().enumerate().map(|(own, row)| row.at(own)))?;
        let mut moved: Vec<Weight> = set.iter().map(|&sample| weights[sample]).collect();
        let round = Goal {
            tolerance: (ROUND_REDUCTION * (gain - loss)).max(0.5 * goal.tolerance),
            max_steps: ROUND_STEPS.min(pause - steps),
            ..goal
        };
        let own_residuals = set.iter().map(|&sample| residuals[sample]);
        let taken = optimise(Level::new(), &block, own_residuals, &mut moved, round);
        steps += taken;
        task.advance(taken)?;

        // Rounding can leave a gap that no step closes.
        if !samples.shift(&mut weights, &mut residuals, &set, moved)? {
            break (gain, loss);
        }
    };

    // At a free weight the residual, less the tube, is the intercept.
    let free = residuals.iter().zip(&weights).filter(|(_, weight)| weight.is_free());
    let free: Array1<f64> = free.map(|(r, weight)| r + weight.rise_offset(goal.epsilon)).collect();
    let intercept = free.mean().unwrap_or(0.5 * gain + 0.5 * loss);
    require_finite("the support vector solver", [&intercept])?;

    let support: Vec<usize> = (0..weights.len()).filter(|&at| weights[at].value != 0.0).collect();
    let expansion = Expansion {
        kernel,
        origin,
        centres: samples.rows.select(Axis(0), &support),
        weights: Array2::from_shape_fn((support.len(), 1), |(at, _)| weights[support[at]].value),
        intercepts: array![intercept],
    };
    let gap = (gain - loss).max(0.0);
    Ok((expansion, Convergence { converged: gap <= goal.tolerance, iterations: steps, gap }))
}

/// The `count` largest values with their positions, largest first.
fn largest(count: usize, values: impl Iterator<Item = f64>) -> Vec<(f64, usize)> {
    let descending = |a: &(f64, usize), b: &(f64, usize)| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1));
    let mut values: Vec<(f64, usize)> = values.zip(0..).collect();
    if values.len() > count {
        values.select_nth_unstable_by(count, descending);
        values.truncate(count);
    }
    values.sort_unstable_by(descending);
    values
}
