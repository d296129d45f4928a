//! The best of a long run of scores, found a vector at a time.

use fearless_simd::{f64x8, mask64x8, prelude::*};

/// Scores offered at once.
pub(super) const LANES: usize = 8;
/// Scores that differ by a smaller share than this are equal.
pub(super) const ROUNDING: f64 = 1e-12;

/// The best score so far in each lane, and where it was.
pub(super) struct Leader<S: Simd> {
    /// The positions of the next scores to be offered.
    pub next: f64x8<S>,
    to_beat: f64,
    scores: f64x8<S>,
    positions: f64x8<S>,
}

impl<S: Simd> Leader<S> {
    #[inline(always)]
    pub fn new(simd: S, to_beat: f64) -> Self {
        let next = f64x8::from_fn(simd, |lane| lane as f64);
        Self { next, to_beat, scores: f64x8::splat(simd, to_beat), positions: next }
    }

    #[inline(always)]
    pub fn offer(&mut self, scores: f64x8<S>, allowed: mask64x8<S>) {
        let better = allowed & scores.simd_gt(self.scores);
        self.scores = better.select(scores, self.scores);
        self.positions = better.select(self.next, self.positions);
        self.next += LANES as f64;
    }

    /// The best allowed score and its first position, unless none beat the starting one.
    #[inline(always)]
    pub fn winner(self) -> Option<(f64, usize)> {
        if !self.scores.simd_gt(self.to_beat).any_true() {
            return None;
        }
        let best = self.scores.reduce_max();
        Some((
            best,
            self.scores.simd_eq(best).select(self.positions, self.next).reduce_min() as usize,
        ))
    }
}
