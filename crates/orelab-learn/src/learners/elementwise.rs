//! Functions of one number, written without branches or library calls so that loops vectorise.

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;

/// Replaces each value by `function` of it, with the widest vectors that the processor has.
pub(super) fn map_in_place(values: &mut [f64], function: impl Fn(f64) -> f64) {
    dispatch!(Level::new(), simd => map_with(simd, values, &function));
}

#[simd]
fn map_with<S: Simd>(_: S, values: &mut [f64], function: &impl Fn(f64) -> f64) {
    for value in values {
        *value = function(*value);
    }
}

/// `eˣ` to a few units in the last place. It is 0 below -708, and levels off above 709.
#[inline(always)]
pub(super) fn exp(x: f64) -> f64 {
    /// Adding this rounds to an integer, and leaves that integer in the low bits.
    const ROUNDER: f64 = (3_u64 << 51) as f64;
    /// ln 2 in two parts, the first short enough for its multiples to be exact.
    const LN_2: (f64, f64) = (0.693_145_751_953_125, 1.428_606_820_309_417_3e-6);
    const TAYLOR: [f64; 13] = {
        let (mut terms, mut power) = ([1.0; 13], 1);
        while power < terms.len() {
            terms[power] = terms[power - 1] / power as f64;
            power += 1;
        }
        terms
    };

    let bounded = x.clamp(-708.0, 709.0);
    let rounded = bounded * std::f64::consts::LOG2_E + ROUNDER;
    let doublings = rounded - ROUNDER;
    let r = bounded - doublings * LN_2.0 - doublings * LN_2.1;
    let (r2, r4) = (r * r, r * r * (r * r));
    let four =
        |at: usize| TAYLOR[at] + TAYLOR[at + 1] * r + (TAYLOR[at + 2] + TAYLOR[at + 3] * r) * r2;
    let series = four(0) + (four(4) + (four(8) + TAYLOR[12] * r4) * r4) * r4;
    let power_of_two = f64::from_bits(rounded.to_bits().wrapping_add(1023) << 52);
    if x < -708.0 { 0.0 } else { series * power_of_two }
}

#[inline(always)]
pub(super) fn sigmoid(x: f64) -> f64 {
    1.0 / (1.0 + exp(-x))
}

#[inline(always)]
pub(super) fn tanh(x: f64) -> f64 {
    2.0 * sigmoid(2.0 * x) - 1.0
}

/// `value`, or 0 if it is negative. Unlike `f64::max` it keeps NaN, the mark of an overflow.
#[inline(always)]
pub(super) fn positive_part(value: f64) -> f64 {
    if value < 0.0 { 0.0 } else { value }
}

/// Turns each row of scores into probabilities.
pub(super) fn softmax(scores: &mut ndarray::Array2<f64>) {
    for mut row in scores.rows_mut() {
        let highest = row.fold(f64::NEG_INFINITY, |highest, &score| highest.max(score));
        row.mapv_inplace(|score| exp(score - highest));
        row /= row.sum();
    }
}

#[cfg(test)]
mod tests {
    use approx::{assert_abs_diff_eq, assert_relative_eq};

    use super::*;

    #[test]
    fn functions_match_the_standard_library_at_every_level() {
        let inputs: Vec<f64> = (-7000..7000).map(|step| f64::from(step) * 0.1003).collect();
        let (mut native, mut baseline) = (inputs.clone(), inputs.clone());
        map_in_place(&mut native, exp);
        dispatch!(Level::baseline(), simd => map_with(simd, &mut baseline, &exp));
        assert_eq!(native, baseline);
        for (x, found) in inputs.into_iter().zip(native) {
            assert_relative_eq!(found, x.exp(), epsilon = 0.0, max_relative = 1e-15);
            assert_abs_diff_eq!(tanh(x), x.tanh(), epsilon = 1e-15);
        }
        assert!(exp(f64::NAN).is_nan());
        assert_eq!((exp(f64::NEG_INFINITY), exp(0.0), tanh(f64::INFINITY)), (0.0, 1.0, 1.0));
    }
}
