//! A nugget and nested structures.

use fearless_simd::prelude::*;
use orelab_core::{Error, Result};
use serde::{Deserialize, Serialize};

use super::{Ellipsoid, Shape};

/// The most structures in one [`Variogram`], besides the nugget.
pub const MAX_STRUCTURES: usize = 32;

/// One nested part of a [`Variogram`]: a shape, its share of the variance, and its reach.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Structure {
    shape: Shape,
    partial_sill: f64,
    scale: Ellipsoid,
    /// Kept if the reach was given this way, so that its text reads back exactly.
    given_range: Option<Ellipsoid>,
}

impl Structure {
    /// A structure whose correlation has all but ended at `practical_range`.
    ///
    /// # Errors
    /// [`Error::Parameter`] if the partial sill is negative, or the shape is Matérn, for which
    /// tools agree on no practical range.
    pub fn from_practical_range(
        shape: Shape,
        partial_sill: f64,
        practical_range: Ellipsoid,
    ) -> Result<Self> {
        let has_range = !matches!(shape, Shape::Matern { .. });
        Error::require(has_range, "the reach of a Matérn model", "a practical range", "a scale")?;
        let scale = practical_range.stretched(shape.practical_range_per_scale().recip());
        let structure = Self::from_scale(shape, partial_sill, scale)?;
        Ok(Self { given_range: Some(practical_range), ..structure })
    }

    /// A structure whose distances are divided by `scale`, which gstat calls the range.
    ///
    /// # Errors
    /// [`Error::Parameter`] if the partial sill is negative or the smoothness out of bounds.
    pub fn from_scale(shape: Shape, partial_sill: f64, scale: Ellipsoid) -> Result<Self> {
        shape.check()?;
        check_variance("a partial sill", partial_sill)?;
        let given_range = (shape == Shape::Spherical).then_some(scale);
        Ok(Self { shape, partial_sill, scale, given_range })
    }

    /// The curve.
    #[inline(always)]
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// The variance of this structure alone, without the nugget or the others.
    #[inline(always)]
    pub fn partial_sill(&self) -> f64 {
        self.partial_sill
    }

    /// What a lag is divided by to give the r of [`Shape`].
    #[inline(always)]
    pub fn scale(&self) -> &Ellipsoid {
        &self.scale
    }

    /// Where the correlation ends, or has fallen to about 5%.
    pub fn practical_range(&self) -> Ellipsoid {
        let from_scale = || self.scale.stretched(self.shape.practical_range_per_scale());
        self.given_range.unwrap_or_else(from_scale)
    }

    pub(super) fn given_range(&self) -> Option<&Ellipsoid> {
        self.given_range.as_ref()
    }

    /// This structure's covariance between two points `lag` apart.
    pub fn covariance(&self, lag: [f64; 3]) -> f64 {
        self.partial_sill * self.shape.correlation(self.scale.scaled_distance(lag))
    }
}

fn check_variance(name: &'static str, variance: f64) -> Result<()> {
    Error::require(variance >= 0.0 && variance.is_finite(), name, variance, "0 or more")
}

/// A variogram model: a nugget plus nested structures, each with its own anisotropy.
///
/// It parses from text, prints as text that reads back exactly, and serialises as that text.
/// Terms are joined by `+`, and `#` starts a comment.
///
/// | Term | Meaning |
/// |---|---|
/// | `nugget(1)` | A nugget |
/// | `spherical(9, 300)` | Partial sill, then practical range; also `exponential` and `gaussian` |
/// | `exponential(0.7, scale=450)` | The scale in place of the practical range |
/// | `matern(0.5, scale=200, smoothness=2.5)` | Takes only a scale; the smoothness defaults to 1.5 |
/// | `spherical(9, 300/150/30, azimuth=57, dip=20, roll=0)` | Major, semi-major and minor ranges |
/// | `spherical(9, 300/150, azimuth=57)` | The minor range equals the semi-major, as suits 2-D |
///
/// ```
/// use orelab_geostat::variography::Variogram;
///
/// let model: Variogram = "nugget(1) + spherical(9, 300)".parse()?;
/// assert_eq!(model.total_sill(), 10.0);
/// assert_eq!(model.gamma([0.0, 0.0, 0.0]), 0.0);
/// assert_eq!(model.gamma([0.0, 300.0, 0.0]), 10.0);
/// assert_eq!(model.to_string(), "nugget(1) + spherical(9, 300)");
/// # Ok::<(), orelab_geostat::variography::SpecError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Variogram {
    nugget: f64,
    structures: Vec<Structure>,
}

impl Variogram {
    /// A model from its parts. Without structures it is a pure nugget.
    ///
    /// # Errors
    /// [`Error::Parameter`] if the nugget is negative, the total sill is 0, or there are more than
    /// [`MAX_STRUCTURES`].
    pub fn new(nugget: f64, structures: impl IntoIterator<Item = Structure>) -> Result<Self> {
        check_variance("the nugget", nugget)?;
        let model = Self { nugget, structures: structures.into_iter().collect() };
        let (count, sill) = (model.structures.len(), model.total_sill());
        let limit = format_args!("at most {MAX_STRUCTURES}");
        Error::require(count <= MAX_STRUCTURES, "the number of structures", count, limit)?;
        Error::require(sill > 0.0 && sill.is_finite(), "the total sill", sill, "above 0")?;
        Ok(model)
    }

    /// The variance between points however close, unless they coincide.
    #[inline(always)]
    pub fn nugget(&self) -> f64 {
        self.nugget
    }

    /// The structures, in the order given.
    #[inline(always)]
    pub fn structures(&self) -> &[Structure] {
        &self.structures
    }

    /// The sum of the structures' sills, without the nugget.
    pub fn partial_sill(&self) -> f64 {
        self.structures.iter().fold(0.0, |sum, structure| sum + structure.partial_sill)
    }

    /// The nugget plus every partial sill: the covariance at lag 0.
    pub fn total_sill(&self) -> f64 {
        self.nugget + self.partial_sill()
    }

    /// The largest practical range by volume, for a search to follow. `None` for a pure nugget.
    pub fn ellipsoid(&self) -> Option<Ellipsoid> {
        let volume = |range: &Ellipsoid| range.radii().into_iter().product::<f64>();
        let present = self.structures.iter().filter(|structure| structure.partial_sill > 0.0);
        present.map(Structure::practical_range).max_by(|a, b| volume(a).total_cmp(&volume(b)))
    }

    /// Half the expected squared difference between two points `lag` apart.
    pub fn gamma(&self, lag: [f64; 3]) -> f64 {
        if lag == [0.0; 3] { 0.0 } else { self.total_sill() - self.structured_covariance(lag) }
    }

    /// The covariance between two points `lag` apart. The nugget counts only at a lag of exactly 0.
    pub fn covariance(&self, lag: [f64; 3]) -> f64 {
        if lag == [0.0; 3] { self.total_sill() } else { self.structured_covariance(lag) }
    }

    /// The covariance without the nugget, as averages over blocks need it.
    pub(crate) fn structured_covariance(&self, lag: [f64; 3]) -> f64 {
        self.structures.iter().fold(0.0, |sum, structure| sum + structure.covariance(lag))
    }

    /// [`Self::covariance`] without the nugget, for a lag in each lane of three vectors: east, north
    /// and up. It is always inlined: call it from a `#[simd]` function.
    #[inline(always)]
    pub(crate) fn structured_covariance_lanes<S: Simd, V: SimdFloat<S, Element = f64>>(
        &self,
        lag: [V; 3],
    ) -> V {
        let mut sum = V::splat(lag[0].token(), 0.0);
        for Structure { shape, partial_sill, scale, .. } in &self.structures {
            let correlation = shape.correlation_lanes(scale.squared_distance_lanes(lag));
            sum = correlation.mul_add(*partial_sill, sum);
        }
        sum
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;
    use fearless_simd::{Level, dispatch, f64x2};

    use super::*;

    #[test]
    fn scale_and_practical_range_are_told_apart() {
        let gamma = |text: &str| text.parse::<Variogram>().unwrap().gamma([30.0, 0.0, 0.0]);
        assert_abs_diff_eq!(gamma("exponential(1, scale=30)"), 0.632, epsilon = 5e-4);
        assert_abs_diff_eq!(gamma("exponential(1, 30)"), 0.950, epsilon = 5e-4);
        assert_abs_diff_eq!(gamma("gaussian(1, 30)"), 0.950, epsilon = 5e-4);
        let model: Variogram = "nugget(0.2) + exponential(1, scale=30)".parse().unwrap();
        assert_eq!((model.partial_sill(), model.total_sill()), (1.0, 1.2));
        assert_eq!(model.ellipsoid().unwrap().radii(), [90.0; 3]);
    }

    #[test]
    fn lanes_give_the_covariance_without_the_nugget() {
        let text =
            "nugget(2) + spherical(3, 60/30/15, azimuth=57, dip=20, roll=25) + gaussian(1, 90)";
        let model: Variogram = text.parse().unwrap();
        let lag = [7.0, -3.0, 2.0];
        for level in [Level::new(), Level::baseline()] {
            let [at_zero, apart] = dispatch!(level, simd => {
                *model.structured_covariance_lanes(lag.map(|c| f64x2::from_slice(simd, &[0.0, c])))
            });
            assert_eq!((at_zero, model.covariance([0.0; 3])), (4.0, 6.0));
            assert_abs_diff_eq!(apart, model.covariance(lag), epsilon = 1e-14);
            assert_abs_diff_eq!(apart, 6.0 - model.gamma(lag), epsilon = 1e-14);
        }
    }
}
