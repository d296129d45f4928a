//! Which pairs of samples lie along a direction.

use fearless_simd::{f64x8, mask64x8, prelude::*};
use orelab_core::{Error, Result};
use serde::{Deserialize, Serialize};

use super::Orientation;
use super::ellipsoid::project;

/// How far from its direction a pair may lie. Angles are in degrees, to either side.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tolerance {
    /// One angle all round the direction.
    Cone(f64),
    /// One angle sideways and another up and down, as gstat's `tol.hor` and `tol.ver`.
    Wedge {
        /// The angle to either side.
        horizontal: f64,
        /// The angle above and below.
        vertical: f64,
    },
}

/// The direction of an experimental variogram. A direction and its opposite are the same.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Direction {
    /// Degrees clockwise from north.
    pub azimuth: f64,
    /// Degrees below the horizontal.
    pub dip: f64,
    /// The angles within which a pair counts.
    pub tolerance: Tolerance,
    /// The greatest distance of a pair's far end from the line: all round in a cone, and sideways
    /// in a wedge.
    pub bandwidth: Option<f64>,
    /// The greatest distance of a pair's far end above or below the line.
    pub vertical_bandwidth: Option<f64>,
}

impl Direction {
    /// A cone of 22.5° about `azimuth` (clockwise from north) and `dip` (positive downward).
    pub fn new(azimuth: f64, dip: f64) -> Self {
        let tolerance = Tolerance::Cone(22.5);
        Self { azimuth, dip, tolerance, bandwidth: None, vertical_bandwidth: None }
    }

    /// Along a unit vector of east, north and up, such as one of [`Orientation::axes`].
    pub fn along(axis: [f64; 3]) -> Self {
        let Orientation { azimuth, dip, .. } = Orientation::along(axis);
        Self::new(azimuth, dip)
    }

    /// Sets [`tolerance`](#structfield.tolerance).
    pub fn tolerance(self, tolerance: Tolerance) -> Self {
        Self { tolerance, ..self }
    }

    /// Sets [`bandwidth`](#structfield.bandwidth).
    pub fn bandwidth(self, bandwidth: f64) -> Self {
        Self { bandwidth: Some(bandwidth), ..self }
    }

    /// Sets [`vertical_bandwidth`](#structfield.vertical_bandwidth).
    pub fn vertical_bandwidth(self, bandwidth: f64) -> Self {
        Self { vertical_bandwidth: Some(bandwidth), ..self }
    }

    /// The orientation whose major axis is this direction.
    pub fn orientation(&self) -> Orientation {
        Orientation { azimuth: self.azimuth, dip: self.dip, roll: 0.0 }
    }
}

/// A checked [`Direction`], with its limits squared.
pub(super) struct Window {
    axes: [[f64; 3]; 3],
    /// 1 in a cone, where the vertical offset counts towards the first angle and bandwidth.
    round: f64,
    sines: [f64; 2],
    bands: [f64; 2],
}

impl Window {
    pub fn new(direction: &Direction) -> Result<Self> {
        // Pairs exactly on a limit, which grids have, stay inside it whatever the rounding.
        const SLACK: f64 = 1.0 + 1e-9;
        direction.orientation().check()?;
        let (round, angles) = match direction.tolerance {
            Tolerance::Cone(angle) => (1.0, [angle, 90.0]),
            Tolerance::Wedge { horizontal, vertical } => (0.0, [horizontal, vertical]),
        };
        let bands = [direction.bandwidth, direction.vertical_bandwidth];
        let bands = bands.map(|band| band.unwrap_or(f64::INFINITY));
        for (angle, band) in angles.into_iter().zip(bands) {
            let requirement = "above 0 and at most 90 degrees";
            Error::require(angle > 0.0 && angle <= 90.0, "the tolerance", angle, requirement)?;
            Error::require(band > 0.0, "the bandwidth", band, "above 0")?;
        }
        let sines = angles.map(|angle| angle.to_radians().sin().powi(2) * SLACK);
        let bands = bands.map(|band| band * band * SLACK);
        Ok(Self { axes: direction.orientation().axes(), round, sines, bands })
    }

    #[inline(always)]
    pub fn admits<S: Simd>(&self, lag: [f64x8<S>; 3]) -> mask64x8<S> {
        let (along, left) = (project(lag, self.axes[0]), project(lag, self.axes[1]));
        let up = project(lag, self.axes[2]);
        let (along, left, up) = (along * along, left * left, up * up);
        let aside = left + up * self.round;
        aside.simd_le(((along + aside) * self.sines[0]).min(self.bands[0]))
            & up.simd_le(((along + left + up) * self.sines[1]).min(self.bands[1]))
    }
}
