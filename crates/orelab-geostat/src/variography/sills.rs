//! The best sills for given shapes and ranges. They enter linearly, so a search needs only ranges.

use fearless_simd::{Level, dispatch, f64x8, prelude::*};
use fearless_simd_macros::simd;
use ndarray::{Array1, Array2};
use orelab_core::Result;
use orelab_numeric::least_squares::{ConstrainedLeastSquares, Constraint};

use super::{Ellipsoid, Shape, Structure, Variogram};

/// A semivariance for a model to pass near.
#[derive(Clone, Copy)]
pub struct Observation {
    pub lag: [f64; 3],
    pub gamma: f64,
    pub weight: f64,
}

/// A structure without its sill: the shape and the scale.
pub type Curve = (Shape, Ellipsoid);

/// A weighted least-squares problem, padded with weightless lags to whole vectors.
pub struct Sills {
    lags: [Vec<f64>; 3],
    root_weights: Array1<f64>,
    /// The weighted semivariances, less the nugget if that is fixed.
    targets: Array1<f64>,
    fixed_nugget: Option<f64>,
}

pub struct Solution {
    pub nugget: f64,
    pub partial_sills: Vec<f64>,
    pub weighted_error: f64,
}

impl Sills {
    pub fn new(observations: &[Observation], fixed_nugget: Option<f64>) -> Self {
        let column = |number: &dyn Fn(&Observation) -> f64| -> Vec<f64> {
            let padded = 0..observations.len().next_multiple_of(8);
            padded.map(|i| observations.get(i).map_or(0.0, number)).collect()
        };
        Self {
            lags: [0, 1, 2].map(|axis| column(&|o| o.lag[axis])),
            root_weights: column(&|o| o.weight.sqrt()).into(),
            targets: column(&|o| o.weight.sqrt() * (o.gamma - fixed_nugget.unwrap_or(0.0))).into(),
            fixed_nugget,
        }
    }

    pub fn solve(&self, curves: &[Curve]) -> Result<Solution> {
        let mut rows = Vec::with_capacity((curves.len() + 1) * self.targets.len());
        for curve in curves {
            dispatch!(Level::new(), simd => unit_variogram(simd, curve, &self.lags, &mut rows));
        }
        let count = curves.len() + usize::from(self.fixed_nugget.is_none());
        rows.resize(count * self.targets.len(), 1.0);
        let shape = (count, self.targets.len());
        let components = Array2::from_shape_vec(shape, rows).map_err(orelab_core::Error::other)?;
        let components = components * &self.root_weights;
        let solver = ConstrainedLeastSquares::new(&components, Constraint::NonNegative)?;
        let sills = solver.solve(&self.targets)?;
        let mut residuals = self.targets.clone();
        for (component, sill) in components.outer_iter().zip(&sills) {
            residuals.scaled_add(-sill, &component);
        }
        Ok(Solution {
            nugget: self.fixed_nugget.unwrap_or(sills[count - 1]),
            partial_sills: sills.iter().copied().take(curves.len()).collect(),
            weighted_error: residuals.dot(&residuals),
        })
    }

    /// The cost for a search: infinite where the curves could not be made.
    pub fn error(&self, curves: Result<Vec<Curve>>) -> f64 {
        let solution = curves.and_then(|curves| self.solve(&curves));
        solution.map_or(f64::INFINITY, |solution| solution.weighted_error)
    }
}

impl Solution {
    /// The model, without the structures that got no sill.
    pub fn model(&self, curves: &[Curve]) -> Result<Variogram> {
        let structure = |(&(shape, scale), &sill): (&Curve, &f64)| match shape {
            Shape::Matern { .. } => Structure::from_scale(shape, sill, scale),
            _ => {
                let range = scale.scaled(shape.practical_range_per_scale())?;
                Structure::from_practical_range(shape, sill, range)
            }
        };
        let present = curves.iter().zip(&self.partial_sills).filter(|(_, sill)| **sill > 0.0);
        Variogram::new(self.nugget, present.map(structure).collect::<Result<Vec<_>>>()?)
    }
}

#[simd]
fn unit_variogram<S: Simd>(simd: S, curve: &Curve, lags: &[Vec<f64>; 3], gammas: &mut Vec<f64>) {
    let (shape, scale) = curve;
    let [x, y, z] = lags.each_ref().map(|axis| axis.as_chunks::<8>().0);
    for ((x, y), z) in x.iter().zip(y).zip(z) {
        let lag: [f64x8<S>; 3] = [(*x).simd_into(simd), (*y).simd_into(simd), (*z).simd_into(simd)];
        let gamma = -shape.correlation_lanes(scale.squared_distance_lanes(lag)) + 1.0;
        gammas.extend_from_slice(gamma.as_slice());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_level_gives_the_scalar_curve() {
        let curve = (Shape::Exponential, Ellipsoid::sphere(10.0).unwrap());
        let lags = [2.0, 3.0, 6.0].map(|step| Vec::from_iter((0..16).map(|i| f64::from(i) * step)));
        let expected = Vec::from_iter((0..16).map(|i| 1.0 - (-0.7 * f64::from(i)).exp()));
        for level in [Level::new(), Level::baseline()] {
            let mut gammas = Vec::new();
            dispatch!(level, simd => unit_variogram(simd, &curve, &lags, &mut gammas));
            approx::assert_abs_diff_eq!(gammas[..], expected[..], epsilon = 1e-14);
        }
    }
}
