//! Scoring each sample by the trees that never saw it.

use ndarray::{Array2, ArrayView2, Axis};
use orelab_core::random::stream;
use orelab_core::{Error, Result};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::sample::draw_counts;
use crate::trees::columns::sort_keys;
use crate::trees::ensemble::block_rows;
use crate::trees::tree::Tree;

/// How well a forest predicts each sample from the trees that did not draw it.
///
/// Samples are left out one by one. Neighbours along a drillhole resemble each other, so there
/// this flatters the model as a random split does: hold out whole holes instead.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct OutOfBag {
    /// R², averaged over the targets, and NaN if one is constant. For a classifier, the share of
    /// samples classified rightly.
    pub score: f64,
    /// Samples that every tree drew, which the score omits.
    pub unscored: usize,
}

/// Trees whose left-out rows are held in memory at once.
const BATCH: usize = 16;

/// The rows that some tree left out, and their mean predictions by those trees.
pub(super) fn predictions(
    trees: &[Tree],
    seed: u64,
    features: ArrayView2<'_, f64>,
    outputs: usize,
) -> Result<(Vec<usize>, Array2<f64>)> {
    let (rows, width) = features.dim();
    let keys = sort_keys(features.to_slice().expect("training data are row-major"));
    // Each row's sums, then its count of trees.
    let mut sums = Array2::zeros((rows, outputs + 1));
    let block = block_rows(rows, width + outputs, BATCH);
    for (batch, trees) in trees.chunks(BATCH).enumerate() {
        let left_out = |index: usize| {
            let mut counts = vec![0; rows];
            draw_counts(&mut stream(seed, (batch * BATCH + index) as u64), &mut counts);
            Vec::from_iter((0..rows).filter(|&row| counts[row] == 0))
        };
        let left_out: Vec<_> = (0..trees.len()).into_par_iter().map(left_out).collect();
        let blocks = sums.as_slice_mut().expect("contiguous").par_chunks_mut(block * (outputs + 1));
        blocks.enumerate().for_each(|(index, sums)| {
            let first = index * block;
            for (tree, all) in trees.iter().zip(&left_out) {
                let below = |end: usize| all.partition_point(|&row| row < end);
                let here = &all[below(first)..below(first + block)];
                let start = |position: usize| here[position] * width;
                tree.for_each_leaf(&keys, here.len(), start, |position, leaf| {
                    let sums = &mut sums[(here[position] - first) * (outputs + 1)..];
                    tree.add_leaf(leaf, &mut sums[..outputs]);
                    sums[outputs] += 1.0;
                });
            }
        });
    }
    let scored: Vec<usize> = (0..rows).filter(|&row| sums[[row, outputs]] > 0.0).collect();
    if scored.len() < 2 {
        let what = "an out-of-bag score, which takes only samples that some tree left out,";
        return Err(Error::TooFewRows { what, needed: 2, found: scored.len() });
    }
    let sums = sums.select(Axis(0), &scored);
    let (totals, counts) = sums.view().split_at(Axis(1), outputs);
    Ok((scored, &totals / &counts))
}
