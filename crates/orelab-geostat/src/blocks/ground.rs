//! Which blocks the drilling informs.

use std::fmt;

use ndarray::{ArrayRef2, Axis, concatenate};
use orelab_core::random::stream;
use orelab_core::{Error, Monitor, Result, Status, Training};
use orelab_numeric::neighbours::{Metric, NeighbourIndex, Search};
use orelab_numeric::order::{quantile, sorted};
use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::BlockGrid;

/// Places at which the spacing of the samples is measured.
const PROBES: usize = 2000;

/// How far from the drilling a block's centre may lie.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reach {
    /// The spacing of the holes: the distance within which three samples in four have samples of
    /// two other holes. Without holes, the spacing is judged from the gaps between samples. It is never
    /// less than half a block's diagonal.
    #[default]
    HoleSpacing,
    /// This distance.
    Within(f64),
    /// No limit: the whole grid is filled.
    Unlimited,
}

/// What became of one block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum BlockStatus {
    /// The estimator was asked, and this is what it said.
    Asked(Status),
    /// Nearer to unassayed core than to any sample. Such core is usually waste, so an estimate
    /// would smear ore into it.
    NearUnassayedCore,
    /// Clipped away: its centre is above the surface.
    AboveSurface,
    /// Clipped away: its centre is out of [`Reach`].
    BeyondDrilling,
}

impl BlockStatus {
    /// The word written in a `status` column.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Asked(status) => status.as_str(),
            Self::NearUnassayedCore => "near_unassayed_core",
            Self::AboveSurface => "above_surface",
            Self::BeyondDrilling => "beyond_drilling",
        }
    }

    /// Whether the block is no part of the model.
    pub fn is_clipped(self) -> bool {
        matches!(self, Self::AboveSurface | Self::BeyondDrilling)
    }

    /// Whether the block has a value.
    pub fn is_estimated(self) -> bool {
        matches!(self, Self::Asked(status) if status.is_estimated())
    }
}

impl fmt::Display for BlockStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// The samples, followed by the unassayed core so that a sample wins a tie.
pub(super) struct Ground {
    index: NeighbourIndex,
    sample_count: usize,
    pub reach: Option<f64>,
    /// The typical distance between holes.
    pub spacing: f64,
}

impl Ground {
    pub fn new(
        grid: &BlockGrid,
        reach: Reach,
        samples: &Training<'_>,
        unassayed: Option<&ArrayRef2<f64>>,
    ) -> Result<Self> {
        let mut index = NeighbourIndex::new(&samples.features(), Metric::Euclidean)?;
        if let Some(holes) = samples.groups() {
            index = index.with_groups(holes)?;
        }
        let sides = &grid.size()[..grid.dimensions()];
        let half_diagonal = sides.iter().fold(0.0, |sum: f64, &side| sum.hypot(side)) / 2.0;
        let spacing = spacing(&index, samples.groups())?.max(half_diagonal);
        if let Some(unassayed) = unassayed.filter(|points| !points.is_empty()) {
            let (expected, found) = (grid.dimensions(), unassayed.ncols());
            let mismatch = |_| Error::ColumnCount { what: "unassayed points", expected, found };
            let all =
                concatenate(Axis(0), &[samples.features(), unassayed.view()]).map_err(mismatch)?;
            index = NeighbourIndex::new(&all, Metric::Euclidean)?;
        }
        let reach = match reach {
            Reach::HoleSpacing => Some(spacing),
            Reach::Within(distance) => Some(distance),
            Reach::Unlimited => None,
        };
        Ok(Self { index, sample_count: samples.row_count(), reach, spacing })
    }

    /// The status of a block at each centre, taking it that the estimator will succeed.
    pub fn classify(&self, centres: &ArrayRef2<f64>) -> Result<Vec<BlockStatus>> {
        let mut statuses = vec![BlockStatus::Asked(Status::Ok); centres.nrows()];
        if self.reach.is_none() && self.index.sample_count() == self.sample_count {
            return Ok(statuses);
        }
        let search = Search::nearest(1).within(self.reach.unwrap_or(f64::MAX));
        self.index.for_each(
            centres,
            search,
            Monitor::default(),
            &mut statuses,
            |_, near, status| match near.samples.first() {
                None => status[0] = BlockStatus::BeyondDrilling,
                Some(&nearest) if nearest as usize >= self.sample_count => {
                    status[0] = BlockStatus::NearUnassayedCore
                }
                Some(_) => {}
            },
        )?;
        Ok(statuses)
    }
}

fn spacing(index: &NeighbourIndex, holes: Option<&[usize]>) -> Result<f64> {
    let (points, count) = (index.samples(), index.sample_count());
    let mut distances = Vec::new();
    if let Some(holes) = holes.filter(|holes| holes.iter().any(|&hole| hole != holes[0])) {
        // The nearest hole alone would mistake twins, or any uneven pattern, for close drilling.
        let mut searcher = index.searcher(Search::nearest(2).per_group(1))?;
        for row in (0..count).step_by(count.div_ceil(PROBES)) {
            let is_foreign = |other: usize| holes[other] != holes[row];
            let near = searcher.find_among(&points.row(row).to_vec(), &is_foreign)?;
            distances.extend(near.distances.last());
        }
        return Ok(quantile(&sorted(distances), 0.75));
    }
    // The samples may still lie along lines, so measure from places between them.
    let (mut searcher, mut random) = (index.searcher(Search::nearest(1))?, stream(0, 0));
    for _ in 0..PROBES {
        let (first, step) = (random.random_range(0..count), random.random_range(1..count.max(2)));
        let (from, to) = (points.row(first), points.row((first + step) % count));
        let between = &from + (&to - &from) * random.random::<f64>();
        distances.extend(searcher.find(&between.to_vec())?.distances);
    }
    // On a square grid, three places in four are within half a spacing of a sample. The lower
    // quartile takes over where many places fall in the void between two clusters.
    let gaps = sorted(distances);
    Ok((2.5 * quantile(&gaps, 0.75)).min(8.0 * quantile(&gaps, 0.25)))
}
