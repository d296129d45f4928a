//! Brute force, for rows too wide for a tree. A batch first draws up a shortlist for each query.

use fearless_simd::{Level, dispatch, f64x8, prelude::*};
use fearless_simd_macros::simd;
use ndarray::{Array1, Array2, ArrayView2, Axis};
use orelab_core::{Error, Result};

use super::candidates::{Candidates, LANES};
use super::searcher::Filter;
use super::{Metric, NeighbourIndex};

/// Samples in one matrix product.
const PRODUCT_ROWS: usize = 1024;
/// Numbers in a tile of samples that stays in the cache while a block of queries passes over it.
const TILE_VALUES: usize = 1 << 15;

/// What the Euclidean shortlist needs. Centring keeps the products' rounding small.
#[derive(Clone, Debug, Default)]
pub(super) struct Scan {
    mean: Array1<f64>,
    centred: Array2<f64>,
    squared_norms: Vec<f64>,
}

impl Scan {
    pub fn new(samples: ArrayView2<'_, f64>, metric: Metric) -> Self {
        let (Metric::Euclidean, Some(mean)) = (metric, samples.mean_axis(Axis(0))) else {
            return Self::default();
        };
        let centred = &samples - &mean;
        Self { mean, squared_norms: squared_norms(&centred), centred }
    }

    /// For each query, a few samples among which its `wanted` nearest within `bound` must be.
    pub fn shortlists(
        &self,
        index: &NeighbourIndex,
        queries: ArrayView2<'_, f64>,
        wanted: usize,
        bound: f64,
    ) -> Result<Vec<Vec<u32>>> {
        let mut lists = vec![Shortlist::new(wanted, bound); queries.nrows()];
        match index.metric {
            Metric::Euclidean => self.screen_by_products(queries, &mut lists)?,
            Metric::Manhattan => screen_by_tiles(index, queries, &mut lists),
        }
        Ok(lists.into_iter().map(Shortlist::finish).collect())
    }

    /// Uses |a - b|² = |a|² + |b|² - 2 a·b, widened by a bound on its rounding.
    fn screen_by_products(
        &self,
        queries: ArrayView2<'_, f64>,
        lists: &mut [Shortlist],
    ) -> Result<()> {
        let queries = &queries - &self.mean;
        let query_norms = squared_norms(&queries);
        let rounding = 4.0 * (queries.ncols() + 8) as f64 * f64::EPSILON;
        let level = Level::new();
        for (tile, samples) in self.centred.axis_chunks_iter(Axis(0), PRODUCT_ROWS).enumerate() {
            let products = orelab_linalg::matmul(&queries, &samples.t()).map_err(Error::other)?;
            let first = tile * PRODUCT_ROWS;
            for ((list, own), products) in lists.iter_mut().zip(&query_norms).zip(products.rows()) {
                let pairs = products.iter().zip(&self.squared_norms[first..]);
                for (sample, (product, norm)) in (first..).zip(pairs) {
                    let key = own + norm - 2.0 * product;
                    let slack = rounding * (own + norm) + f64::MIN_POSITIVE;
                    list.offer(level, key - slack, key + slack, sample);
                }
            }
        }
        Ok(())
    }
}

fn squared_norms(rows: &Array2<f64>) -> Vec<f64> {
    rows.outer_iter().map(|row| row.dot(&row)).collect()
}

fn screen_by_tiles(index: &NeighbourIndex, queries: ArrayView2<'_, f64>, lists: &mut [Shortlist]) {
    let (level, tile) = (Level::new(), TILE_VALUES.div_ceil(index.columns));
    let queries: Vec<Vec<f64>> = queries.outer_iter().map(|query| query.to_vec()).collect();
    for first in (0..index.sample_count()).step_by(tile) {
        for (list, query) in lists.iter_mut().zip(&queries) {
            for sample in first..index.sample_count().min(first + tile) {
                let key = dispatch!(level, simd => key(simd, index, sample, query));
                list.offer(level, key, key, sample);
            }
        }
    }
}

/// Samples whose keys are known only to lie in an interval.
#[derive(Clone)]
struct Shortlist {
    upper: Candidates<'static>,
    lower: Vec<(f64, u32)>,
}

impl Shortlist {
    fn new(wanted: usize, bound: f64) -> Self {
        let mut upper = Candidates::new(wanted, None);
        upper.restart(bound);
        Self { upper, lower: Vec::new() }
    }

    #[inline(always)]
    fn offer(&mut self, level: Level, lower: f64, upper: f64, sample: usize) {
        // An overflow gives NaN, which stays on the list for the exact key to decide.
        if lower > self.upper.bound {
            return;
        }
        self.lower.push((lower, sample as u32));
        self.upper.offer(upper.abs(), sample);
        if self.upper.is_due() {
            self.settle(level);
        }
    }

    fn settle(&mut self, level: Level) {
        dispatch!(level, simd => self.upper.settle(simd));
    }

    fn finish(mut self) -> Vec<u32> {
        self.settle(Level::new());
        self.lower.retain(|&(lower, _)| lower <= self.upper.bound || lower.is_nan());
        self.lower.into_iter().map(|(_, sample)| sample).collect()
    }
}

/// Sums in eight fixed lanes, so that every processor rounds alike.
#[simd]
fn key<S: Simd>(simd: S, index: &NeighbourIndex, sample: usize, query: &[f64]) -> f64 {
    let is_manhattan = index.metric == Metric::Manhattan;
    let (values, last_values) = index.point(sample).as_chunks::<LANES>();
    let (query, last_query) = query.as_chunks::<LANES>();
    let mut sums = f64x8::splat(simd, 0.0);
    for (values, query) in values.iter().zip(query) {
        let gap = f64x8::load_array_ref(simd, values) - f64x8::load_array_ref(simd, query);
        sums += if is_manhattan { gap.abs() } else { gap * gap };
    }
    let gaps = last_values.iter().zip(last_query).map(|(value, at)| value - at);
    let last = gaps.map(|gap| if is_manhattan { gap.abs() } else { gap * gap });
    sums.to_array().into_iter().chain(last).sum()
}

/// Leaves in `candidates` the best of the shortlist, or of all samples if there is none.
#[simd]
pub(super) fn scan<S: Simd>(
    simd: S,
    index: &NeighbourIndex,
    query: &[f64],
    shortlist: Option<&[u32]>,
    filter: Option<&Filter<'_>>,
    candidates: &mut Candidates<'_>,
) {
    for at in 0..shortlist.map_or(index.sample_count(), <[u32]>::len) {
        let sample = shortlist.map_or(at, |shortlist| shortlist[at] as usize);
        let key = key(simd, index, sample, query);
        if filter.is_none_or(|filter| filter.admits(key, sample, index.point(sample), query)) {
            candidates.offer(key, sample);
        }
        if candidates.is_due() {
            candidates.settle(simd);
        }
    }
    candidates.settle(simd);
}
