//! One pass over the features that serves every fold: `X D`, then `Wᵀ X` for weights `W` made from
//! it. Both products use a block of rows while it is in cache, so `X` is read from memory once.

use std::array::from_fn;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use fearless_simd_macros::simd;
use ndarray::{Array2, ArrayView2, Axis};
use rayon::prelude::*;

/// Rows in a block.
const BLOCK: usize = 16;
/// Folds whose sums are kept in registers together, against [`TILE`] vectors of features.
const FOLDS: usize = 5;
const TILE: usize = 4;
/// Values in a stripe, the piece that a thread takes. Stripes fix the order of summing, so they
/// follow the size of the features alone.
const STRIPE_VALUES: usize = 1 << 20;
const MOST_STRIPES: usize = 32;

/// Gives a row's weight for each output, from its number and its score along each direction.
pub(super) type Weigh<'a> = &'a (dyn Fn(usize, &[f64], &mut [f64]) + Sync);

/// What to work out. Every row is first measured from the first row, which keeps the digits of
/// columns with a large mean, and makes a constant column exactly 0.
#[derive(Clone, Copy)]
pub(super) struct Sweep<'a> {
    /// Row-major, as are the directions.
    pub features: ArrayView2<'a, f64>,
    /// Whether to square each value.
    pub squared: bool,
    pub directions: ArrayView2<'a, f64>,
    pub outputs: usize,
    pub weigh: Weigh<'a>,
}

impl Sweep<'_> {
    /// Each row's score along each direction, and for each output the weighted sum of the rows.
    pub fn run(self, level: Level) -> (Array2<f64>, Array2<f64>) {
        let (rows, columns) = self.features.dim();
        let stripes = (rows * columns / STRIPE_VALUES).clamp(2, MOST_STRIPES).next_power_of_two();
        let height = rows.div_ceil(stripes).next_multiple_of(BLOCK);
        let mut scores = Array2::zeros((rows, self.directions.nrows()));
        let stripes = scores.axis_chunks_iter_mut(Axis(0), height).into_par_iter().enumerate();
        let sums: Vec<Array2<f64>> = stripes
            .map(|(index, mut scores)| {
                let rows = index * height..index * height + scores.nrows();
                let scores = scores.as_slice_mut().expect("the scores are row-major");
                dispatch!(level, simd => stripe(simd, self, rows, scores))
            })
            .collect();
        (scores, sums.into_iter().reduce(|all, part| all + part).unwrap_or_default())
    }
}

#[simd]
fn stripe<S: Simd>(
    simd: S,
    sweep: Sweep<'_>,
    rows: std::ops::Range<usize>,
    scores: &mut [f64],
) -> Array2<f64> {
    let (columns, count) = (sweep.features.ncols(), sweep.directions.nrows());
    let width = columns.div_ceil(S::f64s::LEN).next_multiple_of(TILE);
    let zeros = |lines: usize| vec![S::f64s::splat(simd, 0.0); lines * width];
    let features = sweep.features.to_slice().expect("the features are row-major");
    let (mut origin, mut directions) = (zeros(1), zeros(count));
    load(simd, &mut origin, &features[..columns], |value, _| value);
    let lines = sweep.directions.to_slice().expect("the directions are row-major");
    for (to, from) in directions.chunks_exact_mut(width).zip(lines.chunks_exact(columns)) {
        load(simd, to, from, |value, _| value);
    }

    let (mut block, mut sums) = (zeros(BLOCK), zeros(sweep.outputs));
    let (mut along, mut weights) = (vec![[0.0; BLOCK]; count], vec![[0.0; BLOCK]; sweep.outputs]);
    let mut row_weights = vec![0.0; sweep.outputs];
    for first in rows.clone().step_by(BLOCK) {
        let filled = BLOCK.min(rows.end - first);
        let lines = features[first * columns..].chunks_exact(columns).take(filled);
        for (to, from) in block.chunks_exact_mut(width).zip(lines) {
            load(simd, to, from, |value, at| value - origin[at]);
            if sweep.squared {
                to.iter_mut().for_each(|value| *value *= *value);
            }
        }

        let ahead = &mut Ahead(features[(first + filled) * columns..].as_ptr());
        let (together, alone) = along.as_chunks_mut::<FOLDS>();
        let (many, few) = directions.split_at(together.len() * FOLDS * width);
        for (along, directions) in together.iter_mut().zip(many.chunks(FOLDS * width)) {
            project(simd, &block, directions, along, ahead);
        }
        for (along, direction) in alone.iter_mut().zip(few.chunks(width)) {
            project(simd, &block, direction, std::array::from_mut(along), ahead);
        }

        weights.fill([0.0; BLOCK]);
        for row in 0..filled {
            let scores = &mut scores[(first + row - rows.start) * count..][..count];
            scores.iter_mut().zip(&along).for_each(|(score, along)| *score = along[row]);
            (sweep.weigh)(first + row, scores, &mut row_weights);
            weights.iter_mut().zip(&row_weights).for_each(|(to, weight)| to[row] = *weight);
        }

        let (together, alone) = weights.as_chunks::<FOLDS>();
        let (many, few) = sums.split_at_mut(together.len() * FOLDS * width);
        for (weights, sums) in together.iter().zip(many.chunks_mut(FOLDS * width)) {
            accumulate(simd, &block, weights, sums, ahead);
        }
        for (weights, sums) in alone.iter().zip(few.chunks_mut(width)) {
            accumulate(simd, &block, std::array::from_ref(weights), sums, ahead);
        }
    }

    let mut unpadded = Vec::with_capacity(sweep.outputs * width * S::f64s::LEN);
    for (index, line) in sums.chunks_exact(width).enumerate() {
        line.iter().for_each(|vector| unpadded.extend_from_slice(vector.as_slice()));
        unpadded.truncate((index + 1) * columns);
    }
    Array2::from_shape_vec((sweep.outputs, columns), unpadded).expect("the sums fill whole rows")
}

/// The features that come next. Fetching them during the products hides the wait for memory, which
/// would otherwise take as long as the arithmetic.
struct Ahead(*const f64);

impl Ahead {
    /// Asks for one more vector's worth.
    #[inline(always)]
    fn fetch<S: Simd>(&mut self) {
        #[cfg(target_arch = "x86_64")]
        #[allow(unsafe_code)]
        // SAFETY: a prefetch is a hint that cannot fault, at any address, and x86-64 always has it.
        unsafe {
            use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
            _mm_prefetch::<_MM_HINT_T1>(self.0.cast());
        }
        self.0 = self.0.wrapping_add(S::f64s::LEN);
    }
}

/// Packs `from` into vectors, passing each, with its position, through `adjust`.
#[inline(always)]
fn load<S: Simd>(
    simd: S,
    to: &mut [S::f64s],
    from: &[f64],
    adjust: impl Fn(S::f64s, usize) -> S::f64s,
) {
    let whole = from.chunks_exact(S::f64s::LEN);
    let (last, rest) = (whole.len(), whole.remainder());
    for (at, (to, from)) in to.iter_mut().zip(whole).enumerate() {
        *to = adjust(S::f64s::from_slice(simd, from), at);
    }
    if !rest.is_empty() {
        to[last] = adjust(S::f64s::from_fn(simd, |at| rest.get(at).copied().unwrap_or(0.0)), last);
    }
}

/// The dot product of each of `N` directions with each row of the block.
#[simd]
fn project<S: Simd, const N: usize>(
    simd: S,
    block: &[S::f64s],
    directions: &[S::f64s],
    along: &mut [[f64; BLOCK]; N],
    ahead: &mut Ahead,
) {
    let width = block.len() / BLOCK;
    let directions: [&[S::f64s]; N] = from_fn(|line| &directions[line * width..][..width]);
    for first in (0..BLOCK).step_by(TILE) {
        let rows: [&[S::f64s]; TILE] = from_fn(|row| &block[(first + row) * width..][..width]);
        let mut sums = [[S::f64s::splat(simd, 0.0); TILE]; N];
        for at in 0..width {
            ahead.fetch::<S>();
            for (sums, direction) in sums.iter_mut().zip(directions) {
                for (sum, row) in sums.iter_mut().zip(rows) {
                    *sum = row[at].mul_add(direction[at], *sum);
                }
            }
        }
        for (along, sums) in along.iter_mut().zip(sums) {
            for (score, sum) in along[first..].iter_mut().zip(sums) {
                *score = sum.reduce_sum();
            }
        }
    }
}

/// Adds the rows of the block, under each of `N` sets of weights, to that set's sum.
#[simd]
fn accumulate<S: Simd, const N: usize>(
    simd: S,
    block: &[S::f64s],
    weights: &[[f64; BLOCK]; N],
    sums: &mut [S::f64s],
    ahead: &mut Ahead,
) {
    let (block, sums) = (block.as_chunks::<TILE>().0, sums.as_chunks_mut::<TILE>().0);
    let tiles = block.len() / BLOCK;
    for at in 0..tiles {
        let mut tile: [[S::f64s; TILE]; N] = from_fn(|line| sums[line * tiles + at]);
        for row in 0..BLOCK {
            ahead.fetch::<S>();
            let values = block[row * tiles + at];
            for (sums, weights) in tile.iter_mut().zip(weights) {
                let weight = S::f64s::splat(simd, weights[row]);
                for (sum, value) in sums.iter_mut().zip(values) {
                    *sum = value.mul_add(weight, *sum);
                }
            }
        }
        for (line, tile) in tile.into_iter().enumerate() {
            sums[line * tiles + at] = tile;
        }
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    #[test]
    fn every_level_gives_the_plain_products() {
        let wave = |(row, column)| ((row * 31 + column * column) as f64).sin();
        for (rows, columns, count) in [(1, 1, 1), (37, 45, 7), (300, 1001, 5)] {
            let features = Array2::from_shape_fn((rows, columns), wave);
            let directions = Array2::from_shape_fn((count, columns), wave) / columns as f64;
            let shifted = &features - &features.row(0);
            let expected = shifted.dot(&directions.t());
            let sweep = Sweep {
                features: features.view(),
                squared: false,
                directions: directions.view(),
                outputs: count,
                weigh: &|_, scores, weights| weights.copy_from_slice(scores),
            };
            for (scores, sums) in [Level::new(), Level::baseline()].map(|level| sweep.run(level)) {
                assert_abs_diff_eq!(scores, expected, epsilon = 1e-12);
                assert_abs_diff_eq!(sums, expected.t().dot(&shifted), epsilon = 1e-10);
            }
        }
    }
}
