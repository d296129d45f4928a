//! Directions, and lengths that depend on direction.

use fearless_simd::prelude::*;
use orelab_core::{Error, Result};
use serde::{Deserialize, Serialize};

/// Radii stay within these bounds, so that their squares and inverses are ordinary numbers.
const RADII: std::ops::RangeInclusive<f64> = 1e-100..=1e100;

/// How three perpendicular axes lie, in degrees. By default they point north, west and up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Orientation {
    /// The bearing of the major axis, clockwise from north.
    pub azimuth: f64,
    /// How far the major axis plunges below the horizontal: positive is downward.
    pub dip: f64,
    /// The turn of the other two axes, clockwise for someone who looks along the major axis.
    pub roll: f64,
}

impl Orientation {
    /// A major axis in the horizontal plane, `azimuth` degrees clockwise from north.
    pub fn from_azimuth(azimuth: f64) -> Self {
        Self { azimuth, ..Self::default() }
    }

    /// From the three angles of gstat and GSLIB, whose second angle is positive upward.
    pub fn from_gslib(ang1: f64, ang2: f64, ang3: f64) -> Self {
        let upward = if ang2 > 180.0 { ang2 - 360.0 } else { ang2 };
        Self { azimuth: ang1, dip: 0.0 - upward, roll: ang3 }
    }

    /// A major axis along a vector of east, north and up, with no roll.
    pub fn along([east, north, up]: [f64; 3]) -> Self {
        let azimuth = east.atan2(north).to_degrees().rem_euclid(360.0);
        Self { azimuth, dip: 0.0 - up.atan2(east.hypot(north)).to_degrees(), roll: 0.0 }
    }

    /// From the major and minor axes, which must be perpendicular. The azimuth is below 180, and
    /// the roll within 90 of 0.
    pub fn from_axes(major: [f64; 3], minor: [f64; 3]) -> Self {
        let westward = Self::along(major).azimuth >= 180.0;
        let unrolled = Self::along(if westward { major.map(|c| 0.0 - c) } else { major });
        let [_, left, up] = unrolled.axes();
        let roll = (0.0 - dot(minor, left)).atan2(dot(minor, up)).to_degrees();
        Self { roll: roll - 180.0 * (roll / 180.0).round(), ..unrolled }
    }

    pub(super) fn check(self) -> Result<()> {
        let angles = [("azimuth", self.azimuth), ("dip", self.dip), ("roll", self.roll)];
        angles.into_iter().try_for_each(|(name, angle)| {
            Error::require(angle.is_finite(), name, angle, "an angle in degrees")
        })
    }

    /// The major, semi-major and minor axes, as unit vectors of east, north and up.
    pub fn axes(self) -> [[f64; 3]; 3] {
        let [(sin_a, cos_a), (sin_d, cos_d), (sin_r, cos_r)] =
            [self.azimuth, self.dip, self.roll].map(sin_cos_degrees);
        let left = [-cos_a, sin_a, 0.0];
        let up = [sin_a * sin_d, cos_a * sin_d, cos_d];
        [
            [sin_a * cos_d, cos_a * cos_d, -sin_d],
            [0, 1, 2].map(|i| cos_r * left[i] + sin_r * up[i]),
            [0, 1, 2].map(|i| cos_r * up[i] - sin_r * left[i]),
        ]
    }
}

/// Exact at right angles, so that an axis along a grid stays on it.
fn sin_cos_degrees(angle: f64) -> (f64, f64) {
    let (sin, cos) = (angle % 360.0).to_radians().sin_cos();
    if angle % 90.0 == 0.0 { (sin.round(), cos.round()) } else { (sin, cos) }
}

pub(crate) fn dot(a: [f64; 3], b: [f64; 3]) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

pub(crate) fn distance(from: [f64; 3], to: [f64; 3]) -> f64 {
    let lag = [0, 1, 2].map(|i| to[i] - from[i]);
    dot(lag, lag).sqrt()
}

/// A length in every direction: the range of a variogram, or the reach of a search.
///
/// ```
/// use orelab_geostat::variography::{Ellipsoid, Orientation};
///
/// let east_west = Ellipsoid::new([100.0, 10.0, 10.0], Orientation::from_azimuth(90.0))?;
/// assert_eq!(east_west.axes()[0], [1.0, 0.0, 0.0]);
/// assert_eq!(east_west.scaled_distance([50.0, 0.0, 0.0]), 0.5);
/// assert_eq!(east_west.scaled_distance([0.0, 50.0, 0.0]), 5.0);
/// # Ok::<(), orelab_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Saved", into = "Saved")]
pub struct Ellipsoid {
    radii: [f64; 3],
    orientation: Orientation,
    matrix: [[f64; 3]; 3],
}

impl Ellipsoid {
    /// `radii` lie along the major, semi-major and minor axes. They need not decrease.
    ///
    /// # Errors
    /// [`Error::Parameter`] unless the radii are positive and the angles finite.
    pub fn new(radii: [f64; 3], orientation: Orientation) -> Result<Self> {
        for radius in radii {
            let requirement = "a positive length, from 1e-100 to 1e100";
            Error::require(RADII.contains(&radius), "a range", radius, requirement)?;
        }
        orientation.check()?;
        Ok(Self::from_valid(radii, orientation))
    }

    /// The same length in every direction.
    ///
    /// # Errors
    /// [`Error::Parameter`] unless the radius is positive.
    pub fn sphere(radius: f64) -> Result<Self> {
        Self::new([radius; 3], Orientation::default())
    }

    fn from_valid(radii: [f64; 3], orientation: Orientation) -> Self {
        let axes = orientation.axes();
        Self { radii, orientation, matrix: [0, 1, 2].map(|i| axes[i].map(|c| c / radii[i])) }
    }

    /// The same ellipsoid, `factor` times as large.
    ///
    /// # Errors
    /// [`Error::Parameter`] unless the new radii are positive lengths.
    pub fn scaled(&self, factor: f64) -> Result<Self> {
        Self::new(self.radii.map(|radius| radius * factor), self.orientation)
    }

    /// As [`Self::scaled`], for a factor known to be near 1.
    pub(super) fn stretched(&self, factor: f64) -> Self {
        Self::from_valid(self.radii.map(|radius| radius * factor), self.orientation)
    }

    /// The lengths along the major, semi-major and minor axes.
    pub fn radii(&self) -> [f64; 3] {
        self.radii
    }

    /// The greatest of the radii.
    pub fn longest_radius(&self) -> f64 {
        self.radii.into_iter().fold(0.0, f64::max)
    }

    /// The angles.
    pub fn orientation(&self) -> Orientation {
        self.orientation
    }

    /// The major, semi-major and minor axes, as unit vectors of east, north and up.
    pub fn axes(&self) -> [[f64; 3]; 3] {
        self.orientation.axes()
    }

    /// Whether the three radii are equal.
    #[inline(always)]
    pub fn is_sphere(&self) -> bool {
        self.radii[0] == self.radii[1] && self.radii[1] == self.radii[2]
    }

    /// The map of this ellipsoid onto the unit sphere: each row is an axis over its radius.
    #[inline(always)]
    pub fn matrix(&self) -> [[f64; 3]; 3] {
        self.matrix
    }

    /// [`Self::matrix`] times a point or a lag.
    #[inline(always)]
    pub fn transform(&self, lag: [f64; 3]) -> [f64; 3] {
        [dot(self.matrix[0], lag), dot(self.matrix[1], lag), dot(self.matrix[2], lag)]
    }

    /// The length of `lag`, as a multiple of the radius in its direction.
    pub fn scaled_distance(&self, lag: [f64; 3]) -> f64 {
        let scaled = self.transform(lag);
        dot(scaled, scaled).sqrt()
    }

    /// The square of [`Self::scaled_distance`], for a lag in each lane of three vectors.
    #[inline(always)]
    pub(crate) fn squared_distance_lanes<S: Simd, V: SimdFloat<S, Element = f64>>(
        &self,
        lag: [V; 3],
    ) -> V {
        if self.is_sphere() {
            return squared_length(lag) * self.radii[0].powi(2).recip();
        }
        let [major, semi_major, minor] = self.matrix;
        squared_length([project(lag, major), project(lag, semi_major), project(lag, minor)])
    }
}

#[inline(always)]
pub(super) fn project<S: Simd, V: SimdFloat<S, Element = f64>>(
    [x, y, z]: [V; 3],
    axis: [f64; 3],
) -> V {
    z.mul_add(axis[2], y.mul_add(axis[1], x * axis[0]))
}

#[inline(always)]
pub(super) fn squared_length<S: Simd, V: SimdFloat<S, Element = f64>>([x, y, z]: [V; 3]) -> V {
    z.mul_add(z, y.mul_add(y, x * x))
}

#[derive(Serialize, Deserialize)]
struct Saved {
    radii: [f64; 3],
    orientation: Orientation,
}

impl From<Ellipsoid> for Saved {
    fn from(Ellipsoid { radii, orientation, .. }: Ellipsoid) -> Self {
        Self { radii, orientation }
    }
}

impl TryFrom<Saved> for Ellipsoid {
    type Error = Error;

    fn try_from(saved: Saved) -> Result<Self> {
        Self::new(saved.radii, saved.orientation)
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    #[test]
    fn dip_is_positive_downward() {
        let orientation = Orientation { azimuth: 90.0, dip: 30.0, roll: 0.0 };
        let ellipsoid = Ellipsoid::new([100.0, 10.0, 10.0], orientation).unwrap();
        assert_abs_diff_eq!(ellipsoid.axes()[0][2], -0.5, epsilon = 1e-15);
        assert_abs_diff_eq!(ellipsoid.scaled_distance([50.0, 0.0, 0.0]), 2.537, epsilon = 5e-4);
        assert_abs_diff_eq!(ellipsoid.scaled_distance([0.0, 50.0, 0.0]), 5.0, epsilon = 1e-14);
        assert_eq!(Orientation::from_gslib(90.0, 330.0, 0.0), orientation);
        let level = Ellipsoid::new([100.0, 10.0, 10.0], Orientation { dip: 0.0, ..orientation });
        assert_abs_diff_eq!(level.unwrap().scaled_distance([50.0, 0.0, 0.0]), 0.5, epsilon = 1e-14);
    }

    #[test]
    fn a_quarter_roll_lifts_the_semi_major_axis() {
        let axes = Orientation { roll: 90.0, ..Orientation::default() }.axes();
        assert_eq!(axes, [[0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [1.0, 0.0, 0.0]]);
    }

    #[test]
    fn a_loaded_ellipsoid_is_checked() {
        let saved = Saved { radii: [1.0, 0.0, 1.0], orientation: Orientation::default() };
        let bytes = orelab_core::encoding::to_bytes(&saved).unwrap();
        assert!(orelab_core::encoding::from_bytes::<Ellipsoid>(&bytes).is_err());
    }
}
