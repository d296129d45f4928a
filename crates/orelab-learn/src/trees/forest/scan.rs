//! The gain of splitting a node on one feature.
//!
//! If the left child has weight `l` of the node's `w`, and its targets sum to `d` more than `l`
//! times the node's mean, the squared error falls by `w d² / (l (w - l))`. Gains here omit the
//! factor `w`. With a target of 0 or 1 for each class, the same fall is that of Gini impurity.

use fearless_simd::{f64x2, f64x8, mask64x8, prelude::*, u32x8};

use super::sample::{Pair, Sample};
use crate::trees::leader::{LANES, Leader};

/// A node's `len` rows in the order of a feature. Both slices run on for [`LANES`] more.
pub(super) struct Ordered<'a> {
    pub rows: &'a [u32],
    /// Equal where the values are equal; `None` if no two are.
    pub ranks: Option<&'a [u32]>,
    pub len: usize,
}

impl Ordered<'_> {
    #[inline(always)]
    pub fn is_constant(&self) -> bool {
        self.ranks.is_some_and(|ranks| ranks[0] == ranks[self.len - 1])
    }
}

/// The node being split.
pub(super) struct Scan {
    pub weight: f64,
    /// Each channel's total over the weight.
    pub means: Vec<Pair>,
    pub min_leaf: usize,
    sums: Vec<Pair>,
}

impl Scan {
    pub fn new(pairs: usize, min_leaf: usize) -> Self {
        let zeros = vec![[0.0; 2]; pairs];
        Self { weight: 0.0, means: zeros.clone(), min_leaf, sums: zeros }
    }

    /// Turns to the node that holds `rows`.
    #[inline(always)]
    pub fn enter(&mut self, sample: &Sample, rows: &[u32]) {
        sample.total(rows, &mut self.means);
        self.weight = self.means[0][0];
        self.means.iter_mut().for_each(|mean| *mean = mean.map(|total| total / self.weight));
    }

    /// The best gain, if it is above `to_beat`, and the last position on its left.
    #[inline(always)]
    pub fn best_cut<S: Simd>(
        &mut self,
        simd: S,
        sample: &Sample,
        ordered: &Ordered<'_>,
        to_beat: f64,
    ) -> Option<(f64, usize)> {
        let (first, end) = (self.min_leaf - 1, ordered.len - self.min_leaf);
        let mut leader = Leader::new(simd, to_beat);
        let mut leading = f64x2::splat(simd, 0.0);
        for start in (0..end).step_by(LANES) {
            let rows = &ordered.rows[start..][..LANES];
            let (left, sums) = running_sums(simd, sample, rows, 0, &mut leading);
            let excess = sums - left * self.means[0][1];
            let mut squares = excess * excess;
            for pair in 1..sample.pairs {
                let carried = if start == 0 { [0.0; 2] } else { self.sums[pair] };
                let mut carried = f64x2::simd_from(simd, carried);
                let (a, b) = running_sums(simd, sample, rows, pair, &mut carried);
                self.sums[pair] = carried.into();
                let (a, b) = (a - left * self.means[pair][0], b - left * self.means[pair][1]);
                squares += a * a + b * b;
            }
            let gains = squares / (left * (f64x8::splat(simd, self.weight) - left));

            let mut allowed = leader.next.simd_ge(first as f64) & leader.next.simd_lt(end as f64);
            if let Some(ranks) = ordered.ranks {
                let here = u32x8::from_slice(simd, &ranks[start..][..LANES]);
                let next = u32x8::from_slice(simd, &ranks[start + 1..][..LANES]);
                allowed &= mask64x8::from_bitmask(simd, here.simd_lt(next).to_bitmask());
            }
            leader.offer(gains, allowed);
        }
        leader.winner()
    }
}

/// Adds one pair of channels of each row to `sum`, and returns both channels' sums after each row.
#[inline(always)]
fn running_sums<S: Simd>(
    simd: S,
    sample: &Sample,
    rows: &[u32],
    pair: usize,
    sum: &mut f64x2<S>,
) -> (f64x8<S>, f64x8<S>) {
    let mut after = [*sum; LANES];
    for lane in 0..LANES {
        *sum += f64x2::simd_from(simd, sample.channels[rows[lane] as usize * sample.pairs + pair]);
        after[lane] = *sum;
    }
    let [a, b, c, d, e, f, g, h] = after;
    a.combine(b).combine(c.combine(d)).deinterleave(e.combine(f).combine(g.combine(h)))
}
