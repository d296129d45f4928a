use itertools::iproduct;
use orelab_core::{Error, Result};
use serde::{Deserialize, Serialize};

use super::{Neighbourhood, SearchPass};
use crate::variography::{Orientation, Variogram};

const MAX_BLOCK_POINTS: usize = 4096;
const MAX_EXTERNAL_DRIFTS: usize = 16;
/// The most target columns, or indicator cut-offs, in one model.
const MAX_OUTPUTS: usize = 256;

/// What is assumed about the mean.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Trend {
    /// Simple kriging: a known mean for each predicted column. It is the mean of the logarithm for
    /// [`Response::Lognormal`], and a proportion for each indicator.
    Known(Vec<f64>),
    /// Ordinary kriging: unknown, and constant within a neighbourhood.
    #[default]
    Constant,
    /// Universal kriging: an unknown plane in the coordinates.
    Linear,
    /// Universal kriging: an unknown quadratic in the coordinates.
    Quadratic,
}

/// What is kriged. A variogram that you give must describe this quantity.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Response {
    /// The values as they are.
    #[default]
    Values,
    /// The natural logarithms of positive values. Estimates come back in the values' own unit,
    /// without bias if the values are lognormal. The variance is `estimate² (exp(σ²) - 1)`, with σ²
    /// the kriging variance of the logarithm: exact for simple kriging at a point.
    Lognormal,
    /// Whether one variable is at or below each of these increasing cut-offs. There is a predicted
    /// column per cut-off, holding that probability. Columns are clipped to 0..1 and put in order
    /// by averaging an upward and a downward pass.
    Indicators(Vec<f64>),
}

/// What to do with samples at exactly the same place, which would make the system singular.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Duplicates {
    /// Average them; [`merged_samples`](super::KrigingModel::merged_samples) counts them.
    #[default]
    Average,
    /// Fail with [`CoincidentSamples`](super::CoincidentSamples).
    Reject,
}

/// The volume whose average is estimated, centred on each target.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Block {
    size: [f64; 3],
    rotation: f64,
    points: [usize; 3],
}

impl Block {
    /// A block with these sides, averaged over 4 × 4 × 2 points. Axes that the samples lack are
    /// ignored.
    pub fn new(size: [f64; 3]) -> Self {
        Self { size, rotation: 0.0, points: [4, 4, 2] }
    }

    /// Turns the block clockwise in plan, in degrees.
    pub fn rotation(self, degrees: f64) -> Self {
        Self { rotation: degrees, ..self }
    }

    /// The points along each side, at most 4,096 in all.
    pub fn points(self, points: [usize; 3]) -> Self {
        Self { points, ..self }
    }

    /// Checks the sides, the rotation and the number of points.
    ///
    /// # Errors
    /// If one is out of range.
    pub fn check(&self) -> Result<()> {
        for side in self.size {
            Error::require(side > 0.0 && side.is_finite(), "a block's side", side, "above 0")?;
        }
        Error::require(self.rotation.is_finite(), "rotation", self.rotation, "in degrees")?;
        let count = self.points.into_iter().fold(1, usize::saturating_mul);
        let limit = format_args!("from 1 to {MAX_BLOCK_POINTS}");
        Error::require((1..=MAX_BLOCK_POINTS).contains(&count), "points per block", count, limit)
    }

    /// The centres of equal sub-blocks, from the block's own, along its first `dimensions` axes.
    pub fn offsets(&self, dimensions: usize) -> Vec<[f64; 3]> {
        let along = |axis: usize| {
            let count = if axis < dimensions { self.points[axis] } else { 1 };
            let side = self.size[axis];
            (0..count).map(move |at| side * ((at as f64 + 0.5) / count as f64 - 0.5))
        };
        let [ahead, left, _] = Orientation::from_azimuth(self.rotation).axes();
        let turned = |(x, y, z)| [y * ahead[0] - x * left[0], y * ahead[1] - x * left[1], z];
        iproduct!(along(0), along(1), along(2)).map(turned).collect()
    }
}

/// The parameters of kriging. See [the module](super) for an example.
///
/// The features are one to three coordinates (east, north, up), then any
/// [external drifts](Self::external_drift). Training groups are read as drillholes. Several target
/// columns share one neighbour search.
///
/// Kriging is exact: at a sample it returns that sample, whatever the nugget. Weights can be
/// negative, and so can an estimate from positive data. Nothing is ever added to a variogram to
/// steady it: a system that cannot be solved reliably is reported as ill-conditioned.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Kriging {
    /// One for all predicted columns, or one for each. If there is none, each gets an
    /// [`AutomaticFit`](crate::variography::AutomaticFit).
    pub variograms: Vec<Variogram>,
    /// What is assumed about the mean.
    pub trend: Trend,
    /// How many of the last feature columns are external drifts.
    pub external_drift: usize,
    /// What is kriged.
    pub response: Response,
    /// Which samples inform a target.
    pub neighbourhood: Neighbourhood,
    /// The support of the estimates, if it is not a point.
    pub block: Option<Block>,
    /// The variance of the error in each sample.
    pub measurement_error: f64,
    /// What to do with coincident samples.
    pub duplicates: Duplicates,
}

impl Kriging {
    /// Ordinary kriging at points, with a fitted variogram and [the default search](SearchPass).
    pub fn new() -> Self {
        Self::default()
    }

    /// Uses this variogram for every predicted column.
    pub fn variogram(self, variogram: Variogram) -> Self {
        self.variograms([variogram])
    }

    /// Gives each predicted column its own variogram. The search follows the first.
    pub fn variograms(self, variograms: impl IntoIterator<Item = Variogram>) -> Self {
        Self { variograms: variograms.into_iter().collect(), ..self }
    }

    /// Chooses simple, ordinary or universal kriging.
    pub fn trend(self, trend: Trend) -> Self {
        Self { trend, ..self }
    }

    /// Reads the last `columns` features, at most 16, as variables that the mean follows linearly.
    /// For a block, give their averages over it.
    pub fn external_drift(self, columns: usize) -> Self {
        Self { external_drift: columns, ..self }
    }

    /// Kriges logarithms or indicators in place of the values.
    pub fn response(self, response: Response) -> Self {
        Self { response, ..self }
    }

    /// Sets the search: a [`SearchPass`], several, or [`Neighbourhood::All`].
    pub fn neighbourhood(self, neighbourhood: impl Into<Neighbourhood>) -> Self {
        Self { neighbourhood: neighbourhood.into(), ..self }
    }

    /// Uses the `count` nearest samples by plain distance.
    pub fn neighbours(self, count: usize) -> Self {
        self.neighbourhood(SearchPass::nearest(count))
    }

    /// Estimates block averages. The nugget averages out within a block.
    pub fn block(self, block: Block) -> Self {
        Self { block: Some(block), ..self }
    }

    /// The variance of sampling and assay error, on top of the variogram. Unlike a nugget it
    /// smooths at the samples, since the error-free value is estimated.
    pub fn measurement_error(self, variance: f64) -> Self {
        Self { measurement_error: variance, ..self }
    }

    /// Chooses what to do with coincident samples.
    pub fn duplicates(self, duplicates: Duplicates) -> Self {
        Self { duplicates, ..self }
    }

    /// The number of predicted columns, given that of the targets.
    pub(super) fn output_count(&self, targets: usize) -> usize {
        match &self.response {
            Response::Indicators(cutoffs) => cutoffs.len(),
            _ => targets,
        }
    }

    pub(super) fn check(&self, features: usize, targets: usize) -> Result<()> {
        let (drifts, error) = (self.external_drift, self.measurement_error);
        let limit = format_args!("at most {MAX_EXTERNAL_DRIFTS}");
        Error::require(drifts <= MAX_EXTERNAL_DRIFTS, "external_drift", drifts, limit)?;
        let axes = features.saturating_sub(drifts);
        Error::require((1..=3).contains(&axes), "the number of coordinates", axes, "1, 2 or 3")?;
        Error::require(error >= 0.0 && error.is_finite(), "measurement_error", error, "0 or more")?;
        if let Response::Indicators(cutoffs) = &self.response {
            Error::require(targets == 1, "the number of targets", targets, "1 for indicators")?;
            let rises = cutoffs.is_sorted_by(|a, b| a < b) && cutoffs.iter().all(|c| c.is_finite());
            Error::require(rises, "the list of cut-offs", format_args!("{cutoffs:?}"), "rising")?;
        }
        let outputs = self.output_count(targets);
        let (is_allowed, limit) = ((1..=MAX_OUTPUTS).contains(&outputs), MAX_OUTPUTS);
        Error::require(
            is_allowed,
            "the number of variables",
            outputs,
            format_args!("1 to {limit}"),
        )?;
        let given = self.variograms.len();
        let each = format_args!("1, or one for each of {outputs} columns");
        Error::require(given <= 1 || given == outputs, "the number of variograms", given, each)?;
        if let Trend::Known(means) = &self.trend {
            let is_whole = means.len() == outputs && means.iter().all(|mean| mean.is_finite());
            let each = format_args!("a number for each of {outputs} columns");
            Error::require(is_whole, "the known mean", format_args!("{means:?}"), each)?;
            Error::require(drifts == 0, "external_drift", drifts, "0 when the mean is known")?;
        }
        self.block.iter().try_for_each(Block::check)?;
        self.neighbourhood.check()
    }
}
