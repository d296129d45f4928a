//! Binned samples and their residuals, rearranged in place so that a node's rows lie together.
//!
//! Nothing refers to a row by its number, so the order that one tree leaves is where the next
//! starts, and every pass over a node reads memory in sequence.

use fearless_simd::{Level, dispatch, prelude::*, u32x16};
use fearless_simd_macros::simd;
use rayon::prelude::*;

use super::bins::{Binned, PER_WORD};
use crate::trees::partition::{GROUP, mark_sides, partition, side_bits};

/// Less work than this, in words read, is not worth offering to another thread.
const MIN_SHARED_WORK: usize = 8192;

/// Runs both jobs, on two threads if `work` is enough.
pub(super) fn both<A: Send, B: Send>(
    work: usize,
    first: impl FnOnce() -> A + Send,
    second: impl FnOnce() -> B + Send,
) -> (A, B) {
    if work < MIN_SHARED_WORK { (first(), second()) } else { rayon::join(first, second) }
}

/// Rows in a bin of `feature` above `bin` go right.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cut {
    pub feature: usize,
    pub bin: u8,
}

impl Cut {
    /// The bits of the feature within its word, and the most they can be on the left.
    fn field_and_limit(self) -> (u32, u32) {
        let shift = 8 * (self.feature % PER_WORD);
        (0xff << shift, u32::from(self.bin) << shift)
    }
}

/// A shard has at least this many rows, so that its histograms cost little beside them.
const SHARD_ROWS: usize = 50_000;
const MAX_SHARDS: usize = 16;
/// Rows are dealt to the shards this many at a time, so that each has a like share of every node.
const RUN: usize = 256;

/// The memory behind [`Rows`], in shards whose number does not depend on the threads.
pub(super) struct Store(Vec<Shard>);

struct Shard {
    words: Vec<Vec<u32>>,
    residuals: Vec<u32>,
    spare: Vec<u32>,
}

impl Store {
    /// Copies `rows`, with the residual of each.
    pub fn new(binned: &Binned, rows: &[usize], residual: impl Fn(usize) -> f32 + Sync) -> Self {
        let count = 1 << (rows.len() / SHARD_ROWS).clamp(1, MAX_SHARDS).ilog2();
        let shard = |first| {
            let rows = Vec::from_iter(rows.chunks(RUN).skip(first).step_by(count)).concat();
            let select = |words: &Vec<u32>| rows.iter().map(|&row| words[row]).collect();
            Shard {
                words: binned.words.iter().map(select).collect(),
                residuals: rows.iter().map(|&row| residual(row).to_bits()).collect(),
                spare: vec![0; rows.len()],
            }
        };
        Self((0..count).into_par_iter().map(shard).collect())
    }

    pub fn shards(&mut self, level: Level) -> Vec<Rows<'_>> {
        Vec::from_iter(self.0.iter_mut().map(|Shard { words, residuals, spare }| Rows {
            words: words.iter_mut().map(Vec::as_mut_slice).collect(),
            residuals,
            spare,
            level,
        }))
    }

    pub fn squared_error(&self) -> f64 {
        let residuals = self.0.iter().flat_map(|shard| &shard.residuals);
        residuals.map(|&bits| f64::from(f32::from_bits(bits)).powi(2)).sum()
    }
}

/// The rows of one node.
pub(super) struct Rows<'a> {
    pub words: Vec<&'a mut [u32]>,
    /// The bits of an `f32` each, so that they move as the words do.
    pub residuals: &'a mut [u32],
    spare: &'a mut [u32],
    pub level: Level,
}

impl Rows<'_> {
    pub fn len(&self) -> usize {
        self.residuals.len()
    }

    /// The words in one pass over the rows.
    pub fn work(&self) -> usize {
        self.len() * (self.words.len() + 1)
    }

    /// The left and the right child of `cut`.
    pub fn split(self, cut: Cut) -> (Self, Self) {
        let words = &self.words[cut.feature / PER_WORD];
        let sides = dispatch!(self.level, simd => sides_of(simd, words, cut));
        self.divide(&sides)
    }

    /// The rows for which `keep`, called for each in turn, is true; and the others.
    pub fn sample(self, mut keep: impl FnMut() -> bool) -> (Self, Self) {
        let mut sides = Vec::new();
        mark_sides(self.residuals, &mut sides, |_| !keep());
        self.divide(&sides)
    }

    fn divide(mut self, sides: &[u16]) -> (Self, Self) {
        let level = self.level;
        let kept = dispatch!(level, simd => partition_all(simd, &mut self, sides));
        let words: (Vec<_>, Vec<_>) = self.words.into_iter().map(|w| w.split_at_mut(kept)).unzip();
        let (residuals, spare) = (self.residuals.split_at_mut(kept), self.spare.split_at_mut(kept));
        (
            Self { words: words.0, residuals: residuals.0, spare: spare.0, level },
            Self { words: words.1, residuals: residuals.1, spare: spare.1, level },
        )
    }

    /// Takes `steps[0]` from the residuals on the left of `cut`, and `steps[1]` from the others.
    pub fn subtract(self, cut: Cut, steps: [f32; 2]) {
        let words = &self.words[cut.feature / PER_WORD];
        dispatch!(self.level, simd => subtract(simd, self.residuals, words, cut, steps));
    }
}

#[simd]
fn sides_of<S: Simd>(simd: S, words: &[u32], cut: Cut) -> Vec<u16> {
    let (field, limit) = cut.field_and_limit();
    let (groups, rest) = words.as_chunks::<GROUP>();
    let mut sides = vec![0; groups.len() + 1];
    for (side, &group) in sides.iter_mut().zip(groups) {
        *side = (u32x16::simd_from(simd, group) & field).simd_gt(limit).to_bitmask() as u16;
    }
    sides[groups.len()] = side_bits(rest, |word| word & field > limit);
    sides
}

#[simd]
fn partition_all<S: Simd>(simd: S, rows: &mut Rows<'_>, sides: &[u16]) -> usize {
    for words in &mut rows.words {
        partition(simd, words, sides, rows.spare);
    }
    partition(simd, rows.residuals, sides, rows.spare)
}

#[simd]
fn subtract<S: Simd>(_: S, residuals: &mut [u32], words: &[u32], cut: Cut, steps: [f32; 2]) {
    let ((field, limit), [left, right]) = (cut.field_and_limit(), steps);
    for (residual, word) in residuals.iter_mut().zip(words) {
        let step = if word & field > limit { right } else { left };
        *residual = (f32::from_bits(*residual) - step).to_bits();
    }
}
