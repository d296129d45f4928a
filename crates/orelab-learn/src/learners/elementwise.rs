//! Functions of one number, written without branches or library calls so that loops vectorise.

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;
pub(super) use orelab_numeric::exp;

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
    use approx::assert_abs_diff_eq;

    use super::*;

    #[test]
    fn functions_match_the_standard_library_at_every_level() {
        let inputs: Vec<f64> = (-7000..7000).map(|step| f64::from(step) * 0.1003).collect();
        let (mut native, mut baseline) = (inputs.clone(), inputs.clone());
        map_in_place(&mut native, exp);
        dispatch!(Level::baseline(), simd => map_with(simd, &mut baseline, &exp));
        assert_eq!(native, baseline);
        for x in inputs {
            assert_abs_diff_eq!(tanh(x), x.tanh(), epsilon = 1e-15);
        }
        assert_eq!(tanh(f64::INFINITY), 1.0);
    }
}
