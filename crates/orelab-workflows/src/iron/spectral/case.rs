//! Weighing every triple of endmembers under one account of the misfit, eight spectra at a time.

use fearless_simd::{Level, dispatch, f64x8, prelude::*};
use fearless_simd_macros::simd;
use ndarray::Array2;

use super::posterior::{Hypothesis, Posterior};
use super::unmixing::product;
use crate::iron::Result;

pub(super) const LANES: usize = 8;

/// A scenario at one noise, prepared for one set of bins.
pub(super) struct Case {
    /// Gives a whitened profile, followed by its product with each whitened member.
    pub map: Array2<f64>,
    /// What it gives for the scenario's mean misfit.
    pub mapped_mean: Vec<f64>,
    pub prior_product: f64,
    pub prior_square: f64,
    pub triples: Vec<Triple>,
}

pub(super) struct Triple {
    pub members: [usize; 3],
    pub covariance: [[f64; 3]; 3],
    pub log_weight: f64,
}

impl Case {
    /// Adds the hypotheses that count to each row's posterior. The rows are a multiple of [`LANES`].
    pub fn weigh(
        &self,
        level: Level,
        observed: &Array2<f64>,
        posteriors: &mut [Posterior],
    ) -> Result<()> {
        let mapped = product(&self.map, &observed.t())?;
        let mapped = mapped.as_slice().expect("a product is row-major").as_chunks().0;
        dispatch!(level, simd => weigh(simd, self, mapped, posteriors.as_chunks_mut().0));
        Ok(())
    }
}

#[inline(always)]
fn dot<S: Simd>(a: &[f64x8<S>; 3], b: [f64; 3]) -> f64x8<S> {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// `mapped` has a vector for each group of spectra, for one row of the case's map after another.
#[simd]
fn weigh<S: Simd>(
    simd: S,
    case: &Case,
    mapped: &[[f64; LANES]],
    groups: &mut [[Posterior; LANES]],
) {
    let (stride, mut products) = (groups.len(), Vec::new());
    for (group, posteriors) in groups.iter_mut().enumerate() {
        let mut square = f64x8::splat(simd, case.prior_square);
        products.clear();
        for (row, &mean) in case.mapped_mean.iter().enumerate() {
            let value = f64x8::load_array_ref(simd, &mapped[row * stride + group]) - mean;
            if row < case.map.ncols() {
                square += value * value;
            } else {
                products.push(value + case.prior_product);
            }
        }
        let mut floors = posteriors.each_ref().map(Posterior::floor);
        for &Triple { members: [a, b, c], covariance, log_weight } in &case.triples {
            let right = [products[a], products[b], products[c]];
            let mean = [
                dot(&right, covariance[0]),
                dot(&right, covariance[1]),
                dot(&right, covariance[2]),
            ];
            let chi_square =
                square - (mean[0] * right[0] + mean[1] * right[1] + mean[2] * right[2]);
            let log_weight = chi_square * -0.5 + log_weight;
            let mut counting =
                log_weight.simd_gt(f64x8::load_array_ref(simd, &floors)).to_bitmask();
            while counting != 0 {
                let lane = counting.trailing_zeros() as usize % LANES;
                posteriors[lane].add(Hypothesis {
                    log_weight: log_weight[lane],
                    chi_square: chi_square[lane],
                    mean: [mean[0][lane], mean[1][lane], mean[2][lane]],
                    covariance,
                });
                floors[lane] = posteriors[lane].floor();
                counting &= counting - 1;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_level_gives_the_same_posteriors() {
        let wavy = |(row, column): (usize, usize)| ((3 * row + column * column) as f64).sin();
        let covariance = [[0.02, 0.0, 0.0], [0.0, 0.03, 0.0], [0.0, 0.0, 0.01]];
        let triple = |first| Triple { members: [first, 2, 3], covariance, log_weight: 0.0 };
        let case = Case {
            map: Array2::from_shape_fn((9, 5), wavy),
            mapped_mean: vec![0.1; 9],
            prior_product: 10.0,
            prior_square: 10.0,
            triples: vec![triple(0), triple(1)],
        };
        let observed = Array2::from_shape_fn((2 * LANES, 5), wavy);
        let [native, baseline] = [Level::new(), Level::baseline()].map(|level| {
            let mut posteriors = vec![Posterior::EMPTY; 2 * LANES];
            case.weigh(level, &observed, &mut posteriors).unwrap();
            Vec::from_iter(posteriors.iter().map(Posterior::summary))
        });
        assert_eq!(native, baseline);
        assert_ne!(native[0], native[1]);
    }
}
