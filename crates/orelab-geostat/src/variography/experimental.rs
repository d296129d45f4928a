//! Experimental variograms: half the mean squared difference, by distance.

use fearless_simd::{Level, f64x8, prelude::*};
use ndarray::{ArrayRef1, ArrayRef2, Axis};
use orelab_core::{Error, Result, Training};
use serde::{Deserialize, Serialize};

use super::Direction;
use super::direction::Window;
use super::leaves::{Bounds, Leaves, check_magnitude, positions};
use super::pairs::{Binning, Totals, sum_pairs};

/// The most lags in one experimental variogram.
pub const MAX_LAGS: usize = 10_000;

/// How the differences in a bin become a semivariance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum GammaEstimator {
    /// Half the mean squared difference.
    #[default]
    Matheron,
    /// mean(√|difference|)⁴ / (0.457 + 0.494 / pairs) / 2, which outliers sway far less (Cressie
    /// and Hawkins 1980). It has no cross-variogram.
    Cressie,
}

impl GammaEstimator {
    /// NaN without pairs.
    pub(super) fn gamma(self, Totals { pairs, terms, .. }: Totals) -> f64 {
        match self {
            Self::Matheron => terms / pairs / 2.0,
            Self::Cressie => (terms / pairs).powi(4) / (0.457 + 0.494 / pairs) / 2.0,
        }
    }
}

/// The pairs whose distance is above `lower` and at most `upper`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bin {
    /// The near edge, which is outside the bin.
    pub lower: f64,
    /// The far edge, which is inside it.
    pub upper: f64,
    /// The mean distance; NaN without pairs.
    pub distance: f64,
    /// The semivariance; NaN without pairs.
    pub gamma: f64,
    /// The number of pairs, each counted once.
    pub pairs: u64,
}

/// The semivariance of the samples at each distance.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ExperimentalVariogram {
    /// How it was computed.
    pub lags: Lags,
    /// One for each lag, even if it is empty.
    pub bins: Vec<Bin>,
    /// Pairs of samples at one position, which are in no bin.
    pub coincident_pairs: u64,
}

/// How to pair samples: bins (0, L], (L, 2L], ..., in all directions or in one.
///
/// Every pair within the last bin is counted, in memory linear in the samples. A distance that
/// only the rounding of its coordinates puts past an edge is taken to be on that edge.
///
/// ```
/// use ndarray::array;
/// use orelab_geostat::variography::{Direction, Lags};
///
/// let points = array![[0.0, 0.0], [10.0, 0.0], [20.0, 0.0], [0.0, 10.0]];
/// let grades = array![1.0, 3.0, 7.0, 9.0];
/// let east = Lags::new(10.0, 2).direction(Direction::new(90.0, 0.0));
/// let first = east.variogram(&points, &grades)?.bins[0];
/// assert_eq!((first.pairs, first.gamma), (2, 5.0));
/// # Ok::<(), orelab_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Lags {
    /// The width of a bin, in the units of the coordinates.
    pub width: f64,
    /// The number of bins.
    pub count: usize,
    /// The direction, or `None` for all.
    pub direction: Option<Direction>,
    /// The estimator.
    pub estimator: GammaEstimator,
    /// Whether samples pair only within their own hole.
    pub downhole: bool,
}

impl Lags {
    /// `count` bins of `width`, in all directions, with Matheron's estimator.
    pub fn new(width: f64, count: usize) -> Self {
        Self { width, count, direction: None, estimator: GammaEstimator::Matheron, downhole: false }
    }

    /// `count` bins that reach a third of the way across the points' bounding box, as gstat's do.
    ///
    /// # Errors
    /// Unless the points are finite, have 2 or 3 columns, and are at two positions or more.
    pub fn spanning(points: &ArrayRef2<f64>, count: usize) -> Result<Self> {
        Training::from_features(points)?;
        let diagonal = Bounds::around(positions(points)?).diagonal();
        Error::require(diagonal > 0.0, "the extent of the samples", diagonal, "above 0")?;
        Ok(Self::new(diagonal / 3.0 / count as f64, count))
    }

    /// Keeps only the pairs along `direction`.
    pub fn direction(self, direction: Direction) -> Self {
        Self { direction: Some(direction), ..self }
    }

    /// Replaces the estimator.
    pub fn estimator(self, estimator: GammaEstimator) -> Self {
        Self { estimator, ..self }
    }

    /// Keeps only pairs within one hole, at their straight-line distance. Give the holes to
    /// [`estimate`](Self::estimate) as groups.
    pub fn downhole(self) -> Self {
        Self { downhole: true, ..self }
    }

    /// The variogram of one variable.
    ///
    /// # Errors
    /// As [`Training::new`] and [`estimate`](Self::estimate).
    pub fn variogram(
        &self,
        points: &ArrayRef2<f64>,
        values: &ArrayRef1<f64>,
    ) -> Result<ExperimentalVariogram> {
        self.estimate(&Training::new(points, values)?)
    }

    /// Half the mean product of two variables' differences.
    ///
    /// # Errors
    /// As [`variogram`](Self::variogram), or if the variables differ in length.
    ///
    /// ```
    /// use ndarray::array;
    ///
    /// let (points, iron, silica) = (array![[0.0, 0.0], [1.0, 0.0]], array![60.0, 62.0], array![9.0, 6.0]);
    /// let lags = orelab_geostat::variography::Lags::new(2.0, 1);
    /// assert_eq!(lags.cross_variogram(&points, &iron, &silica)?.bins[0].gamma, -3.0);
    /// # Ok::<(), orelab_core::Error>(())
    /// ```
    pub fn cross_variogram(
        &self,
        points: &ArrayRef2<f64>,
        first: &ArrayRef1<f64>,
        second: &ArrayRef1<f64>,
    ) -> Result<ExperimentalVariogram> {
        let (expected, found) = (first.len(), second.len());
        let both = ndarray::stack(Axis(1), &[first.view(), second.view()])
            .map_err(|_| Error::RowCount { what: "second values", expected, found })?;
        self.estimate(&Training::new(points, &both)?)
    }

    /// The variogram of one target or the cross-variogram of two, with the samples' holes and
    /// progress hook.
    ///
    /// # Errors
    /// [`Error::Parameter`] if a setting is out of bounds or does not suit the samples; or
    /// cancellation.
    pub fn estimate(&self, samples: &Training<'_>) -> Result<ExperimentalVariogram> {
        self.estimate_at(Level::new(), samples)
    }

    pub(super) fn estimate_at(
        &self,
        level: Level,
        samples: &Training<'_>,
    ) -> Result<ExperimentalVariogram> {
        let window = self.direction.as_ref().map(Window::new).transpose()?;
        let (leaves, rounding) = self.arrange(samples, MAX_LAGS)?;
        let rings = Rings { per_length: self.width.recip(), lags: self, rounding, window };
        let totals = sum_pairs(level, &leaves, &rings, self.estimator, samples.monitor())?;
        let bin = |(index, &totals): (usize, &Totals)| Bin {
            lower: index as f64 * self.width,
            upper: (index + 1) as f64 * self.width,
            distance: totals.distance / totals.pairs,
            gamma: self.estimator.gamma(totals),
            pairs: totals.pairs as u64,
        };
        let bins = totals[1..].iter().enumerate().map(bin).collect();
        Ok(ExperimentalVariogram { lags: *self, bins, coincident_pairs: totals[0].pairs as u64 })
    }

    /// Checks the settings, then gives the samples in leaves, and the rounding of a distance.
    pub(super) fn arrange(&self, samples: &Training<'_>, max_lags: usize) -> Result<(Leaves, f64)> {
        let Self { width, count, .. } = *self;
        let limit = format_args!("1 to {max_lags}");
        Error::require((1..=max_lags).contains(&count), "the number of lags", count, limit)?;
        Error::require((1e-100..=1e100).contains(&width), "the lag", width, "a positive length")?;
        let values = samples.targets();
        let (most, requirement) = match self.estimator {
            GammaEstimator::Matheron => (2, "1, or 2 for a cross-variogram"),
            GammaEstimator::Cressie => (1, "1 for Cressie's estimator"),
        };
        let variables = values.ncols();
        Error::require(variables <= most, "the number of variables", variables, requirement)?;
        check_magnitude("the largest value", &values)?;
        let holes = samples.groups().filter(|_| self.downhole);
        let has_holes = holes.is_some() == self.downhole;
        Error::require(has_holes, "each sample's hole", "unknown", "known to pair downhole")?;
        let positions = positions(&samples.features())?;
        let rounding = Bounds::around(positions.iter().copied()).rounding().min(width * 1e-3);
        Ok((Leaves::new(&positions, &values, holes), rounding))
    }
}

/// Slot 0 holds coincident pairs, and slot k the kth bin.
struct Rings<'a> {
    lags: &'a Lags,
    per_length: f64,
    rounding: f64,
    window: Option<Window>,
}

impl Binning for Rings<'_> {
    fn slot_count(&self) -> usize {
        self.lags.count + 1
    }

    fn reach(&self) -> f64 {
        self.lags.count as f64 * self.lags.width + 2.0 * self.rounding
    }

    #[inline(always)]
    fn slots<S: Simd>(&self, lag: [f64x8<S>; 3], distance: f64x8<S>) -> f64x8<S> {
        let slots = ((distance - self.rounding) * self.per_length).ceil();
        match &self.window {
            Some(window) => window.admits(lag).select(slots, f64x8::splat(slots.simd, f64::NAN)),
            None => slots,
        }
    }
}
