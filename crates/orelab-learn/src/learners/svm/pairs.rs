//! Sequential minimal optimisation of one working set: two weights move at each step.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8};
use fearless_simd_macros::simd;
use ndarray::ArrayRef2;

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

/// Each sample's figures, padded to whole vectors with samples that can neither rise nor fall.
struct Lanes {
    residuals: Vec<[f64; LANES]>,
    rise_offsets: Vec<[f64; LANES]>,
    fall_offsets: Vec<[f64; LANES]>,
    diagonal: Vec<[f64; LANES]>,
    kernel: Vec<[f64; LANES]>,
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
    kernel: &ArrayRef2<f64>,
    residuals: impl Iterator<Item = f64>,
    weights: &mut [Weight],
    goal: Goal,
) -> usize {
    let vectors = weights.len().div_ceil(LANES);
    let padded = |values: &mut dyn Iterator<Item = f64>, padding: f64| {
        let mut lanes = vec![[padding; LANES]; vectors];
        lanes.as_flattened_mut().iter_mut().zip(values).for_each(|(lane, value)| *lane = value);
        lanes
    };
    let mut rows = vec![[0.0; LANES]; vectors * weights.len()];
    for (to, from) in rows.chunks_exact_mut(vectors).zip(kernel.rows()) {
        ndarray::aview_mut1(&mut to.as_flattened_mut()[..from.len()]).assign(&from);
    }
    let epsilon = goal.epsilon;
    let mut lanes = Lanes {
        residuals: padded(&mut { residuals }, 0.0),
        rise_offsets: padded(&mut weights.iter().map(|w| w.rise_offset(epsilon)), -f64::INFINITY),
        fall_offsets: padded(&mut weights.iter().map(|w| w.fall_offset(epsilon)), f64::INFINITY),
        diagonal: padded(&mut kernel.diag().iter().copied(), 0.0),
        kernel: rows,
    };
    dispatch!(level, simd => take_steps(simd, &mut lanes, weights, goal))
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
fn take_steps<S: Simd>(simd: S, lanes: &mut Lanes, weights: &mut [Weight], goal: Goal) -> usize {
    let Lanes { residuals, rise_offsets, fall_offsets, diagonal, kernel } = lanes;
    let vectors = residuals.len();
    let row = |sample: usize| &kernel[sample * vectors..][..vectors];
    let (mut rising, mut falling, mut step) = (0, 0, 0.0);

    for steps in 0..goal.max_steps {
        // One pass applies the last step and finds the weight that gains most by rising.
        let mut best = Best::new(simd);
        let moved = row(rising).iter().zip(row(falling));
        for ((residual, offset), (up, down)) in residuals.iter_mut().zip(&*rise_offsets).zip(moved)
        {
            let change = f64x8::load_array_ref(simd, down) - f64x8::load_array_ref(simd, up);
            let updated = f64x8::load_array_ref(simd, residual) + change * step;
            updated.store_array(residual);
            best.see(updated + f64x8::load_array_ref(simd, offset));
        }
        let gain;
        (rising, gain) = best.first();
        if rising >= weights.len() {
            return steps;
        }

        let own = diagonal.as_flattened()[rising];
        let (mut best, mut steepest) = (Best::new(simd), f64x8::splat(simd, 0.0));
        let shape = diagonal.iter().zip(row(rising));
        for ((residual, offset), (other, shared)) in residuals.iter().zip(&*fall_offsets).zip(shape)
        {
            let loss = f64x8::load_array_ref(simd, residual) + f64x8::load_array_ref(simd, offset);
            let slope = (f64x8::splat(simd, gain) - loss).max(0.0);
            let curvature = f64x8::load_array_ref(simd, other) + own
                - f64x8::load_array_ref(simd, shared) * 2.0;
            best.see(slope * slope / curvature.max(LEAST_CURVATURE));
            steepest = steepest.max(slope);
        }
        let promise;
        (falling, promise) = best.first();
        let worth_a_step = steepest.reduce_max() > goal.tolerance && promise > 0.0;
        if !worth_a_step || falling >= weights.len() {
            return steps;
        }

        let at = |values: &[[f64; LANES]]| values.as_flattened()[falling];
        let slope = gain - (at(residuals) + at(fall_offsets));
        let curvature = (at(diagonal) + own - 2.0 * at(row(rising))).max(LEAST_CURVATURE);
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
            rise_offsets.as_flattened_mut()[sample] = weights[sample].rise_offset(goal.epsilon);
            fall_offsets.as_flattened_mut()[sample] = weights[sample].fall_offset(goal.epsilon);
        }
    }
    goal.max_steps
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_level_takes_the_same_steps() {
        let kernel = ndarray::Array2::from_shape_fn((21, 21), |(a, b)| {
            (-0.1 * (a.abs_diff(b) as f64).powi(2)).exp()
        });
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
