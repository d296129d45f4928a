//! Many queries at once, on the caller's rayon pool.

use ndarray::{ArrayRef2, s};
use orelab_core::{Error, Monitor, Result};
use rayon::prelude::*;

use super::index::Structure;
use super::{NeighbourIndex, Neighbours, Search, spatial_order};

/// The most queries that one task puts in spatial order.
const TREE_BLOCK: usize = 1 << 14;
/// The most queries in one matrix product.
const SCAN_BLOCK: usize = 256;
/// Entries in a table: 24 GB of them.
const MAX_TABLE: usize = 1 << 31;

/// The neighbours of every query of a batch.
#[derive(Clone, Debug, PartialEq)]
pub struct NeighbourTable {
    width: usize,
    counts: Vec<usize>,
    samples: Vec<u32>,
    distances: Vec<f64>,
}

impl NeighbourTable {
    /// The neighbours of one query.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn row(&self, query: usize) -> Neighbours<'_> {
        let found = query * self.width..query * self.width + self.counts[query];
        Neighbours { samples: &self.samples[found.clone()], distances: &self.distances[found] }
    }

    /// The neighbours of each query in turn.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = Neighbours<'_>> {
        (0..self.counts.len()).map(|query| self.row(query))
    }
}

impl NeighbourIndex {
    /// Finds and keeps the neighbours of each row of `queries`. Where a summary of them will do,
    /// [`for_each`](Self::for_each) is quicker.
    ///
    /// # Errors
    /// Those of [`searcher`](Self::searcher), a wrong width, or over 2³¹ neighbours in all.
    pub fn table(&self, queries: &ArrayRef2<f64>, search: Search) -> Result<NeighbourTable> {
        let width = self.searcher(search)?.candidates.wanted;
        let size = width.saturating_mul(queries.nrows());
        if size > MAX_TABLE {
            let (what, advice) = ("the number of neighbours to keep", "ask for fewer at a time");
            return Err(Error::TooLarge { what, size, limit: MAX_TABLE, advice });
        }
        let mut counts = vec![0; queries.nrows()];
        let (mut samples, mut distances) = (vec![0; size], vec![0.0; size]);
        let rows = self.block_rows(queries)?;
        let lists =
            samples.par_chunks_mut(rows * width).zip(distances.par_chunks_mut(rows * width));
        let blocks = counts.par_chunks_mut(rows).zip(lists).enumerate();
        blocks.try_for_each(|(block, (counts, (samples, distances)))| {
            let queries = queries.slice(s![block * rows..block * rows + counts.len(), ..]);
            self.visit_block(&queries, search, &mut |row, found| {
                counts[row] = found.samples.len();
                samples[row * width..][..counts[row]].copy_from_slice(found.samples);
                distances[row * width..][..counts[row]].copy_from_slice(found.distances);
            })
        })?;
        Ok(NeighbourTable { width, counts, samples, distances })
    }

    /// Calls `visit` with each query's row number, its neighbours and its share of `answers`, which
    /// are divided equally among the queries. Calls come in parallel, and in no fixed order.
    ///
    /// # Errors
    /// Those of [`searcher`](Self::searcher), a wrong width, `answers` that do not divide among
    /// the queries, or cancellation.
    ///
    /// ```
    /// use ndarray::array;
    /// use orelab_numeric::neighbours::{Metric, NeighbourIndex, Search};
    ///
    /// let index = NeighbourIndex::new(&array![[0.0], [1.0], [5.0]], Metric::Manhattan)?;
    /// let (queries, mut gaps) = (array![[4.0], [1.5]], [0.0; 2]);
    /// index.for_each(&queries, Search::nearest(1), Default::default(), &mut gaps, |_, near, gap| {
    ///     gap[0] = near.distances[0];
    /// })?;
    /// assert_eq!(gaps, [1.0, 0.5]);
    /// # Ok::<(), orelab_core::Error>(())
    /// ```
    pub fn for_each<T: Send>(
        &self,
        queries: &ArrayRef2<f64>,
        search: Search,
        monitor: Monitor<'_>,
        answers: &mut [T],
        visit: impl Fn(usize, Neighbours<'_>, &mut [T]) + Sync,
    ) -> Result<()> {
        let rows = self.block_rows(queries)?;
        let width = answers.len().checked_div(queries.nrows()).unwrap_or(1).max(1);
        let divides = answers.len() == width * queries.nrows();
        Error::require(
            divides,
            "the number of answers",
            answers.len(),
            "a multiple of the queries",
        )?;
        let task = monitor.task("neighbours", queries.nrows());
        answers.par_chunks_mut(rows * width).enumerate().try_for_each(|(block, answers)| {
            let (first, count) = (block * rows, answers.len() / width);
            let queries = queries.slice(s![first..first + count, ..]);
            self.visit_block(&queries, search, &mut |row, found| {
                visit(first + row, found, &mut answers[row * width..][..width]);
            })?;
            Ok(task.advance(count)?)
        })
    }

    fn block_rows(&self, queries: &ArrayRef2<f64>) -> Result<usize> {
        self.check_width(queries.ncols())?;
        let share = queries.nrows().div_ceil(2 * rayon::current_num_threads());
        Ok(match self.structure {
            Structure::Tree(_) => share.clamp(64, TREE_BLOCK),
            Structure::Scan(_) => share.clamp(16, SCAN_BLOCK),
        })
    }

    fn visit_block(
        &self,
        queries: &ArrayRef2<f64>,
        search: Search,
        visit: &mut dyn FnMut(usize, Neighbours<'_>),
    ) -> Result<()> {
        let mut searcher = self.searcher(search)?;
        let queries = queries.as_standard_layout();
        let values = queries.as_slice().unwrap_or_default();
        let query = |row: usize| &values[row * self.columns..][..self.columns];
        match &self.structure {
            Structure::Scan(scan) if searcher.candidates.quota.is_none() => {
                let wanted = searcher.candidates.wanted;
                let shortlists = scan.shortlists(self, queries.view(), wanted, searcher.bound)?;
                for (row, shortlist) in shortlists.iter().enumerate() {
                    visit(row, searcher.answer(query(row), None, Some(shortlist)));
                }
            }
            _ => {
                for row in spatial_order(&queries) {
                    visit(row, searcher.answer(query(row), None, None));
                }
            }
        }
        Ok(())
    }
}
