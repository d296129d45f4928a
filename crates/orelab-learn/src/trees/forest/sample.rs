//! The rows that one tree learns from, and their weighted targets.

use ndarray::ArrayView2;
use orelab_core::random::Generator;
use rand::RngExt;

/// Two channels, which one vector instruction adds.
pub(super) type Pair = [f64; 2];

/// Sets each row's count to the times it is drawn in a bootstrap sample.
pub(super) fn draw_counts(random: &mut Generator, counts: &mut [u32]) {
    counts.fill(0);
    let rows = counts.len() as u32;
    for _ in 0..rows {
        counts[random.random_range(0..rows) as usize] += 1;
    }
}

/// Each row's channels: its weight, then its weight times each target, padded to whole pairs.
/// Summed over any rows, they give all that a split's gain and a leaf's value depend on.
pub(super) struct Sample {
    pub counts: Vec<u32>,
    /// Row by row.
    pub channels: Vec<Pair>,
    /// Pairs per row.
    pub pairs: usize,
}

impl Sample {
    pub fn new(rows: usize, targets: usize) -> Self {
        let pairs = (targets + 1).div_ceil(2);
        Self { counts: vec![1; rows], channels: vec![[0.0; 2]; rows * pairs], pairs }
    }

    /// Fills the channels from the counts, with the targets divided by `scale`, a power of two.
    pub fn weigh(&mut self, targets: ArrayView2<'_, f64>, scale: f64) {
        let rows = self.channels.as_flattened_mut().chunks_exact_mut(2 * self.pairs);
        let targets = targets.to_slice().expect("row-major").chunks_exact(targets.ncols());
        let shrink = scale.recip();
        for ((channels, targets), &count) in rows.zip(targets).zip(&self.counts) {
            let weight = f64::from(count);
            channels[0] = weight;
            channels[1..].iter_mut().zip(targets).for_each(|(to, y)| *to = y * shrink * weight);
        }
    }

    /// Sums the channels of `rows`.
    #[inline(always)]
    pub fn total(&self, rows: &[u32], totals: &mut [Pair]) {
        for (pair, total) in totals.iter_mut().enumerate() {
            *total = rows.iter().fold([0.0; 2], |[a, b], &row| {
                let [c, d] = self.channels[row as usize * self.pairs + pair];
                [a + c, b + d]
            });
        }
    }
}
