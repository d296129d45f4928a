//! Loops over slices, eight values at a time.
//!
//! The width is fixed and nothing is fused, so every processor rounds alike.

use fearless_simd::{f64x8, prelude::*};
use fearless_simd_macros::simd;

pub(crate) const LANES: usize = 8;

#[inline(always)]
pub(crate) fn load<S: Simd>(simd: S, values: &[f64], start: usize) -> f64x8<S> {
    f64x8::from_slice(simd, &values[start..start + LANES])
}

#[inline(always)]
pub(crate) fn store<S: Simd>(vector: f64x8<S>, values: &mut [f64], start: usize) {
    vector.store_slice(&mut values[start..start + LANES]);
}

/// The values left over after the whole vectors, in order, with NaN in the other lanes.
#[inline(always)]
fn leftover<S: Simd>(simd: S, values: &[f64]) -> f64x8<S> {
    let Some(start) = values.len().checked_sub(LANES) else {
        let mut short = [f64::NAN; LANES];
        short[..values.len()].copy_from_slice(values);
        return f64x8::load_array(simd, short);
    };
    let from_end = f64x8::load_array(simd, [7.0, 6.0, 5.0, 4.0, 3.0, 2.0, 1.0, 0.0]);
    let unseen = from_end.simd_lt((values.len() % LANES) as f64);
    unseen.select(load(simd, values, start), f64x8::splat(simd, f64::NAN))
}

/// Gives `visit` every value of equally long slices once. Spare lanes hold NaN.
#[inline(always)]
pub(crate) fn visit<S: Simd, const N: usize>(
    simd: S,
    slices: [&[f64]; N],
    mut visit: impl FnMut([f64x8<S>; N]),
) {
    let length = slices[0].len();
    let mut vectors = [f64x8::splat(simd, 0.0); N];
    for block in 0..length / LANES {
        for (vector, slice) in vectors.iter_mut().zip(&slices) {
            *vector = load(simd, &slice[..length], block * LANES);
        }
        visit(vectors);
    }
    for (vector, slice) in vectors.iter_mut().zip(&slices) {
        *vector = leftover(simd, &slice[..length]);
    }
    visit(vectors);
}

/// Writes `function` of equally long slices to `output`.
#[inline(always)]
pub(crate) fn map<S: Simd, const N: usize>(
    simd: S,
    slices: [&[f64]; N],
    output: &mut [f64],
    function: impl Fn([f64x8<S>; N]) -> f64x8<S>,
) {
    let length = output.len();
    let mut vectors = [f64x8::splat(simd, 0.0); N];
    let Some(last) = length.checked_sub(LANES) else {
        for (vector, slice) in vectors.iter_mut().zip(&slices) {
            *vector = leftover(simd, &slice[..length]);
        }
        return output.copy_from_slice(&function(vectors).as_slice()[..length]);
    };
    for block in 0..length.div_ceil(LANES) {
        // The last vector overlaps the one before it.
        let start = last.min(block * LANES);
        for (vector, slice) in vectors.iter_mut().zip(&slices) {
            *vector = load(simd, &slice[..length], start);
        }
        store(function(vectors), output, start);
    }
}

/// `vector`, with `fill` in the lanes that are not finite.
#[inline(always)]
pub(crate) fn finite_or<S: Simd>(simd: S, vector: f64x8<S>, fill: f64) -> f64x8<S> {
    vector.is_finite().select(vector, f64x8::splat(simd, fill))
}

/// The number of finite values, and the least of them.
#[simd]
pub(crate) fn count_and_least<S: Simd>(simd: S, values: &[f64]) -> (usize, f64) {
    let (mut count, mut least) = (0, f64x8::splat(simd, f64::INFINITY));
    visit(
        simd,
        [values],
        #[inline(always)]
        |[vector]| {
            count += vector.is_finite().to_bitmask().count_ones() as usize;
            least = least.min(finite_or(simd, vector, f64::INFINITY));
        },
    );
    (count, least.reduce_min())
}

/// Where the least finite value first occurs, or 0 if there is none.
#[simd]
pub(crate) fn lowest<S: Simd>(simd: S, values: &[f64]) -> usize {
    let (_, least) = count_and_least(simd, values);
    values.iter().position(|&value| value == least).unwrap_or(0)
}
