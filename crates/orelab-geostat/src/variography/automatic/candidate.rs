//! The family of models that an automatic fit searches, and how likely each is beforehand.

use orelab_core::Result;

use crate::variography::ellipsoid::dot;
use crate::variography::{Ellipsoid, Orientation, Shape, Structure, Variogram};

const SHAPES: [Shape; 2] = [Shape::Exponential, Shape::Spherical];
/// The least nugget, against the first sill. It keeps every trial's system well conditioned.
const MIN_NUGGET: f64 = 1e-4;

// Where each pair of parameters starts. All but the tilt are logarithms, and none has a bound.
/// Each structure's mean range in the layering, against the extent of the samples.
const RANGES: usize = 0;
/// The nugget and the second sill, against the first sill.
const SILLS: usize = 2;
/// The ratio of the two ranges in the layering, as a vector at twice the major axis's azimuth.
const ELONGATION: usize = 4;
/// Each structure's range across the layering, against its range within.
const FLATTENING: usize = 6;
/// The east and north parts of the layering's normal, against its upward part.
const TILT: usize = 8;

/// How many parameters, from the first, an isotropic, a flat and a solid model have.
pub const ISOTROPIC: usize = ELONGATION;
pub const FLAT: usize = FLATTENING;
pub const SOLID: usize = 10;

/// The mean and standard deviation of each parameter before the data are seen.
const PRIOR: [(f64, f64); SOLID] = [
    (-3.0, 1.5),
    (-1.5, 1.0),
    (-1.0, 1.5),
    (0.0, 1.5),
    (0.0, 0.3),
    (0.0, 0.3),
    (0.0, 1.0),
    (0.0, 1.0),
    (0.0, 0.2),
    (0.0, 0.2),
];

/// A nugget, an exponential and a spherical structure, on shared axes.
#[derive(Clone, Copy)]
pub struct Candidate {
    pub parameters: [f64; SOLID],
    extent: f64,
    is_flat: bool,
}

impl Candidate {
    /// The likeliest model before the data are seen.
    pub fn new(extent: f64, is_flat: bool) -> Self {
        Self { parameters: PRIOR.map(|(mean, _)| mean), extent, is_flat }
    }

    /// The same model with ranges about seven times as long.
    pub fn lengthened(mut self) -> Self {
        self.parameters[RANGES..SILLS].iter_mut().for_each(|range| *range += 2.0);
        self
    }

    /// How far the parameters lie from the prior, in standard deviations.
    pub fn surprises(&self) -> impl Iterator<Item = f64> {
        let p = self.parameters;
        let each = p.into_iter().zip(PRIOR).map(|(p, (mean, deviation))| (p - mean) / deviation);
        each.chain([p[FLATTENING] - p[FLATTENING + 1]])
    }

    /// The model with this total sill.
    pub fn model(&self, total_sill: f64) -> Result<Variogram> {
        let p = self.parameters;
        let elongation = p[ELONGATION].hypot(p[ELONGATION + 1]);
        let (east, north) = (p[ELONGATION + 1].atan2(p[ELONGATION]) / 2.0).sin_cos();
        let normal = [p[TILT], p[TILT + 1], 1.0];
        let major = [east, north, -dot([east, north, 0.0], normal)];
        let orientation = Orientation::from_axes(major, normal);

        let shares = [p[SILLS].exp() + MIN_NUGGET, 1.0, p[SILLS + 1].exp()];
        let sills = shares.map(|share| total_sill * share / shares.iter().sum::<f64>());
        let structure = |i: usize| {
            let across = if self.is_flat { -elongation / 2.0 } else { p[FLATTENING + i] };
            let logs = [elongation / 2.0, -elongation / 2.0, across];
            let radii = logs.map(|log| (p[RANGES + i] + log).exp() * self.extent);
            let range = Ellipsoid::new(radii, orientation)?;
            Structure::from_practical_range(SHAPES[i], sills[i + 1], range)
        };
        Variogram::new(sills[0], [structure(0)?, structure(1)?])
    }
}
