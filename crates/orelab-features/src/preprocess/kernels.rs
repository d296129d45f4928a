//! The arithmetic of the steps that treat all bands alike.

use std::f64::consts::{LOG10_2, LOG10_E, SQRT_2};

use fearless_simd::{f64x8, prelude::*};
use fearless_simd_macros::simd;

use crate::lanes::{self, finite_or};

/// Writes `(input - shift) * scale`.
#[simd]
pub(super) fn rescale<S: Simd>(simd: S, input: &[f64], shift: f64, scale: f64, output: &mut [f64]) {
    lanes::map(
        simd,
        [input],
        output,
        #[inline(always)]
        |[value]| finite_or(simd, (value - shift) * scale, f64::NAN),
    );
}

#[simd]
pub(super) fn snv<S: Simd>(simd: S, input: &[f64], output: &mut [f64]) {
    let Moments { count, mean_y, xx, .. } = moments(simd, input, input);
    rescale(simd, input, mean_y, ((count - 1.0) / xx).sqrt(), output);
}

#[simd]
pub(super) fn msc<S: Simd>(simd: S, reference: &[f64], input: &[f64], output: &mut [f64]) {
    let Moments { mean_x, mean_y, xx, xy, .. } = moments(simd, reference, input);
    rescale(simd, input, mean_y - mean_x * xy / xx, xx / xy, output);
}

/// Means, and sums of products about them, over the bands where both slices are finite.
struct Moments {
    count: f64,
    mean_x: f64,
    mean_y: f64,
    xx: f64,
    xy: f64,
}

#[inline(always)]
fn moments<S: Simd>(simd: S, x: &[f64], y: &[f64]) -> Moments {
    // Summing about a real band avoids cancellation, and gives a constant spectrum exactly 0.
    let origin = x.iter().zip(y).find(|(x, y)| x.is_finite() && y.is_finite());
    let (&origin_x, &origin_y) = origin.unwrap_or((&0.0, &0.0));
    let zero = f64x8::splat(simd, 0.0);
    let (mut count, [mut sum_x, mut sum_y, mut xx, mut xy]) = (0, [zero; 4]);
    lanes::visit(
        simd,
        [x, y],
        #[inline(always)]
        |[x, y]| {
            let both = x.is_finite() & y.is_finite();
            let (x, y) = (both.select(x - origin_x, zero), both.select(y - origin_y, zero));
            count += both.to_bitmask().count_ones();
            (sum_x, sum_y, xx, xy) = (sum_x + x, sum_y + y, xx + x * x, xy + x * y);
        },
    );
    let (count, sum_x, sum_y) = (f64::from(count), sum_x.reduce_sum(), sum_y.reduce_sum());
    Moments {
        count,
        mean_x: origin_x + sum_x / count,
        mean_y: origin_y + sum_y / count,
        xx: xx.reduce_sum() - sum_x * sum_x / count,
        xy: xy.reduce_sum() - sum_x * sum_y / count,
    }
}

/// Writes log₁₀(1 / input), to a few units in the last place.
#[simd]
pub(super) fn absorbance<S: Simd>(simd: S, input: &[f64], output: &mut [f64]) {
    const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
    /// An integer written into the fraction of this number is added to it.
    const WHOLE: f64 = (1_u64 << FRACTION_BITS) as f64;
    lanes::map(
        simd,
        [input],
        output,
        #[inline(always)]
        |[value]| {
            // value = m 2^e, with m within a factor √2 of 1.
            let bits = value.to_bits();
            let m = f64x8::from_bits(bits & ((1_u64 << FRACTION_BITS) - 1) | 1.0_f64.to_bits());
            let e = f64x8::from_bits(bits >> FRACTION_BITS | WHOLE.to_bits()) - (WHOLE + 1023.0);
            let high = m.simd_gt(SQRT_2);
            let (m, e) = (high.select(m * 0.5, m), high.select(e + 1.0, e));
            // ln m = 2 (s + s³/3 + s⁵/5 + ...), and |s| < 0.172.
            let s = (m - 1.0) / (m + 1.0);
            let mut series = f64x8::splat(simd, 1.0 / 19.0);
            for odd in [17.0, 15.0, 13.0, 11.0, 9.0, 7.0, 5.0, 3.0, 1.0] {
                series = series * (s * s) + 1.0 / odd;
            }
            let logarithm = e * LOG10_2 + s * series * (2.0 * LOG10_E);
            let defined = value.simd_ge(f64::MIN_POSITIVE) & value.is_finite();
            defined.select(f64x8::splat(simd, 0.0) - logarithm, f64x8::splat(simd, f64::NAN))
        },
    );
}
