//! Kernel ridge on one view, for every fold and target, from two sets of inverses.
//!
//! Folds can share a kernel matrix only if they share their z-scores, and no fold may learn even
//! those from its own held-out spectra. So the folds are split in two halves, and each half takes
//! its z-scores from the spectra that the other half holds out.

use std::collections::BTreeMap;

use ndarray::{Array2, Axis};
use orelab_core::{Result, Task, Training};
use orelab_learn::{LeftOut, RidgeTrial};
use orelab_numeric::ZScores;
use rayon::prelude::*;

use super::average::Warp;
use super::learner::kernel_ridge;
use super::search::{Problem, Round};

/// The average of several views makes a finer choice needless.
const RIDGES: [f64; 4] = [2e-5, 4e-4, 6e-3, 0.1];
/// Bytes for the kernel matrices in use at one time, of which each task needs four.
const MEMORY: usize = 2 << 30;

/// For each round, a trial per [`Warp::candidates`] of its target, on that warp's scale.
pub(super) type Trials = Vec<Vec<RidgeTrial>>;

/// The trials of each of `views`. It advances `task` twice a view.
pub(super) fn trials(
    problem: &Problem<'_>,
    views: &[Array2<f64>],
    rounds: &[Round],
    task: &Task<'_>,
) -> Result<Vec<Trials>> {
    let (mut warped, mut columns_of) = (Vec::new(), Vec::new());
    for values in problem.assays.columns() {
        let warps = Warp::candidates(values);
        columns_of.push(warped.len()..warped.len() + warps.len());
        warped.extend(warps.iter().map(|warp| values.mapv(|value| warp.apply(value))));
    }
    let rows = problem.assays.nrows();
    let targets = Array2::from_shape_fn((rows, warped.len()), |(row, at)| warped[at][row]);

    // Given folds may differ greatly in size, and each half must have spectra to scale the other by.
    let mut sizes = [0, 0];
    let join_the_smaller = |size: usize| {
        let half = usize::from(sizes[1] < sizes[0]);
        sizes[half] += size;
        half
    };
    let half_of: Vec<usize> =
        problem.folds.iter().map(|fold| fold.test.len()).chain([0]).map(join_the_smaller).collect();
    let halves = [0, 1].map(|half| {
        // Rounds that leave out the same rows share all their work.
        let mut members: BTreeMap<Vec<usize>, Vec<usize>> = BTreeMap::new();
        for (at, round) in
            rounds.iter().enumerate().filter(|(_, round)| half_of[round.fold] == half)
        {
            members.entry([&round.test[..], &round.outliers].concat()).or_default().push(at);
        }
        let others = problem.folds.iter().zip(&half_of).filter(|&(_, &it)| it != half);
        (members, Vec::from_iter(others.flat_map(|(fold, _)| fold.test.iter().copied())))
    });
    let run = |&(view, half): &(usize, usize)| -> Result<Vec<(usize, Vec<RidgeTrial>)>> {
        let ((members, others), features) = (&halves[half], &views[view]);
        let columns = |&round: &usize| columns_of[rounds[round].target].clone();
        let case = |(rows, rounds): (&Vec<usize>, &Vec<usize>)| LeftOut {
            rows: rows.clone(),
            targets: rounds.iter().flat_map(columns).collect(),
        };
        let scaled = ZScores::fit(&features.select(Axis(0), others))?.apply(features)?;
        let training = Training::new(&scaled, &targets)?.with_groups(problem.samples)?;
        let cases: Vec<LeftOut> = members.iter().map(case).collect();
        let mut found =
            kernel_ridge(scaled.ncols()).nested(&training, &RIDGES, &cases)?.into_iter().flatten();
        task.advance(1)?;
        let share = |round: &usize| (*round, found.by_ref().take(columns(round).len()).collect());
        Ok(members.values().flatten().map(share).collect())
    };

    let jobs: Vec<_> = (0..views.len()).flat_map(|view| [(view, 0), (view, 1)]).collect();
    let mut all = vec![vec![Vec::new(); rounds.len()]; views.len()];
    for jobs in jobs.chunks((MEMORY / (32 * rows * rows)).max(1)) {
        let parts: Vec<_> = jobs.par_iter().with_max_len(1).map(run).collect();
        for (&(view, _), part) in jobs.iter().zip(parts) {
            part?.into_iter().for_each(|(round, trials)| all[view][round] = trials);
        }
    }
    Ok(all)
}
