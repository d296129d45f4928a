//! Brute force, for rows too wide for a tree. A batch first draws up a shortlist for each query.

use fearless_simd::{Level, dispatch, f64x8, prelude::*};
use fearless_simd_macros::simd;
use ndarray::{Array2, ArrayView2, Axis, aview1, s};
use orelab_core::{Error, Result};
use rayon::prelude::*;

use super::candidates::{Candidates, LANES};
use super::searcher::Filter;
use super::{Metric, NeighbourIndex};

/// Samples in one matrix product.
const PRODUCT_ROWS: usize = 1024;
/// Numbers in a tile of samples that stays in the cache while a block of queries passes over it.
const TILE_VALUES: usize = 1 << 15;

/// Neighbouring columns that are summed for a rough look at smooth rows, such as spectra.
const POOL: usize = 16;
/// Samples that try out pooling, each by asking for this many neighbours.
const PROBES: usize = 8;
/// An exact distance costs about as much as this many in a matrix product.
const EXACT_COST: usize = 10;

/// What the Euclidean shortlist needs. Centring keeps the products' rounding small.
#[derive(Clone, Debug, Default)]
pub(super) struct Scan {
    centre: Vec<f64>,
    pool: usize,
    samples: Sketches,
}

/// Centred rows, each projected on its sums over runs of columns.
#[derive(Clone, Debug, Default)]
struct Sketches {
    projected: Array2<f64>,
    /// Each row's squared length, and a bound on the length of what its projection leaves out.
    lengths: Vec<(f64, f64)>,
}

impl Sketches {
    /// `rows` are row-major.
    fn new(rows: ArrayView2<'_, f64>, centre: &[f64], pool: usize) -> Self {
        let width = centre.len().div_ceil(pool);
        let mut projected = orelab_memory::matrix(rows.nrows(), width);
        let sketch = |centred: &mut Vec<f64>, (to, row): (&mut [f64], &[f64])| {
            centred.clear();
            centred.extend(row.iter().zip(centre).map(|(value, centre)| value - centre));
            let square = |values: &[f64]| aview1(values).dot(&aview1(values));
            if pool == 1 {
                to.copy_from_slice(centred);
                return (square(to), 0.0);
            }
            for (to, run) in to.iter_mut().zip(centred.chunks(pool)) {
                *to = aview1(run).sum() / (run.len() as f64).sqrt();
            }
            let whole = square(centred);
            (whole, (whole - square(to) + rounding(centre.len()) * whole).abs().sqrt())
        };
        let from = rows.to_slice().expect("row-major").par_chunks(centre.len());
        let to = projected.as_slice_mut().expect("a new array").par_chunks_mut(width);
        let lengths = to.zip(from).with_min_len(64).map_init(Vec::new, sketch).collect();
        Self { projected, lengths }
    }
}

/// A bound on the relative error of a sum of products over so many columns.
fn rounding(columns: usize) -> f64 {
    4.0 * (columns + 8) as f64 * f64::EPSILON
}

impl Scan {
    /// `samples` are row-major. Columns are pooled if that still rules out most samples.
    pub fn new(samples: ArrayView2<'_, f64>, metric: Metric) -> Result<Self> {
        let count = samples.nrows();
        let some = |wanted: usize| samples.slice(s![..;count.div_ceil(wanted), ..]);
        let (Metric::Euclidean, Some(centre)) = (metric, some(256).mean_axis(Axis(0))) else {
            return Ok(Self::default());
        };
        let centre = centre.to_vec();
        let pooled = |pool| Self {
            samples: Sketches::new(samples, &centre, pool),
            centre: centre.clone(),
            pool,
        };
        let (rough, probes) = (pooled(POOL), some(PROBES));
        let mut lists = vec![Shortlist::new(PROBES, f64::INFINITY); probes.nrows()];
        rough.screen_by_products(probes.as_standard_layout().view(), &mut lists)?;
        let kept: usize = lists.into_iter().map(|list| list.finish().len()).sum();
        Ok(if kept * EXACT_COST < probes.nrows() * count { rough } else { pooled(1) })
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

    /// Uses |a - b|² = |a|² + |b|² - 2 a·b, widened by bounds on its rounding and on the part of
    /// a·b that the projections leave out.
    fn screen_by_products(
        &self,
        queries: ArrayView2<'_, f64>,
        lists: &mut [Shortlist],
    ) -> Result<()> {
        let queries = Sketches::new(queries, &self.centre, self.pool);
        let (level, rounding) = (Level::new(), rounding(self.centre.len()));
        let tiles = self.samples.projected.axis_chunks_iter(Axis(0), PRODUCT_ROWS);
        for (first, samples) in (0..).step_by(PRODUCT_ROWS).zip(tiles) {
            let products =
                orelab_linalg::matmul(&queries.projected, &samples.t()).map_err(Error::other)?;
            let rows = lists.iter_mut().zip(&queries.lengths).zip(products.rows());
            for ((list, (own, own_rest)), products) in rows {
                let pairs = products.iter().zip(&self.samples.lengths[first..]);
                for (sample, (product, (norm, rest))) in (first..).zip(pairs) {
                    let key = own + norm - 2.0 * product;
                    let slack = rounding * (own + norm) + 2.0 * own_rest * rest + f64::MIN_POSITIVE;
                    list.offer(level, key - slack, key + slack, sample);
                }
            }
        }
        Ok(())
    }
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

#[cfg(test)]
mod tests {
    use orelab_core::random::stream;
    use rand::RngExt;

    use super::super::Search;
    use super::super::index::Structure;
    use super::*;

    #[test]
    fn only_smooth_rows_are_pooled_and_no_neighbour_is_lost() {
        let mut random = stream(0, 0);
        for (noise, pool) in [(0.0, POOL), (0.02, POOL), (5.0, 1)] {
            let waves = Array2::from_shape_simple_fn((700, 3), || random.random::<f64>());
            let rows = Array2::from_shape_fn((700, 203), |(row, band)| {
                let wave = |k| waves[[row, k]] * (band as f64 * (k + 1) as f64 / 60.0).cos();
                (0..3).map(wave).sum::<f64>() + noise * random.random::<f64>()
            });
            let (queries, samples) = rows.view().split_at(Axis(0), 100);
            let index = NeighbourIndex::new(&samples, Metric::Euclidean).unwrap();
            assert!(matches!(&index.structure, Structure::Scan(scan) if scan.pool == pool));
            let batch = index.table(&queries, Search::nearest(5)).unwrap();
            let mut unscreened = index.searcher(Search::nearest(5)).unwrap();
            for (query, found) in queries.rows().into_iter().zip(batch.rows()) {
                assert_eq!(found.samples, unscreened.find(&query.to_vec()).unwrap().samples);
            }
        }
    }
}
