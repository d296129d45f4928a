//! The samples still in the running for one query.
//!
//! Samples are ranked by a key: the Manhattan distance, or the square of the Euclidean. Those within
//! the bound are appended unsorted. Now and then they are settled, which keeps the best and pulls
//! the bound in. A good first bound makes one settling enough, and it has no branch to mispredict.

use fearless_simd::{f64x8, prelude::*, u64x8};
use fearless_simd_macros::simd;

pub(super) const LANES: usize = 8;
/// The most that may be offered between two looks at [`Candidates::is_due`].
pub(super) const BURST: usize = 2 * LANES;
/// Ranking by counting is quadratic, and beyond this many a comparison sort wins.
const MAX_COUNTED: usize = 192;

/// A cap on the samples taken from one group.
#[derive(Clone, Debug)]
pub(super) struct Quota<'a> {
    cap: usize,
    groups: &'a [u32],
    taken: Vec<usize>,
    /// The key past which a group's samples cannot be among its best.
    limits: Vec<f64>,
    limited: Vec<u32>,
}

impl<'a> Quota<'a> {
    pub fn new(cap: usize, groups: &'a [u32], count: usize) -> Self {
        Self { cap, groups, taken: vec![0; count], limits: vec![f64::MAX; count], limited: vec![] }
    }

    #[inline(always)]
    pub fn admits(&self, key: f64, sample: usize) -> bool {
        key <= self.limits[self.groups[sample] as usize]
    }

    /// Moves the first `wanted` sorted entries that are within the cap to the front.
    fn thin(&mut self, keys: &mut [f64], samples: &mut [u64], wanted: usize) -> usize {
        let mut kept = 0;
        for at in 0..keys.len() {
            let group = self.groups[samples[at] as usize];
            let taken = &mut self.taken[group as usize];
            if *taken < self.cap && kept < wanted {
                *taken += 1;
                if *taken == self.cap {
                    self.limits[group as usize] = keys[at];
                    self.limited.push(group);
                }
                (keys[kept], samples[kept]) = (keys[at], samples[at]);
                kept += 1;
            }
        }
        for &sample in &samples[..kept] {
            self.taken[self.groups[sample as usize] as usize] = 0;
        }
        kept
    }
}

#[derive(Clone, Debug)]
pub(super) struct Candidates<'a> {
    pub keys: Vec<f64>,
    pub samples: Vec<u64>,
    pub len: usize,
    /// No sample with a larger key can be in the answer. Always finite, so padding never passes.
    pub bound: f64,
    pub quota: Option<Quota<'a>>,
    pub wanted: usize,
    due: usize,
    spare_keys: Vec<f64>,
    spare_samples: Vec<u64>,
}

impl<'a> Candidates<'a> {
    pub fn new(wanted: usize, quota: Option<Quota<'a>>) -> Self {
        let room = 2 * wanted + 3 * BURST;
        let (keys, samples) = (vec![0.0; room], vec![0; room]);
        let (spare_keys, spare_samples) = (keys.clone(), samples.clone());
        let (len, bound, due) = (0, f64::MAX, wanted);
        Self { keys, samples, len, bound, quota, wanted, due, spare_keys, spare_samples }
    }

    /// Forgets the last query.
    #[inline(always)]
    pub fn restart(&mut self, bound: f64) {
        (self.len, self.bound, self.due) = (0, bound, self.wanted);
        if let Some(Quota { limits, limited, .. }) = &mut self.quota {
            limited.drain(..).for_each(|group| limits[group as usize] = f64::MAX);
        }
    }

    /// Empties the list but keeps the bounds that it proves, ready for the real search.
    #[inline(always)]
    pub fn keep_bounds<S: Simd>(&mut self, simd: S) {
        if self.quota.is_some() {
            self.settle(simd);
        } else if self.len == self.wanted {
            let farthest = self.keys[..self.len].iter().map(|key| key.to_bits()).max();
            self.bound = farthest.map_or(self.bound, f64::from_bits);
            self.due = 2 * self.wanted + BURST;
        }
        self.len = 0;
    }

    #[inline(always)]
    pub fn offer(&mut self, key: f64, sample: usize) {
        (self.keys[self.len], self.samples[self.len]) = (key, sample as u64);
        self.len += usize::from(key <= self.bound);
    }

    #[inline(always)]
    pub fn offer_lanes<S: Simd>(&mut self, keys: f64x8<S>, samples: u64x8<S>) {
        let within = keys.simd_le(self.bound);
        keys.compress(within).store_slice(&mut self.keys[self.len..][..LANES]);
        samples.compress(within).store_slice(&mut self.samples[self.len..][..LANES]);
        self.len += within.to_bitmask().count_ones() as usize;
    }

    /// Drops the entries from `start` on that fail `test` or the quota.
    #[inline(always)]
    pub fn retain_from(&mut self, start: usize, test: impl Fn(f64, usize) -> bool) {
        let mut kept = start;
        for at in start..self.len {
            let (key, sample) = (self.keys[at], self.samples[at]);
            (self.keys[kept], self.samples[kept]) = (key, sample);
            let within = self.quota.as_ref().is_none_or(|quota| quota.admits(key, sample as usize));
            kept += usize::from(within & test(key, sample as usize));
        }
        self.len = kept;
    }

    #[inline(always)]
    pub fn is_due(&self) -> bool {
        self.len >= self.due
    }

    /// Sorts by key and then sample, keeps the best, and tightens the bound.
    #[inline(always)]
    pub fn settle<S: Simd>(&mut self, simd: S) {
        sort(simd, self);
        let (keys, samples) = (&mut self.keys[..self.len], &mut self.samples[..self.len]);
        self.len = match &mut self.quota {
            Some(quota) => quota.thin(keys, samples, self.wanted),
            None => self.len.min(self.wanted),
        };
        if self.len == self.wanted {
            self.bound = self.keys[self.len - 1];
        }
        self.due = self.len + self.wanted + BURST;
    }

    /// Puts each entry in the spare arrays at the count of those before it. Returns whether no two
    /// landed in one place, as equal keys do unless `TIES` are looked for.
    #[inline(always)]
    fn place_by_rank<S: Simd, const TIES: bool>(&mut self, simd: S) -> bool {
        let (keys, samples) = (&self.keys[..self.len], &self.samples[..self.len]);
        let mut rank_sum = 0;
        for start in (0..self.len).step_by(BURST) {
            let halves = [start, start + LANES];
            let own_keys = halves.map(|at| f64x8::from_slice(simd, &self.keys[at..][..LANES]));
            let own = halves.map(|at| u64x8::from_slice(simd, &self.samples[at..][..LANES]));
            let mut ranks = [u64x8::splat(simd, 0); 2];
            for (&key, &sample) in keys.iter().zip(samples) {
                for half in 0..2 {
                    let mut after = own_keys[half].simd_gt(key);
                    if TIES {
                        after |= own_keys[half].simd_eq(key) & own[half].simd_gt(sample);
                    }
                    ranks[half] = after.select(ranks[half] + 1, ranks[half]);
                }
            }
            let ranks = [ranks[0].to_array(), ranks[1].to_array()];
            let entries = keys[start..].iter().zip(&samples[start..]);
            for (&rank, (&key, &sample)) in ranks.as_flattened().iter().zip(entries) {
                (self.spare_keys[rank as usize], self.spare_samples[rank as usize]) = (key, sample);
                rank_sum += rank as usize;
            }
        }
        2 * rank_sum + self.len == self.len * self.len
    }
}

#[simd]
fn sort<S: Simd>(simd: S, list: &mut Candidates<'_>) {
    if list.len > MAX_COUNTED {
        return sort_long(&mut list.keys[..list.len], &mut list.samples[..list.len]);
    }
    if !list.place_by_rank::<S, false>(simd) {
        list.place_by_rank::<S, true>(simd);
    }
    std::mem::swap(&mut list.keys, &mut list.spare_keys);
    std::mem::swap(&mut list.samples, &mut list.spare_samples);
}

fn sort_long(keys: &mut [f64], samples: &mut [u64]) {
    // Keys are never negative, so their bits order as they do.
    let bits = keys.iter().map(|key| key.to_bits());
    let mut pairs: Vec<(u64, u64)> = bits.zip(samples.iter().copied()).collect();
    pairs.sort_unstable();
    for (at, (bits, sample)) in pairs.into_iter().enumerate() {
        (keys[at], samples[at]) = (f64::from_bits(bits), sample);
    }
}
