//! Sequential minimal optimisation of one working set: two weights move at each step.

use std::ops::{Index, IndexMut};

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8};
use fearless_simd_macros::simd;

const LANES: usize = 8;
/// Stands in for the curvature along a pair where the kernel is flat or indefinite.
const LEAST_CURVATURE: f64 = 1e-12;

/// One sample's weight and its bounds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Weight {
    pub value: f64,
    pub lowest: f64,
    pub highest: f64,
}

impl Weight {
    /// What to add to the residual to get the gain, per unit, of raising the weight.
    pub fn rise_offset(self, epsilon: f64) -> f64 {
        match self.value {
            value if value >= self.highest => f64::NEG_INFINITY,
            value if value < 0.0 => epsilon,
            _ => -epsilon,
        }
    }

    /// What to add to the residual to get the loss, per unit, of lowering the weight.
    pub fn fall_offset(self, epsilon: f64) -> f64 {
        match self.value {
            value if value <= self.lowest => f64::INFINITY,
            value if value > 0.0 => -epsilon,
            _ => epsilon,
        }
    }

    /// Whether the weight is neither 0 nor at a bound.
    pub fn is_free(self) -> bool {
        self.value != 0.0 && self.lowest < self.value && self.value < self.highest
    }
}

/// A vector's worth of samples, within one cache line.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Line([f64; LANES]);

impl Line {
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S) -> f64x8<S> {
        f64x8::load_array_ref(simd, &self.0)
    }
}

/// A figure for each sample, in whole vectors.
struct Lanes(Vec<Line>);

impl Lanes {
    fn new(values: impl ExactSizeIterator<Item = f64>, padding: f64) -> Self {
        let mut lines = vec![Line([padding; LANES]); values.len().div_ceil(LANES)];
        values.enumerate().for_each(|(at, value)| lines[at / LANES].0[at % LANES] = value);
        Self(lines)
    }
}

impl Index<usize> for Lanes {
    type Output = f64;

    #[inline(always)]
    fn index(&self, sample: usize) -> &f64 {
        &self.0[sample / LANES].0[sample % LANES]
    }
}

impl IndexMut<usize> for Lanes {
    #[inline(always)]
    fn index_mut(&mut self, sample: usize) -> &mut f64 {
        &mut self.0[sample / LANES].0[sample % LANES]
    }
}

/// One sample's kernel values with every sample of the working set.
pub(super) struct KernelRow(Lanes);

impl KernelRow {
    pub fn new(values: &[f64]) -> Self {
        let (whole, rest) = values.as_chunks::<LANES>();
        let last = Lanes::new(rest.iter().copied(), 0.0).0;
        Self(Lanes(whole.iter().copied().map(Line).chain(last).collect()))
    }

    pub fn at(&self, sample: usize) -> &f64 {
        &self.0[sample]
    }
}

/// The working set's figures, padded with samples that can neither rise nor fall.
struct Figures {
    residuals: Lanes,
    rise_offsets: Lanes,
    fall_offsets: Lanes,
    diagonal: Lanes,
}

/// The stopping rule, and the width of the tube.
#[derive(Clone, Copy)]
pub(super) struct Goal {
    pub epsilon: f64,
    pub tolerance: f64,
    pub max_steps: usize,
}

/// Improves `weights` until no pair's gain exceeds the tolerance, and returns the steps taken.
pub(super) fn optimise(
    level: Level,
    kernel: &[KernelRow],
    residuals: impl ExactSizeIterator<Item = f64>,
    weights: &mut [Weight],
    goal: Goal,
) -> usize {
    let epsilon = goal.epsilon;
    let mut figures = Figures {
        residuals: Lanes::new(residuals, 0.0),
        rise_offsets: Lanes::new(weights.iter().map(|w| w.rise_offset(epsilon)), -f64::INFINITY),
        fall_offsets: Lanes::new(weights.iter().map(|w| w.fall_offset(epsilon)), f64::INFINITY),
        diagonal: Lanes::new(kernel.iter().enumerate().map(|(at, row)| row.0[at]), 0.0),
    };
    dispatch!(level, simd => take_steps(simd, kernel, &mut figures, weights, goal))
}

/// The largest value seen in each lane, and where.
struct Best<S: Simd> {
    values: f64x8<S>,
    places: f64x8<S>,
    next_places: f64x8<S>,
}

impl<S: Simd> Best<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        let places = f64x8::load_array(simd, [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]);
        Self { values: f64x8::splat(simd, f64::NEG_INFINITY), places, next_places: places }
    }

    #[inline(always)]
    fn see(&mut self, values: f64x8<S>) {
        self.places = values.simd_gt(self.values).select(self.next_places, self.places);
        self.values = self.values.max(values);
        self.next_places += LANES as f64;
    }

    /// The first place of the largest value, and that value. NaN may give a place past the end.
    #[inline(always)]
    fn first(self) -> (usize, f64) {
        let value = self.values.reduce_max();
        let place = self.values.simd_eq(value).select(self.places, self.next_places).reduce_min();
        (place as usize, value)
    }
}

/// Pairs are chosen by second-order gain (Fan, Chen and Lin, 2005).
#[simd]
fn take_steps<S: Simd>(
    simd: S,
    kernel: &[KernelRow],
    figures: &mut Figures,
    weights: &mut [Weight],
    goal: Goal,
) -> usize {
    let Figures { residuals, rise_offsets, fall_offsets, diagonal } = figures;
    let row = |sample: usize| &kernel[sample].0;
    let (mut rising, mut falling, mut step) = (0, 0, 0.0);

    for steps in 0..goal.max_steps {
        // One pass applies the last step and finds the weight that gains most by rising.
        let mut best = Best::new(simd);
        let moved = row(rising).0.iter().zip(&row(falling).0);
        for ((residual, offset), (up, down)) in
            residuals.0.iter_mut().zip(&rise_offsets.0).zip(moved)
        {
            let change = down.load(simd) - up.load(simd);
            let updated = residual.load(simd) + change * step;
            updated.store_array(&mut residual.0);
            best.see(updated + offset.load(simd));
        }
        let gain;
        (rising, gain) = best.first();
        if rising >= weights.len() {
            return steps;
        }

        let own = diagonal[rising];
        let (mut best, mut steepest) = (Best::new(simd), f64x8::splat(simd, 0.0));
        let shape = diagonal.0.iter().zip(&row(rising).0);
        for ((residual, offset), (other, shared)) in
            residuals.0.iter().zip(&fall_offsets.0).zip(shape)
        {
            let loss = residual.load(simd) + offset.load(simd);
            let slope = (f64x8::splat(simd, gain) - loss).max(0.0);
            let curvature = other.load(simd) + own - shared.load(simd) * 2.0;
            best.see(slope * slope / curvature.max(LEAST_CURVATURE));
            steepest = steepest.max(slope);
        }
        let promise;
        (falling, promise) = best.first();
        let worth_a_step = steepest.reduce_max() > goal.tolerance && promise > 0.0;
        if !worth_a_step || falling >= weights.len() {
            return steps;
        }

        let slope = gain - (residuals[falling] + fall_offsets[falling]);
        let curvature = (diagonal[falling] + own - 2.0 * row(rising)[falling]).max(LEAST_CURVATURE);
        // The slope changes at 0, so a step stops there as it does at a bound.
        let (up, down) = (weights[rising], weights[falling]);
        let ceiling = if up.value < 0.0 { 0.0 } else { up.highest };
        let floor = if down.value > 0.0 { 0.0 } else { down.lowest };
        let (headroom, legroom) = (ceiling - up.value, down.value - floor);
        step = (slope / curvature).min(headroom).min(legroom);
        // A weight that rounding left just short of its bound would count as free, and pin the
        // intercept to one end of its range.
        let reach = step + 1e-13 * (step + up.value.abs() + down.value.abs());
        weights[rising].value = if reach >= headroom { ceiling } else { up.value + step };
        weights[falling].value = if reach >= legroom { floor } else { down.value - step };
        for sample in [rising, falling] {
            rise_offsets[sample] = weights[sample].rise_offset(goal.epsilon);
            fall_offsets[sample] = weights[sample].fall_offset(goal.epsilon);
        }
    }
    goal.max_steps
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_level_takes_the_same_steps() {
        let near = |a: i32| (0..21).map(move |b| (-0.1 * f64::from(a - b).powi(2)).exp());
        let kernel = Vec::from_iter((0..21).map(|a| KernelRow::new(&Vec::from_iter(near(a)))));
        let goal = Goal { epsilon: 0.05, tolerance: 1e-6, max_steps: 100_000 };
        let [native, baseline] = [Level::new(), Level::baseline()].map(|level| {
            let mut weights = [Weight { value: 0.0, lowest: -3.0, highest: 3.0 }; 21];
            let targets = (0..21).map(|index| f64::from(index).sin());
            (optimise(level, &kernel, targets, &mut weights, goal), weights)
        });
        assert_eq!(native, baseline);
        assert!((10..goal.max_steps).contains(&native.0));
    }
}
