//! Variogram maps: the semivariance on a grid of lags, where anisotropy shows at a glance.

use fearless_simd::{Level, f64x8, prelude::*};
use ndarray::Array2;
use orelab_core::{Error, Result, Training};
use serde::{Deserialize, Serialize};

use super::ellipsoid::project;
use super::pairs::{Binning, sum_pairs};
use super::{Lags, Orientation};

/// The most cells on each side of a map's centre.
pub const MAX_MAP_LAGS: usize = 100;

/// The plane of a [`VariogramMap`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Plane {
    /// Horizontal: columns run east and rows north.
    Plan,
    /// Vertical: columns run along the azimuth and rows upward.
    Section {
        /// Degrees clockwise from north.
        azimuth: f64,
    },
}

/// The semivariance in square cells of lag. The centre cell is at lag 0.
///
/// A pair counts in two opposite cells, or once in the centre.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct VariogramMap {
    /// Where the cells lie.
    pub plane: Plane,
    /// The lag at the centre of each row, and of each column.
    pub centres: Vec<f64>,
    /// The semivariance; NaN in a cell without pairs.
    pub gamma: Array2<f64>,
    /// The number of pairs.
    pub pairs: Array2<u64>,
}

impl Lags {
    /// A map of `count` cells on each side of the centre, from the lags that are within half a
    /// cell of the plane. Coincident samples are not paired.
    ///
    /// # Errors
    /// As [`estimate`](Self::estimate); or if there is a direction, or over [`MAX_MAP_LAGS`] lags.
    ///
    /// ```
    /// use ndarray::array;
    /// use orelab_core::Training;
    /// use orelab_geostat::variography::{Lags, Plane};
    ///
    /// let (points, grades) = (array![[0.0, 0.0], [10.0, 0.0], [0.0, 10.0]], array![1.0, 3.0, 5.0]);
    /// let map = Lags::new(10.0, 1).map(&Training::new(&points, &grades)?, Plane::Plan)?;
    /// let (east, north) = (map.gamma[[1, 2]], map.gamma[[2, 1]]);
    /// assert_eq!((east, north), (2.0, 8.0));
    /// # Ok::<(), orelab_core::Error>(())
    /// ```
    pub fn map(&self, samples: &Training<'_>, plane: Plane) -> Result<VariogramMap> {
        Error::require(self.direction.is_none(), "a direction", "given", "left out of a map")?;
        let axes = match plane {
            Plane::Plan => Orientation::from_azimuth(90.0),
            Plane::Section { azimuth } => Orientation { azimuth, dip: 0.0, roll: 90.0 },
        };
        axes.check()?;
        let (leaves, rounding) = self.arrange(samples, MAX_MAP_LAGS)?;
        let cells = Cells { lags: self, axes: axes.axes(), rounding };
        let totals = sum_pairs(Level::new(), &leaves, &cells, self.estimator, samples.monitor())?;
        let side = cells.side();
        let both_ways = Array2::from_shape_fn((side, side), |(row, column)| {
            let slot = row * side + column;
            let opposite = totals.len() - 1 - slot;
            if slot == opposite { totals[slot] } else { totals[slot] + totals[opposite] }
        });
        Ok(VariogramMap {
            plane,
            centres: (0..side).map(|i| (i as f64 - self.count as f64) * self.width).collect(),
            gamma: both_ways.mapv(|totals| self.estimator.gamma(totals)),
            pairs: both_ways.mapv(|totals| totals.pairs as u64),
        })
    }
}

struct Cells<'a> {
    lags: &'a Lags,
    axes: [[f64; 3]; 3],
    rounding: f64,
}

impl Cells<'_> {
    fn side(&self) -> usize {
        2 * self.lags.count + 1
    }

    /// The number of cells from the centre. A lag on an edge goes to the inner cell.
    #[inline(always)]
    fn steps<S: Simd>(&self, lag: [f64x8<S>; 3], axis: usize) -> f64x8<S> {
        let offset = project(lag, self.axes[axis]);
        ((offset.abs() - self.rounding) * self.lags.width.recip() - 0.5).ceil().copysign(offset)
    }
}

impl Binning for Cells<'_> {
    fn slot_count(&self) -> usize {
        self.side().pow(2)
    }

    fn reach(&self) -> f64 {
        self.side() as f64 * self.lags.width * 0.87
    }

    #[inline(always)]
    fn slots<S: Simd>(&self, lag: [f64x8<S>; 3], distance: f64x8<S>) -> f64x8<S> {
        let (column, row, count) = (self.steps(lag, 0), self.steps(lag, 1), self.lags.count as f64);
        let inside = column.abs().max(row.abs()).simd_le(count)
            & self.steps(lag, 2).simd_eq(0.0)
            & distance.simd_gt(self.rounding);
        let slots = (row + count) * self.side() as f64 + column + count;
        inside.select(slots, f64x8::splat(slots.simd, f64::NAN))
    }
}
