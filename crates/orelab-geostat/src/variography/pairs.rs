//! Sums over all nearby pairs of samples, none of which is ever stored.

use fearless_simd::{Level, dispatch, f64x8, prelude::*};
use fearless_simd_macros::simd;
use orelab_core::{Monitor, Result};
use rayon::prelude::*;

use super::GammaEstimator;
use super::leaves::{LEAF, Leaf, Leaves};

const LANES: usize = 8;
const VECTORS: usize = LEAF * LEAF / LANES;
/// The work is cut into this many pieces whatever the threads, so sums always round alike.
const PIECES: usize = 256;
/// Two leaves that fill more slots than this are added pair by pair, not slot by slot.
const FEW_SLOTS: usize = 10;

/// Sorts lags into numbered slots.
pub trait Binning: Sync {
    fn slot_count(&self) -> usize;

    /// No longer lag has a slot.
    fn reach(&self) -> f64;

    /// The slot of each lane's lag. NaN, or a number past the last slot, drops the pair.
    fn slots<S: Simd>(&self, lag: [f64x8<S>; 3], distance: f64x8<S>) -> f64x8<S>;
}

/// The totals of one slot.
#[derive(Clone, Copy, Default)]
pub struct Totals {
    pub pairs: f64,
    pub distance: f64,
    /// Products of differences, or for Cressie's estimator roots of absolute differences.
    pub terms: f64,
}

impl std::ops::Add for Totals {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            pairs: self.pairs + other.pairs,
            distance: self.distance + other.distance,
            terms: self.terms + other.terms,
        }
    }
}

/// [`Totals`] with a running sum in each lane.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct LaneTotals([[f64; LANES]; 3]);

pub fn sum_pairs(
    level: Level,
    leaves: &Leaves,
    binning: &impl Binning,
    estimator: GammaEstimator,
    monitor: Monitor<'_>,
) -> Result<Vec<Totals>> {
    let count = leaves.leaves.len();
    let piece = count.div_ceil(PIECES).max(4);
    let task = monitor.task("pairing samples", count);
    let sum_piece = |first: usize| -> Result<Vec<Totals>> {
        let mut table = vec![LaneTotals::default(); binning.slot_count() + 1];
        let mut partners = Vec::new();
        for leaf in first..count.min(first + piece) {
            leaves.partners(leaf, binning.reach(), &mut partners);
            dispatch!(level, simd => {
                sum_leaf(simd, &leaves.leaves, leaf, &partners, binning, estimator, &mut table);
            });
        }
        task.advance(piece.min(count - first))?;
        let totals = |LaneTotals(sums): &LaneTotals| {
            let [pairs, distance, terms] = sums.map(|lanes| lanes.iter().sum());
            Totals { pairs, distance, terms }
        };
        Ok(table[..binning.slot_count()].iter().map(totals).collect())
    };
    let pieces: Vec<_> =
        (0..count).into_par_iter().step_by(piece).map(sum_piece).collect::<Result<_>>()?;
    let total = |slot| pieces.iter().fold(Totals::default(), |sum, piece| sum + piece[slot]);
    Ok((0..binning.slot_count()).map(total).collect())
}

/// Eight pairs.
#[derive(Clone, Copy)]
struct Pairs<S: Simd> {
    slots: f64x8<S>,
    distances: f64x8<S>,
    terms: f64x8<S>,
}

/// Adds the pairs between one leaf and its partners. The table's last row takes dropped pairs.
#[simd]
fn sum_leaf<S: Simd, B: Binning>(
    simd: S,
    leaves: &[Leaf],
    index: usize,
    partners: &[usize],
    binning: &B,
    estimator: GammaEstimator,
    table: &mut [LaneTotals],
) {
    let leaf = &leaves[index];
    let zero = f64x8::splat(simd, 0.0);
    let dropped = zero + binning.slot_count() as f64;
    let lane_numbers = f64x8::from_fn(simd, |lane| lane as f64);
    let mut block = [Pairs { slots: zero, distances: zero, terms: zero }; VECTORS];
    let block = &mut block[..leaf.len * LEAF / LANES];
    for &partner in partners {
        let other = &leaves[partner];
        let (mut lowest, mut highest) = (dropped, zero);
        for (vector, pairs) in block.iter_mut().enumerate() {
            let (sample, first) = (vector * LANES / LEAF % LEAF, vector * LANES % LEAF);
            let step = |from, to| differences(simd, from, sample, to, first);
            let x = step(&leaf.coordinates[0], &other.coordinates[0]);
            let y = step(&leaf.coordinates[1], &other.coordinates[1]);
            let z = step(&leaf.coordinates[2], &other.coordinates[2]);
            let distances = (x * x + y * y + z * z).sqrt();
            let change = step(&leaf.values[0], &other.values[0]);
            let terms = match estimator {
                GammaEstimator::Matheron => change * step(&leaf.values[1], &other.values[1]),
                GammaEstimator::Cressie => change.abs().sqrt(),
            };
            let slots = binning.slots([x, y, z], distances);
            let mut kept = slots.simd_lt(dropped);
            if partner == index {
                kept &= (lane_numbers + first as f64).simd_gt(sample as f64);
            }
            *pairs = Pairs { slots: kept.select(slots, dropped), distances, terms };
            lowest = lowest.min(pairs.slots);
            highest = highest.max(kept.select(slots, zero));
        }
        let filled = lowest.reduce_min() as usize..highest.reduce_max() as usize + 1;
        if filled.len() <= FEW_SLOTS {
            for slot in filled {
                add_slot(simd, block, slot as f64, &mut table[slot]);
            }
        } else {
            add_each(block, table);
        }
    }
}

#[inline(always)]
fn differences<S: Simd>(
    simd: S,
    from: &[f64; LEAF],
    sample: usize,
    to: &[f64; LEAF],
    first: usize,
) -> f64x8<S> {
    f64x8::from_slice(simd, &to[first..first + LANES]) - from[sample]
}

#[inline(always)]
fn add_slot<S: Simd>(simd: S, block: &[Pairs<S>], slot: f64, totals: &mut LaneTotals) {
    let zero = f64x8::splat(simd, 0.0);
    let mut sums = [zero; 3];
    for pairs in block {
        let inside = pairs.slots.simd_eq(slot);
        sums[0] += inside.select(zero + 1.0, zero);
        sums[1] += inside.select(pairs.distances, zero);
        sums[2] += inside.select(pairs.terms, zero);
    }
    for (total, sum) in totals.0.iter_mut().zip(sums) {
        (f64x8::load_array(simd, *total) + sum).store_array(total);
    }
}

#[inline(always)]
fn add_each<S: Simd>(block: &[Pairs<S>], table: &mut [LaneTotals]) {
    for pairs in block {
        let slots: fearless_simd::u64x8<S> = pairs.slots.to_int();
        for lane in 0..LANES {
            let [count, distance, terms] = &mut table[slots[lane] as usize].0;
            count[lane] += 1.0;
            distance[lane] += pairs.distances[lane];
            terms[lane] += pairs.terms[lane];
        }
    }
}
