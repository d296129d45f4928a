//! Quantile regression forests (Meinshausen 2006).

use std::sync::OnceLock;

use ndarray::{Array2, Array3, ArrayRef2, ArrayView2, ArrayViewMut2, Axis};
use orelab_core::{Error, Result};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::trees::columns::sort_keys;
use crate::trees::tree::Tree;

/// Keeps rounding in the summed weights from moving a quantile to the next sample.
const WEIGHT_TOLERANCE: f64 = 1e-12;

/// The training data. Which samples share each leaf is worked out when first needed, since it
/// would take several times as much room in a file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct KeptSamples {
    features: Array2<f64>,
    targets: Array2<f64>,
    #[serde(skip)]
    members: OnceLock<Vec<Members>>,
}

/// The samples in each leaf of one tree.
#[derive(Clone, Debug)]
struct Members {
    starts: Vec<u32>,
    rows: Vec<u32>,
}

impl Members {
    fn new(tree: &Tree, keys: &[u64], width: usize) -> Self {
        let mut leaves = vec![0; keys.len() / width];
        tree.for_each_leaf(keys, leaves.len(), |row| row * width, |row, leaf| leaves[row] = leaf);
        let mut starts = vec![0; tree.leaf_count() + 1];
        leaves.iter().for_each(|&leaf| starts[leaf] += 1);
        (1..starts.len()).for_each(|leaf| starts[leaf] += starts[leaf - 1]);
        // Each leaf is filled from its end, which leaves its start behind.
        let mut rows = vec![0; leaves.len()];
        for (&leaf, row) in leaves.iter().zip(0..) {
            starts[leaf] -= 1;
            rows[starts[leaf] as usize] = row;
        }
        Self { starts, rows }
    }

    fn of(&self, leaf: usize) -> &[u32] {
        &self.rows[self.starts[leaf] as usize..self.starts[leaf + 1] as usize]
    }
}

impl KeptSamples {
    pub fn new(features: ArrayView2<'_, f64>, targets: ArrayView2<'_, f64>) -> Self {
        let (features, targets) = (features.to_owned(), targets.to_owned());
        Self { features, targets, members: OnceLock::new() }
    }

    pub fn validate(&self, features: usize, targets: usize) -> Result<()> {
        let rows = self.features.nrows();
        let fits = self.features.ncols() == features && self.targets.dim() == (rows, targets);
        Error::require_intact(fits, "its kept samples have the wrong shape")?;
        let finite = self.features.iter().all(|value| value.is_finite());
        Error::require_intact(finite, "its kept samples are not finite")
    }

    /// Indexed by row, target and level. `rows` has the right width.
    pub fn quantiles(&self, trees: &[Tree], rows: &ArrayRef2<f64>, levels: &[f64]) -> Array3<f64> {
        let members = self.members(trees);
        let shape = (rows.nrows(), self.targets.ncols(), levels.len());
        let mut quantiles = Array3::from_elem(shape, f64::NAN);
        let answers = quantiles.axis_iter_mut(Axis(0)).into_par_iter().enumerate();
        let scratch = || (vec![0.0; self.targets.nrows()], Vec::new());
        answers.for_each_init(scratch, |(weights, neighbours), (index, answer)| {
            let row = rows.row(index).to_vec();
            if row.iter().any(|value| !value.is_finite()) {
                return;
            }
            Tree::for_each_tree(trees, &sort_keys(&row), |tree, leaf| {
                let sharing = members[tree].of(leaf);
                for &sample in sharing {
                    if weights[sample as usize] == 0.0 {
                        neighbours.push(sample as usize);
                    }
                    weights[sample as usize] += (sharing.len() as f64).recip();
                }
            });
            self.read_off(neighbours, weights, levels, answer);
            neighbours.drain(..).for_each(|sample| weights[sample] = 0.0);
        });
        quantiles
    }

    fn members(&self, trees: &[Tree]) -> &[Members] {
        // Not built inside `get_or_init`: while it waits, a rayon thread may take up another call
        // on this model, which would then wait for itself.
        self.members.get().unwrap_or_else(|| {
            let keys = sort_keys(self.features.as_slice().expect("kept samples are row-major"));
            let index = |tree| Members::new(tree, &keys, self.features.ncols());
            let members = trees.par_iter().map(index).collect();
            self.members.get_or_init(|| members)
        })
    }

    fn read_off(
        &self,
        neighbours: &[usize],
        weights: &[f64],
        levels: &[f64],
        mut answer: ArrayViewMut2<'_, f64>,
    ) {
        for (target, mut answer) in self.targets.columns().into_iter().zip(answer.rows_mut()) {
            let mut steps: Vec<_> = neighbours.iter().map(|&i| (target[i], weights[i])).collect();
            steps.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            let mut total = 0.0;
            for (_, weight) in &mut steps {
                total += *weight;
                *weight = total;
            }
            for (quantile, level) in answer.iter_mut().zip(levels) {
                let wanted = (level - WEIGHT_TOLERANCE) * total;
                let step = steps.get(steps.partition_point(|&(_, reached)| reached < wanted));
                *quantile = step.map_or(f64::NAN, |&(value, _)| value);
            }
        }
    }
}
