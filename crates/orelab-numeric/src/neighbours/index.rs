use std::borrow::Cow;

use ndarray::{Array2, ArrayRef2, ArrayView2};
use orelab_core::{Error, Result, Training};
use rayon::prelude::*;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::scan::Scan;
use super::tree::Tree;

/// Beyond this many columns, boxes rule out too little to beat a matrix product.
const MAX_TREE_COLUMNS: usize = 32;
/// Values in one thread's share of copying the samples.
const COPIED_AT_ONCE: usize = 1 << 19;

/// How the distance between two rows is measured.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Metric {
    /// The square root of the sum of squared differences.
    #[default]
    Euclidean,
    /// The sum of absolute differences.
    Manhattan,
}

#[derive(Clone, Debug)]
pub(super) enum Structure {
    Tree(Tree),
    Scan(Scan),
}

/// Samples arranged for neighbour search. See [the module](super) for an example.
///
/// It is saved as its samples, and checked and rebuilt on loading.
#[derive(Clone, Debug)]
pub struct NeighbourIndex {
    pub(super) points: Vec<f64>,
    pub(super) columns: usize,
    pub(super) metric: Metric,
    /// Renumbered from 0 without gaps; empty if there are none.
    pub(super) groups: Vec<u32>,
    pub(super) group_count: usize,
    pub(super) structure: Structure,
}

impl NeighbourIndex {
    /// Indexes a copy of `samples`, a row each.
    ///
    /// # Errors
    /// If they are empty, not finite, or more than `u32::MAX`.
    pub fn new(samples: &ArrayRef2<f64>, metric: Metric) -> Result<Self> {
        let (size, limit) = (samples.nrows(), u32::MAX as usize);
        if size > limit {
            let advice = "split the samples into regions";
            return Err(Error::TooLarge { what: "the number of samples", size, limit, advice });
        }
        let checked = Training::from_features(samples)?;
        let values = checked.features().to_slice().expect("training data are row-major");
        let mut points = orelab_memory::buffer(values.len());
        let pieces = points.par_chunks_mut(COPIED_AT_ONCE).zip(values.par_chunks(COPIED_AT_ONCE));
        pieces.for_each(|(to, from)| to.copy_from_slice(from));
        let columns = samples.ncols();
        let structure = if columns <= MAX_TREE_COLUMNS {
            Structure::Tree(Tree::new(&points, columns))
        } else {
            Structure::Scan(Scan::new(checked.features(), metric)?)
        };
        Ok(Self { points, columns, metric, groups: Vec::new(), group_count: 0, structure })
    }

    /// Says which samples belong together, for [`Search::per_group`](super::Search::per_group).
    ///
    /// # Errors
    /// [`Error::RowCount`] unless there is one group number per sample.
    pub fn with_groups(self, groups: &[usize]) -> Result<Self> {
        Error::require_rows("groups", self.sample_count(), groups.len())?;
        let mut distinct = groups.to_vec();
        distinct.dedup();
        distinct.sort_unstable();
        distinct.dedup();
        let renumbered = |group| distinct.partition_point(|other| other < group) as u32;
        let groups = groups.iter().map(renumbered).collect();
        Ok(Self { groups, group_count: distinct.len(), ..self })
    }

    /// The number of samples.
    pub fn sample_count(&self) -> usize {
        self.points.len() / self.columns
    }

    /// The number of columns in each sample, and so in each query.
    pub fn column_count(&self) -> usize {
        self.columns
    }

    /// The measure of distance.
    pub fn metric(&self) -> Metric {
        self.metric
    }

    /// The samples, in the order given and row-major.
    pub fn samples(&self) -> ArrayView2<'_, f64> {
        ArrayView2::from_shape((self.sample_count(), self.columns), &self.points)
            .expect("the points fill whole rows")
    }

    #[inline(always)]
    pub(super) fn point(&self, sample: usize) -> &[f64] {
        &self.points[sample * self.columns..][..self.columns]
    }
}

#[derive(Serialize, Deserialize)]
struct Saved<'a> {
    columns: usize,
    points: Cow<'a, [f64]>,
    metric: Metric,
    groups: Cow<'a, [u32]>,
}

impl Saved<'_> {
    fn rebuild(self) -> Result<NeighbourIndex> {
        let shape = (self.points.len() / self.columns.max(1), self.columns);
        let samples = Array2::from_shape_vec(shape, self.points.into()).map_err(Error::other)?;
        let index = NeighbourIndex::new(&samples, self.metric)?;
        let groups: Vec<usize> = self.groups.iter().map(|&group| group as usize).collect();
        if groups.is_empty() { Ok(index) } else { index.with_groups(&groups) }
    }
}

impl Serialize for NeighbourIndex {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (points, groups) = (self.points.as_slice().into(), self.groups.as_slice().into());
        Saved { columns: self.columns, points, metric: self.metric, groups }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for NeighbourIndex {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Saved::deserialize(deserializer)?.rebuild().map_err(serde::de::Error::custom)
    }
}
