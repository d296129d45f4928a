//! The best split of a few rows among many features, with a feature in each vector lane.
//!
//! Most nodes are small, and keeping their rows in the order of every feature costs far more than
//! the sums. Comparing every row with every other needs no order. Gains are as in [`super::scan`].

use fearless_simd::{f64x8, prelude::*};
use ndarray::ArrayView2;
use orelab_core::random::Generator;
use rand::RngExt;

use super::sample::{Pair, Sample};
use super::scan::Scan;
use crate::trees::columns::cut_between;
use crate::trees::leader::{LANES, ROUNDING};
use crate::trees::tree::Split;

/// Past this many rows, the square of their number costs more than their order.
pub(super) const FEW_ROWS: usize = 32;
/// Fewer features than this fill too few vectors.
pub(super) const MANY_FEATURES: usize = 2 * LANES;
/// Cuts whose sums are taken together, to hide the delay of each addition.
const CUTS: usize = 4;

#[derive(Default)]
pub(super) struct FewRows {
    /// For each pair of channels, each row's weight, or its weighted excess over the node's mean.
    channels: Vec<[Pair; FEW_ROWS]>,
    /// Each feature's best gain, or -1 if it has no cut.
    gains: Vec<f64>,
    /// The highest value on the left of that cut.
    lows: Vec<f64>,
}

impl FewRows {
    /// The best split of the node that `scan` has entered, and its gain. Ties are settled at random.
    #[inline(always)]
    pub fn best_split<S: Simd>(
        &mut self,
        simd: S,
        features: ArrayView2<'_, f64>,
        (sample, scan, rows): (&Sample, &Scan, &[u32]),
        random: &mut Generator,
    ) -> Option<(Split, f64)> {
        let (all, width) = (features.to_slice().expect("row-major"), features.ncols());
        self.enter(sample, scan, rows, width);
        let (mut values, mut best) =
            ([f64x8::splat(simd, 0.0); FEW_ROWS], f64x8::splat(simd, -1.0));
        for vector in 0..width.div_ceil(LANES) {
            // The last vector overlaps the one before it.
            let first = (vector * LANES).min(width - LANES);
            for (values, &row) in values.iter_mut().zip(rows) {
                *values = f64x8::from_slice(simd, &all[row as usize * width + first..][..LANES]);
            }
            let (gains, lows) = self.best_cuts(simd, &values[..rows.len()], scan);
            gains.store_slice(&mut self.gains[first..][..LANES]);
            lows.store_slice(&mut self.lows[first..][..LANES]);
            best = best.max(gains);
        }

        let gain = Some(best.reduce_max()).filter(|&gain| gain >= 0.0)?;
        let feature = self.draw_among_best(gain * (1.0 - ROUNDING), random);
        let (low, values) =
            (self.lows[feature], rows.iter().map(|&row| all[row as usize * width + feature]));
        let high = values.filter(|&value| value > low).fold(f64::MAX, f64::min);
        Some((Split { feature: feature as u32, threshold: cut_between(low, high) }, gain))
    }

    fn enter(&mut self, sample: &Sample, scan: &Scan, rows: &[u32], width: usize) {
        self.gains.resize(width, 0.0);
        self.lows.resize(width, 0.0);
        self.channels.resize(sample.pairs, [[0.0; 2]; FEW_ROWS]);
        for (at, &row) in rows.iter().enumerate() {
            let own = &sample.channels[row as usize * sample.pairs..][..sample.pairs];
            let weight = own[0][0];
            for ((to, [a, b]), means) in self.channels.iter_mut().zip(own).zip(&scan.means) {
                to[at] = [a - weight * means[0], b - weight * means[1]];
            }
            self.channels[0][at][0] = weight;
        }
    }

    /// In each lane, the best gain from cutting just above a row's value, and that value.
    #[inline(always)]
    fn best_cuts<S: Simd>(
        &self,
        simd: S,
        values: &[f64x8<S>],
        scan: &Scan,
    ) -> (f64x8<S>, f64x8<S>) {
        let zero = f64x8::splat(simd, 0.0);
        let (mut best, mut best_low) = (zero - 1.0, zero);
        for first in (0..values.len()).step_by(CUTS) {
            let mut lows = [zero; CUTS];
            for (cut, low) in lows.iter_mut().enumerate() {
                *low = values[(first + cut).min(values.len() - 1)];
            }
            let [left, mut squares] = sums_up_to(simd, &lows, values, &self.channels[0]);
            squares.iter_mut().for_each(|excess| *excess *= *excess);
            for channels in &self.channels[1..] {
                let [a, b] = sums_up_to(simd, &lows, values, channels);
                (0..CUTS).for_each(|cut| squares[cut] += a[cut] * a[cut] + b[cut] * b[cut]);
            }
            if scan.min_leaf > 1 {
                let [counts, _] = sums_up_to(simd, &lows, values, &[[1.0; 2]; FEW_ROWS]);
                for (squares, count) in squares.iter_mut().zip(counts) {
                    let fewer = count.min(-count + values.len() as f64);
                    *squares =
                        fewer.simd_ge(scan.min_leaf as f64).select(*squares, zero + f64::NAN);
                }
            }
            for cut in 0..CUTS {
                let right = -left[cut] + scan.weight;
                let gain = squares[cut] / (left[cut] * right);
                let better = right.simd_gt(0.0) & gain.simd_gt(best);
                (best, best_low) = (better.select(gain, best), better.select(lows[cut], best_low));
            }
        }
        (best, best_low)
    }

    /// Any feature that gains `least` or more, each with the same chance.
    #[inline(always)]
    fn draw_among_best(&self, least: f64, random: &mut Generator) -> usize {
        let count = |gains: &[f64]| gains.iter().filter(|&&gain| gain >= least).count();
        let skipped = random.random_range(0..count(&self.gains));
        let mut tied = (0..self.gains.len()).filter(|&feature| self.gains[feature] >= least);
        tied.nth(skipped).expect("it was counted")
    }
}

/// The sums of two channels over the rows whose values are at most each of `lows`.
#[inline(always)]
fn sums_up_to<S: Simd>(
    simd: S,
    lows: &[f64x8<S>; CUTS],
    values: &[f64x8<S>],
    channels: &[Pair; FEW_ROWS],
) -> [[f64x8<S>; CUTS]; 2] {
    let [mut a, mut b] = [[f64x8::splat(simd, 0.0); CUTS]; 2];
    for (&value, &[first, second]) in values.iter().zip(channels) {
        for cut in 0..CUTS {
            let is_left = value.simd_le(lows[cut]);
            a[cut] = is_left.select(a[cut] + first, a[cut]);
            b[cut] = is_left.select(b[cut] + second, b[cut]);
        }
    }
    [a, b]
}
