//! What forests and boosted trees share once grown: the sum of many trees' leaves.

use fearless_simd::Level;
use ndarray::{Array2, ArrayView2};
use orelab_core::{Error, Result};
use rayon::prelude::*;

use super::columns::{sort_key, sort_keys};
use super::shallow::{self, ShallowTrees};
use super::tree::{AT_ONCE, Tree};

/// Far more than an ensemble gains from.
const MAX_TREES: usize = 1_000_000;
/// Rows and nodes are numbered in 32 bits, and a tree has up to two nodes a row.
const MAX_ROWS: usize = 1 << 30;
/// A block of rows stays in the cache while one tree after another passes over it.
const BLOCK_VALUES: usize = 1 << 17;
/// Fewer walks than this are not worth another thread.
const MIN_WALKS_PER_TASK: usize = 4096;

pub(super) fn check_size(trees: usize, features: ArrayView2<'_, f64>) -> Result<()> {
    let allowed = format_args!("from 1 to {MAX_TREES}");
    Error::require((1..=MAX_TREES).contains(&trees), "trees", trees, allowed)?;
    let (size, limit) = (features.nrows().max(features.ncols()), MAX_ROWS);
    if size > limit {
        let (what, advice) = ("the number of rows or columns", "fit on a sample of them");
        return Err(Error::TooLarge { what, size, limit, advice });
    }
    Ok(())
}

pub(super) fn validate(trees: &[Tree], features: usize, outputs: usize) -> Result<()> {
    Error::require_intact(features > 0 && outputs > 0, "it has no inputs or no outputs")?;
    Error::require_intact(!trees.is_empty(), "it has no trees")?;
    trees.iter().try_for_each(|tree| tree.validate(features, outputs))
}

/// Each row's leaf values, added in the order of the trees whatever the batch or the threads.
pub(super) fn sum_leaves(trees: &[Tree], rows: ArrayView2<'_, f64>, outputs: usize) -> Array2<f64> {
    let (count, width) = rows.dim();
    let rows = rows.as_standard_layout();
    let rows = rows.as_slice().expect("the layout is standard");
    let mut sums = Array2::zeros((count, outputs));
    let flat = sums.as_slice_mut().expect("a new array is contiguous");

    let may_be_shallow = outputs == 1 && count >= shallow::MIN_ROWS;
    let shallow = may_be_shallow.then(|| ShallowTrees::new(trees, width)).flatten();
    let sum_block = |(rows, sums): (&[f64], &mut [f64])| match &shallow {
        Some(shallow) => shallow.sum_leaves(Level::new(), rows, sums),
        None => add_block(trees, rows, width, sums, outputs),
    };
    let block = block_rows(count, width + outputs, trees.len());
    if count <= block {
        sum_block((rows, flat));
    } else {
        rows.par_chunks(block * width)
            .zip(flat.par_chunks_mut(block * outputs))
            .for_each(sum_block);
    }
    sums
}

/// How many rows to walk through one tree before turning to the next.
pub(super) fn block_rows(rows: usize, width: usize, trees: usize) -> usize {
    let cached = (BLOCK_VALUES / width).max(256);
    let blocks = rows.div_ceil(cached).max(1).next_multiple_of(rayon::current_num_threads());
    rows.div_ceil(blocks).max(MIN_WALKS_PER_TASK.div_ceil(trees)).next_multiple_of(AT_ONCE)
}

fn add_block(trees: &[Tree], rows: &[f64], width: usize, sums: &mut [f64], outputs: usize) {
    let groups = rows.chunks_exact(AT_ONCE * width);
    let (grouped, rest) = sums.split_at_mut(groups.len() * AT_ONCE * outputs);
    // Too few rows are left to walk together, so each walks several trees at once.
    let keys = sort_keys(groups.remainder());
    for (row, sums) in keys.chunks_exact(width).zip(rest.chunks_exact_mut(outputs)) {
        Tree::for_each_tree(trees, row, |tree, leaf| trees[tree].add_leaf(leaf, sums));
    }

    // With a group's keys side by side, no register is spent on where each row starts.
    let mut keys: Vec<[u64; AT_ONCE]> = Vec::with_capacity(groups.len() * width);
    for rows in groups {
        let column = |feature| std::array::from_fn(|row| sort_key(rows[row * width + feature]));
        keys.extend((0..width).map(column));
    }
    for tree in trees.iter().filter(|_| !keys.is_empty()) {
        tree.prefetch(rows.len() / width);
        let groups = keys.chunks_exact(width).zip(grouped.chunks_exact_mut(AT_ONCE * outputs));
        for (keys, sums) in groups {
            let leaves = tree.leaves(|row, feature| keys[feature][row]);
            if outputs == 1 {
                sums.chunks_exact_mut(1).zip(leaves).for_each(|(to, leaf)| tree.add_leaf(leaf, to));
            } else {
                let rows = sums.chunks_exact_mut(outputs);
                rows.zip(leaves).for_each(|(to, leaf)| tree.add_leaf(leaf, to));
            }
        }
    }
}

/// Scales `values` to sum to 1, unless they are all 0.
pub(super) fn normalise(values: &mut [f64]) {
    let total: f64 = values.iter().sum();
    if total > 0.0 {
        values.iter_mut().for_each(|value| *value /= total);
    }
}

/// A power of two near the largest of `values`. Dividing by it is exact, and keeps their squares
/// from overflowing or vanishing.
pub(super) fn magnitude<'a>(values: impl IntoIterator<Item = &'a f64>) -> f64 {
    const EXPONENT: u64 = 0x7ff << 52;
    let largest = values.into_iter().fold(f64::MIN_POSITIVE, |most, value| most.max(value.abs()));
    f64::from_bits(largest.to_bits() & EXPONENT)
}
