use fearless_simd::{Level, dispatch};
use orelab_core::{Error, Result};
use serde::{Deserialize, Serialize};

use super::candidates::{Candidates, Quota};
use super::index::Structure;
use super::scan::scan;
use super::tree::{Pending, Walk, walk};
use super::{Metric, NeighbourIndex};

const OCTANTS: usize = 8;

/// Which neighbours are wanted.
///
/// Samples are taken nearest first, passing over any that would break a cap, until there are
/// enough or none is left within the radius.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Search {
    count: usize,
    radius: Option<f64>,
    per_group: Option<usize>,
    per_octant: Option<usize>,
}

impl Search {
    /// The `count` nearest samples, or all of them if there are fewer.
    pub fn nearest(count: usize) -> Self {
        Self { count, radius: None, per_group: None, per_octant: None }
    }

    /// Only samples at this distance or less.
    pub fn within(self, radius: f64) -> Self {
        Self { radius: Some(radius), ..self }
    }

    /// At most `cap` from one group. An index [without groups](NeighbourIndex::with_groups)
    /// counts each sample as its own.
    pub fn per_group(self, cap: usize) -> Self {
        Self { per_group: Some(cap), ..self }
    }

    /// At most `cap` from each octant around the query, or quadrant in two columns. A sample level
    /// with the query in some column counts as above it.
    pub fn per_octant(self, cap: usize) -> Self {
        Self { per_octant: Some(cap), ..self }
    }

    fn check(&self, columns: usize) -> Result<()> {
        Error::require(self.count > 0, "neighbours", self.count, "at least 1")?;
        let radius = self.radius.unwrap_or(0.0);
        Error::require(radius >= 0.0, "the search radius", radius, "0 or more")?;
        Error::require(self.per_group != Some(0), "the cap per group", 0, "at least 1")?;
        Error::require(self.per_octant != Some(0), "the cap per octant", 0, "at least 1")?;
        let has_octants = self.per_octant.is_none() || columns <= 3;
        Error::require(has_octants, "the number of columns", columns, "at most 3 for octants")
    }

    /// The largest key whose distance, as reported, is within the radius.
    fn bound(&self, metric: Metric) -> f64 {
        let radius = self.radius.unwrap_or(f64::MAX).min(f64::MAX);
        if metric == Metric::Manhattan {
            return radius;
        }
        let mut bound = (radius * radius).min(f64::MAX);
        while bound.next_up().sqrt() <= radius {
            bound = bound.next_up();
        }
        bound
    }
}

/// One query's neighbours, nearest first.
///
/// There are none for a query that is not finite, and a sample is out of reach if its distance
/// overflows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Neighbours<'a> {
    /// Their rows among the indexed samples.
    pub samples: &'a [u32],
    /// Their distances from the query.
    pub distances: &'a [f64],
}

/// What rules samples out, besides distance and the cap per group.
pub(super) struct Filter<'a> {
    eligible: Option<&'a dyn Fn(usize) -> bool>,
    /// The last key and sample that each octant may give.
    octant_limits: Option<[(f64, usize); OCTANTS]>,
}

fn octant(point: &[f64], query: &[f64]) -> usize {
    point.iter().zip(query).fold(0, |octant, (value, at)| 2 * octant + usize::from(value >= at))
}

impl Filter<'_> {
    #[inline]
    pub fn admits(&self, key: f64, sample: usize, point: &[f64], query: &[f64]) -> bool {
        self.octant_limits.as_ref().is_none_or(|last| (key, sample) <= last[octant(point, query)])
            && self.eligible.is_none_or(|eligible| eligible(sample))
    }

    /// Whether a box, given as each column's low and high, touches an octant that is open at `key`.
    #[inline]
    pub fn reaches(&self, key: f64, sides: impl Iterator<Item = [f64; 2]>, query: &[f64]) -> bool {
        let Some(limits) = &self.octant_limits else { return true };
        let (lowest, highest) = sides.zip(query).fold((0, 0), |corners, ([low, high], &at)| {
            (2 * corners.0 + usize::from(low >= at), 2 * corners.1 + usize::from(high >= at))
        });
        (0..OCTANTS)
            .any(|it| it & lowest == lowest && it | highest == highest && key <= limits[it].0)
    }
}

/// The workspace of one thread's searches. Each starts from the answer to the last, so it is
/// quickest when queries come in [spatial order](super::spatial_order).
///
/// ```
/// use ndarray::array;
/// use orelab_numeric::neighbours::{Metric, NeighbourIndex, Search};
///
/// let index = NeighbourIndex::new(&array![[1.0], [2.0], [3.0], [20.0]], Metric::Euclidean)?;
/// let index = index.with_groups(&[7, 7, 7, 9])?;
/// let mut searcher = index.searcher(Search::nearest(3).per_group(2))?;
/// assert_eq!(searcher.find(&[0.0])?.samples, [0, 1, 3]);
/// assert_eq!(searcher.find_among(&[0.0], &|sample| sample != 0)?.samples, [1, 2, 3]);
/// # Ok::<(), orelab_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Searcher<'a> {
    index: &'a NeighbourIndex,
    pub(super) level: Level,
    pub(super) bound: f64,
    per_octant: Option<usize>,
    pub(super) candidates: Candidates<'a>,
    stack: Vec<Pending>,
    samples: Vec<u32>,
    distances: Vec<f64>,
}

impl NeighbourIndex {
    /// A workspace for finding the neighbours of one point after another.
    ///
    /// # Errors
    /// [`Error::Parameter`] for a count or cap of 0, a negative radius, or octants in more than
    /// three columns.
    pub fn searcher(&self, search: Search) -> Result<Searcher<'_>> {
        search.check(self.columns)?;
        let cap = search.per_group.filter(|&cap| cap < search.count && !self.groups.is_empty());
        let quota = cap.map(|cap| Quota::new(cap, &self.groups, self.group_count));
        Ok(Searcher {
            index: self,
            level: Level::new(),
            bound: search.bound(self.metric),
            per_octant: search.per_octant,
            candidates: Candidates::new(search.count.min(self.sample_count()), quota),
            stack: Vec::new(),
            samples: Vec::new(),
            distances: Vec::new(),
        })
    }

    pub(super) fn check_width(&self, found: usize) -> Result<()> {
        let expected = self.columns;
        Error::require_columns("queries", expected, found)
    }
}

impl Searcher<'_> {
    /// The neighbours of `query`.
    ///
    /// # Errors
    /// [`Error::ColumnCount`] if it is not as wide as the samples.
    pub fn find(&mut self, query: &[f64]) -> Result<Neighbours<'_>> {
        self.index.check_width(query.len())?;
        Ok(self.answer(query, None, None))
    }

    /// The neighbours of `query` among the samples that are `eligible`, as when a sample or its
    /// whole hole is left out.
    ///
    /// # Errors
    /// As [`find`](Self::find).
    pub fn find_among(
        &mut self,
        query: &[f64],
        eligible: &dyn Fn(usize) -> bool,
    ) -> Result<Neighbours<'_>> {
        self.index.check_width(query.len())?;
        Ok(self.answer(query, Some(eligible), None))
    }

    pub(super) fn answer(
        &mut self,
        query: &[f64],
        eligible: Option<&dyn Fn(usize) -> bool>,
        shortlist: Option<&[u32]>,
    ) -> Neighbours<'_> {
        if !query.iter().all(|value| value.is_finite()) {
            return Neighbours { samples: &[], distances: &[] };
        }
        let mut filter = Filter { eligible, octant_limits: None };
        self.search(query, eligible.map(|_| &filter), shortlist);
        // The answer is right up to the first sample too many in an octant. Close that octant
        // there and search again: at most once for each.
        while let Some((octant, last)) = self.first_overfull_octant(query) {
            filter.octant_limits.get_or_insert([(f64::MAX, usize::MAX); OCTANTS])[octant] = last;
            self.search(query, Some(&filter), shortlist);
        }
        let keys = &self.candidates.keys[..self.candidates.len];
        self.distances.clear();
        match self.index.metric {
            Metric::Euclidean => self.distances.extend(keys.iter().map(|key| key.sqrt())),
            Metric::Manhattan => self.distances.extend(keys),
        }
        Neighbours { samples: &self.samples, distances: &self.distances }
    }

    fn search(&mut self, query: &[f64], filter: Option<&Filter<'_>>, shortlist: Option<&[u32]>) {
        let Self { index, level, candidates, stack, samples, .. } = self;
        candidates.restart(self.bound);
        match &index.structure {
            Structure::Tree(tree) => {
                let points = &index.points;
                let job = Walk { tree, points, query, hints: samples, filter, candidates, stack };
                dispatch!(*level, simd => match (index.metric, index.columns) {
                    (Metric::Euclidean, 3) => walk::<_, 3, false>(simd, job),
                    (Metric::Euclidean, _) => walk::<_, 0, false>(simd, job),
                    (Metric::Manhattan, _) => walk::<_, 0, true>(simd, job),
                });
            }
            Structure::Scan(_) => {
                dispatch!(*level, simd => scan(simd, index, query, shortlist, filter, candidates));
            }
        }
        samples.clear();
        samples.extend(candidates.samples[..candidates.len].iter().map(|&sample| sample as u32));
    }

    /// The octant, and the key and number of the last sample within its cap.
    fn first_overfull_octant(&self, query: &[f64]) -> Option<(usize, (f64, usize))> {
        let cap = self.per_octant?;
        let mut taken = [(0, (0.0, 0)); OCTANTS];
        for (&sample, &key) in self.samples.iter().zip(&self.candidates.keys) {
            let octant = octant(self.index.point(sample as usize), query);
            let (count, last) = taken[octant];
            if count == cap {
                return Some((octant, last));
            }
            taken[octant] = (count + 1, (key, sample as usize));
        }
        None
    }
}
