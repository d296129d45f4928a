//! A node's residuals summed by bin, and the best cut that they offer.

use fearless_simd::{Level, dispatch, f64x2, f64x8, prelude::*};
use fearless_simd_macros::simd;

use super::bins::{BINS, PER_WORD};
use super::rows::{Cut, Rows, both};
use crate::trees::leader::{LANES, Leader, ROUNDING};

/// The sum of some rows' residuals, and their count.
pub(super) type Totals = [f64; 2];

/// More rows than this are halved between threads. It is fixed, so that the order of the additions
/// does not depend on how many threads there are.
const ROWS_PER_TASK: usize = 16_384;
/// Neighbouring rows often share a bin, and would wait for each other's sums. Reading from this
/// many places at once keeps the processor busy.
const STREAMS: usize = 4;

/// XGBoost's penalties, in the units of the residuals.
#[derive(Clone, Copy)]
pub(super) struct Objective {
    pub lambda: f64,
    pub alpha: f64,
    pub gamma: f64,
    /// At least 1.
    pub min_child_weight: f64,
}

impl Objective {
    /// The leaf value that minimises the objective.
    pub fn leaf(&self, [sum, count]: Totals) -> f64 {
        let shrunk = sum - sum.clamp(-self.alpha, self.alpha);
        if count > 0.0 { shrunk / (count + self.lambda) } else { 0.0 }
    }

    /// Twice the fall in the objective that the leaf brings.
    fn score(&self, totals: Totals) -> f64 {
        self.leaf(totals).powi(2) * (totals[1] + self.lambda)
    }
}

/// The best way to split a node.
pub(super) struct Choice {
    pub cut: Cut,
    pub gain: f64,
    pub children: [Totals; 2],
}

impl Choice {
    pub fn left_is_smaller(&self) -> bool {
        self.children[0][1] <= self.children[1][1]
    }
}

/// For each of a tree's features, the totals of the rows in each bin or a lower one.
pub(super) struct Histogram {
    features: Vec<[Totals; BINS]>,
    level: Level,
}

impl Histogram {
    /// `features` ascend.
    pub fn new(rows: &Rows<'_>, features: &[usize]) -> Self {
        let mut histogram = Self::by_bin(rows, 0, rows.len(), features);
        for bins in &mut histogram.features {
            let mut below = [0.0; 2];
            for bin in bins {
                below = [below[0] + bin[0], below[1] + bin[1]];
                *bin = below;
            }
        }
        histogram
    }

    fn by_bin(rows: &Rows<'_>, start: usize, end: usize, features: &[usize]) -> Self {
        if end - start > ROWS_PER_TASK {
            let half = |start, end| move || Self::by_bin(rows, start, end, features);
            let middle = start.midpoint(end);
            let (mut first, second) = both(end - start, half(start, middle), half(middle, end));
            first.add(1.0, &second);
            return first;
        }
        let mut histogram =
            Self { features: vec![[[0.0; 2]; BINS]; features.len()], level: rows.level };
        let (residuals, mut unfilled) = (&rows.residuals[start..end], &mut histogram.features[..]);
        for group in features.chunk_by(|a, b| a / PER_WORD == b / PER_WORD) {
            let words = &rows.words[group[0] / PER_WORD][start..end];
            let bins = unfilled.split_off_mut(..group.len()).expect("one for each feature");
            dispatch!(rows.level, simd => match group.len() {
                1 => accumulate::<_, 1>(simd, bins, group, words, residuals),
                2 => accumulate::<_, 2>(simd, bins, group, words, residuals),
                3 => accumulate::<_, 3>(simd, bins, group, words, residuals),
                _ => accumulate::<_, PER_WORD>(simd, bins, group, words, residuals),
            });
        }
        histogram
    }

    /// Adds `sign` times another's totals.
    pub fn add(&mut self, sign: f64, other: &Self) {
        let to = self.features.as_flattened_mut().as_flattened_mut();
        dispatch!(self.level, simd => add_scaled(simd, to, sign, other.features.as_flattened().as_flattened()));
    }

    pub fn totals(&self) -> Totals {
        self.features[0][BINS - 1]
    }

    /// `None` if no cut gains enough. A tie goes to the first feature counting on from `first`.
    pub fn best(&self, features: &[usize], first: usize, objective: &Objective) -> Option<Choice> {
        let totals = self.totals();
        let unsplit = objective.score(totals);
        let (mut best, mut best_score) = (None, unsplit + objective.gamma);
        for index in (first..features.len()).chain(0..first) {
            let bins = &self.features[index];
            let to_beat = best_score * (1.0 + ROUNDING);
            if let Some((score, bin)) =
                dispatch!(self.level, simd => best_bin(simd, bins, totals, objective, to_beat))
            {
                (best, best_score) = (Some((index, bin)), score);
            }
        }
        let (index, bin) = best?;
        let (bins, left) = (&self.features[index], self.features[index][bin]);
        // Any edge among the empty bins parts the rows alike. The middle one favours neither side.
        let lowest = bins.partition_point(|totals| totals[1] < left[1]);
        let highest = bins.partition_point(|totals| totals[1] <= left[1]) - 1;
        let cut = Cut { feature: features[index], bin: lowest.midpoint(highest) as u8 };
        let children = [left, [totals[0] - left[0], totals[1] - left[1]]];
        Some(Choice { cut, gain: best_score - unsplit, children })
    }
}

/// Adds each row to its bin of `N` features that share a word.
#[simd]
fn accumulate<S: Simd, const N: usize>(
    simd: S,
    bins: &mut [[Totals; BINS]],
    features: &[usize],
    words: &[u32],
    residuals: &[u32],
) {
    let bins = &mut bins[..N];
    let shifts: [usize; N] = std::array::from_fn(|index| 8 * (features[index] % PER_WORD));
    let mut add = |word: u32, residual: u32| {
        let row = f64x2::simd_from(simd, [f64::from(f32::from_bits(residual)), 1.0]);
        for index in 0..N {
            let bin = &mut bins[index][usize::from((word >> shifts[index]) as u8)];
            *bin = (f64x2::simd_from(simd, *bin) + row).into();
        }
    };
    let length = words.len() / STREAMS;
    let streams: [_; STREAMS] = std::array::from_fn(|stream| {
        (&words[stream * length..][..length], &residuals[stream * length..][..length])
    });
    for row in 0..length {
        for (words, residuals) in streams {
            add(words[row], residuals[row]);
        }
    }
    for row in STREAMS * length..words.len() {
        add(words[row], residuals[row]);
    }
}

#[simd]
fn add_scaled<S: Simd>(_: S, to: &mut [f64], factor: f64, from: &[f64]) {
    for (to, from) in to.iter_mut().zip(from) {
        *to += factor * from;
    }
}

/// The highest summed score of two children, if it is above `to_beat`, and the left one's last bin.
#[simd]
fn best_bin<S: Simd>(
    simd: S,
    bins: &[Totals; BINS],
    totals: Totals,
    objective: &Objective,
    to_beat: f64,
) -> Option<(f64, usize)> {
    let splat = |value| f64x8::splat(simd, value);
    let mut leader = Leader::new(simd, to_beat);
    for group in bins.as_flattened().as_chunks::<{ 2 * LANES }>().0 {
        let (low, high) = group.split_at(LANES);
        let (sum, count) = f64x8::from_slice(simd, low).deinterleave(f64x8::from_slice(simd, high));
        let (other_sum, other_count) = (splat(totals[0]) - sum, splat(totals[1]) - count);
        let (a, b) = (sum.abs() - objective.alpha, other_sum.abs() - objective.alpha);
        let (a, b) = (a.max(splat(0.0)), b.max(splat(0.0)));
        let (m, n) = (count + objective.lambda, other_count + objective.lambda);
        // a²/m + b²/n, with one division.
        let scores = (a * a * n + b * b * m) / (m * n);
        leader.offer(scores, count.min(other_count).simd_ge(objective.min_child_weight));
    }
    leader.winner()
}
