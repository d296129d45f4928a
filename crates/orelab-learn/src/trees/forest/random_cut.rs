//! The splits of extra trees: one threshold per feature, drawn at random.

use fearless_simd::{f64x8, prelude::*};
use orelab_core::random::Generator;
use rand::RngExt;

use super::sample::Sample;
use super::scan::Scan;
use crate::trees::leader::LANES;

/// One node's rows in whole vectors. The last row is repeated, with no weight, to fill them.
#[derive(Default)]
pub(super) struct RandomCuts {
    len: usize,
    rows: Vec<[u32; LANES]>,
    /// Channel by channel: the weights, then each weighted target less the node's mean.
    channels: Vec<[f64; LANES]>,
    values: Vec<[f64; LANES]>,
}

impl RandomCuts {
    /// Turns to the node that holds `rows`, which `node` has entered.
    #[inline(always)]
    pub fn enter(&mut self, sample: &Sample, node: &Scan, rows: &[u32], targets: usize) {
        let groups = rows.len().div_ceil(LANES);
        self.len = rows.len();
        self.rows.clear();
        self.rows.resize(groups, [rows[rows.len() - 1]; LANES]);
        self.rows.as_flattened_mut()[..rows.len()].copy_from_slice(rows);
        self.values.resize(groups, [0.0; LANES]);
        self.channels.clear();
        self.channels.resize(groups * (targets + 1), [0.0; LANES]);
        let all = sample.channels.as_flattened();
        for (channel, to) in self.channels.chunks_exact_mut(groups).enumerate() {
            let mean = if channel == 0 { 0.0 } else { node.means.as_flattened()[channel] };
            for (to, &row) in to.as_flattened_mut().iter_mut().zip(rows) {
                let first = row as usize * 2 * sample.pairs;
                *to = all[first + channel] - mean * all[first];
            }
        }
    }

    /// The gain and the threshold of a cut drawn uniformly over the node's range of `column`, or
    /// `None` if it is constant. A cut that leaves too small a leaf has a gain of minus infinity.
    #[inline(always)]
    pub fn draw<S: Simd>(
        &mut self,
        simd: S,
        node: &Scan,
        column: &[f64],
        random: &mut Generator,
    ) -> Option<(f64, f64)> {
        let (mut low, mut high) = (f64x8::splat(simd, f64::MAX), f64x8::splat(simd, f64::MIN));
        for (to, rows) in self.values.iter_mut().zip(&self.rows) {
            let values = f64x8::from_fn(simd, |lane| column[rows[lane] as usize]);
            (low, high, *to) = (low.min(values), high.max(values), values.into());
        }
        let (low, high) = (low.reduce_min(), high.reduce_max());
        if low == high {
            return None;
        }
        let share: f64 = random.random();
        let drawn = (1.0 - share) * low + share * high;
        let threshold = if (low..high).contains(&drawn) { drawn } else { low };

        if node.min_leaf > 1 {
            let values = &self.values.as_flattened()[..self.len];
            let kept = values.iter().filter(|&&value| value <= threshold).count();
            if kept.min(self.len - kept) < node.min_leaf {
                return Some((f64::NEG_INFINITY, threshold));
            }
        }
        let (weights, mut targets) = self.channels.split_at(self.values.len());
        let (left, mut squares) = (self.left_sum(simd, weights, threshold), 0.0);
        while let Some(excess) = targets.split_off(..self.values.len()) {
            squares += self.left_sum(simd, excess, threshold).powi(2);
        }
        Some((squares / (left * (node.weight - left)), threshold))
    }

    #[inline(always)]
    fn left_sum<S: Simd>(&self, simd: S, channel: &[[f64; LANES]], threshold: f64) -> f64 {
        let mut sums = f64x8::splat(simd, 0.0);
        for (&values, &terms) in self.values.iter().zip(channel) {
            let is_left = f64x8::simd_from(simd, values).simd_le(threshold);
            sums = is_left.select(sums + f64x8::simd_from(simd, terms), sums);
        }
        sums.reduce_sum()
    }
}
