//! How correlation falls with distance.

use fearless_simd::prelude::*;
use orelab_core::{Error, Result};
use serde::{Deserialize, Serialize};
use statrs::function::gamma::gamma;

/// The curve of one structure, as a correlation at r = distance / scale.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Shape {
    /// 1 - 1.5 r + 0.5 r³, and 0 beyond r = 1. The practical range is the scale.
    Spherical,
    /// exp(-r). The practical range is 3 times the scale.
    Exponential,
    /// exp(-r²). The practical range is √3 times the scale.
    Gaussian,
    /// 2¹⁻ᵛ rᵛ Kᵥ(r) / Γ(ν), which is (1 + r) exp(-r) at ν = 1.5.
    Matern {
        /// ν, from 0.1 to 10. The values 0.5, 1.5 and 2.5 have closed forms, and are far quicker.
        smoothness: f64,
    },
}

impl Shape {
    /// The name in a variogram's text.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Spherical => "spherical",
            Self::Exponential => "exponential",
            Self::Gaussian => "gaussian",
            Self::Matern { .. } => "matern",
        }
    }

    pub(super) fn check(self) -> Result<()> {
        let Self::Matern { smoothness } = self else { return Ok(()) };
        Error::require((0.1..=10.0).contains(&smoothness), "smoothness", smoothness, "0.1 to 10")
    }

    /// The practical range over the scale. A correlation that never reaches 0 is taken to end
    /// where it has fallen to exp(-3), about 5%.
    pub fn practical_range_per_scale(self) -> f64 {
        match self {
            Self::Spherical => 1.0,
            Self::Exponential => 3.0,
            Self::Gaussian => 3f64.sqrt(),
            Self::Matern { .. } => {
                let halve = |(near, far): (f64, f64), _| {
                    let middle = near.midpoint(far);
                    let inside = self.correlation(middle) > (-3f64).exp();
                    if inside { (middle, far) } else { (near, middle) }
                };
                (0..50).fold((0.0, 16.0), halve).1
            }
        }
    }

    /// The correlation at `r` scales away.
    pub fn correlation(self, r: f64) -> f64 {
        // Far enough for every curve to be 0, and near enough for r² to stay finite.
        let r = r.clamp(0.0, 1e3);
        match self {
            Self::Spherical if r >= 1.0 => 0.0,
            Self::Spherical => 1.0 - r * (1.5 - 0.5 * r * r),
            Self::Exponential | Self::Matern { smoothness: 0.5 } => (-r).exp(),
            Self::Gaussian => (-r * r).exp(),
            Self::Matern { smoothness: 1.5 } => (1.0 + r) * (-r).exp(),
            Self::Matern { smoothness: 2.5 } => (1.0 + r + r * r / 3.0) * (-r).exp(),
            Self::Matern { smoothness } => matern(smoothness, r),
        }
    }

    /// [`Self::correlation`] in each lane, given r². Call it from a `#[simd]` function.
    #[inline(always)]
    pub(crate) fn correlation_lanes<S: Simd, V: SimdFloat<S, Element = f64>>(
        self,
        r_squared: V,
    ) -> V {
        match self {
            Self::Spherical => {
                let r_squared = r_squared.min(1.0);
                r_squared.sqrt().mul_add(r_squared.mul_add(0.5, -1.5), 1.0)
            }
            Self::Exponential | Self::Matern { smoothness: 0.5 } => decay(r_squared.sqrt()),
            Self::Gaussian => decay(r_squared),
            Self::Matern { smoothness: smoothness @ (1.5 | 2.5) } => {
                let r = r_squared.sqrt().min(FULL_DECAY);
                r.mul_add(r.mul_add((smoothness - 1.5) / 3.0, 1.0), 1.0) * decay(r)
            }
            Self::Matern { .. } => {
                V::from_fn(r_squared.token(), |lane| self.correlation(r_squared[lane].sqrt()))
            }
        }
    }
}

/// exp(-x) is held at its value here: nothing beside 1, yet its products are not subnormal, which
/// would slow a factorisation.
const FULL_DECAY: f64 = 150.0;

/// exp(-x) for x ≥ 0.
#[inline(always)]
fn decay<S: Simd, V: SimdFloat<S, Element = f64>>(x: V) -> V {
    orelab_numeric::exp_lanes(
        -x.min(FULL_DECAY),
        #[inline(always)]
        |rounded| V::from_bits(rounded.to_bits() << 52),
    )
}

/// The Matérn correlation as a mixture of Gaussians, ∫ uᵛ⁻¹ exp(-u - r²/4u) du / Γ(ν). The
/// trapezoid rule in ln u converges geometrically.
fn matern(smoothness: f64, r: f64) -> f64 {
    const STEP: f64 = 0.2;
    const NEGLIGIBLE: f64 = 40.0;
    if r == 0.0 {
        return 1.0;
    }
    let quarter = r * r / 4.0;
    let lowest = (quarter / NEGLIGIBLE).ln().max(-NEGLIGIBLE / smoothness);
    let nodes = (0..).map(|i| 4.4 - STEP * f64::from(i)).take_while(|&ln_u| ln_u > lowest);
    let term = |ln_u: f64| (smoothness * ln_u - ln_u.exp() - quarter / ln_u.exp()).exp();
    (nodes.map(term).sum::<f64>() * STEP / gamma(smoothness)).min(1.0)
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;
    use fearless_simd::{Level, dispatch, f64x4};

    use super::*;

    #[test]
    fn the_matern_integral_matches_closed_forms_and_bessel_tables() {
        for r in [1e-9, 0.01, 0.7, 3.0, 25.0] {
            for smoothness in [0.5, 1.5, 2.5] {
                let closed = Shape::Matern { smoothness }.correlation(r);
                assert_abs_diff_eq!(matern(smoothness, r), closed, epsilon = 1e-13);
            }
        }
        // At ν = 1 and r = 1 the correlation is K₁(1).
        assert_abs_diff_eq!(matern(1.0, 1.0), 0.601_907_230_197_234_6, epsilon = 1e-13);
    }

    #[test]
    fn lanes_match_scalars_at_every_level() {
        let materns = [0.5, 1.0, 1.5, 2.5].map(|smoothness| Shape::Matern { smoothness });
        let shapes = [Shape::Spherical, Shape::Exponential, Shape::Gaussian];
        let distances = (0..400).map(|i| f64::from(i).powi(2) / 4e3).chain([1e3, f64::INFINITY]);
        for r in distances {
            for shape in shapes.into_iter().chain(materns) {
                for level in [Level::new(), Level::baseline()] {
                    let lanes =
                        dispatch!(level, s => shape.correlation_lanes(f64x4::splat(s, r * r))[3]);
                    assert_abs_diff_eq!(lanes, shape.correlation(r), epsilon = 1e-15);
                }
            }
        }
    }

    #[test]
    fn the_roughest_closed_matern_has_the_exponential_range() {
        let factor = Shape::Matern { smoothness: 0.5 }.practical_range_per_scale();
        assert_abs_diff_eq!(factor, 3.0, epsilon = 1e-12);
    }
}
