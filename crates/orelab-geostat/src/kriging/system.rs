//! The kriging equations, and the last step of solving them.
//!
//! With C the covariance of the samples, F the drift terms at them, c their covariance with the
//! target and Z their values, everything follows from Bᵀ C⁻¹ B, where B = [F, c, Z]. The solvers
//! differ only in how they reach that small matrix.

use std::ops::Range;

use super::drift::{Constraints, Drift};
use super::sites::{Place, Sites};
use crate::variography::Variogram;

/// What the equations give for one variable at one target.
#[derive(Clone, Copy, Debug)]
pub(super) struct Moments {
    pub estimate: f64,
    pub error_variance: f64,
    /// Between the estimate and the truth.
    pub covariance: f64,
    /// Of the estimate itself.
    pub spread: f64,
}

impl Moments {
    pub const UNSOLVED: Self = Self {
        estimate: f64::NAN,
        error_variance: f64::NAN,
        covariance: f64::NAN,
        spread: f64::NAN,
    };
}

/// The equations of the predicted columns that share one variogram.
#[derive(Clone, Debug)]
pub(super) struct System {
    pub variogram: Variogram,
    pub columns: Range<usize>,
    pub drift: Drift,
    pub measurement_error: f64,
    /// The points that stand for the target, from its centre.
    pub offsets: Vec<[f64; 3]>,
    /// The nugget if the target is a point, which a sample can coincide with; 0 for a block.
    pub target_nugget: f64,
    pub target_variance: f64,
}

impl System {
    /// The equations for point targets.
    pub fn new(variogram: Variogram, columns: Range<usize>, drift: Drift, error: f64) -> Self {
        let (target_nugget, target_variance) = (variogram.nugget(), variogram.total_sill());
        let (offsets, measurement_error) = (vec![[0.0; 3]], error);
        Self {
            variogram,
            columns,
            drift,
            measurement_error,
            offsets,
            target_nugget,
            target_variance,
        }
    }

    /// The same for averages over `offsets`.
    pub fn over(&self, offsets: &[[f64; 3]]) -> Self {
        let between = |(a, b): (&[f64; 3], &[f64; 3])| {
            self.variogram.structured_covariance([0, 1, 2].map(|axis| a[axis] - b[axis]))
        };
        let sum: f64 = itertools::iproduct!(offsets, offsets).map(between).sum();
        let target_variance = sum / offsets.len().pow(2) as f64;
        Self { offsets: offsets.to_vec(), target_nugget: 0.0, target_variance, ..self.clone() }
    }

    /// The columns of B.
    pub fn border(&self) -> usize {
        self.drift.terms + 1 + self.columns.len()
    }

    /// A site's error variance: averaging samples shrinks it.
    #[inline(always)]
    pub fn error_at(&self, sites: &Sites, site: usize) -> f64 {
        if self.measurement_error == 0.0 {
            return 0.0;
        }
        self.measurement_error / f64::from(sites.counts[site])
    }
}

/// The workspace that turns Bᵀ C⁻¹ B into [`Moments`].
pub(super) struct Finisher<'a> {
    system: &'a System,
    pub constraints: Constraints,
    at_target: Vec<f64>,
    /// ν, where the weights are C⁻¹ (c + F ν).
    pub multipliers: Vec<f64>,
}

impl<'a> Finisher<'a> {
    pub fn new(system: &'a System) -> Self {
        let terms = system.drift.terms;
        let (at_target, multipliers) = (vec![0.0; terms], vec![0.0; terms]);
        Self { system, constraints: Constraints::new(terms), at_target, multipliers }
    }

    /// Fills this system's columns of `row`. `gram` is read below its diagonal, and `constraints`
    /// must hold the factors of its first block.
    #[inline]
    pub fn finish(
        &mut self,
        gram: impl Fn(usize, usize) -> f64,
        target: &Place<'_>,
        origin: &Place<'_>,
        row: &mut [Moments],
    ) {
        let Self { system, constraints, at_target, multipliers } = self;
        let c = system.drift.terms;
        system.drift.at_target(target, &system.offsets, origin, at_target);
        (0..c).for_each(|term| multipliers[term] = at_target[term] - gram(c, term));
        constraints.solve(multipliers);
        let weighted = |column| {
            (0..c).fold(gram(column, c), |sum, term| sum + gram(column, term) * multipliers[term])
        };
        let covariance = weighted(c);
        let lagrange: f64 = at_target.iter().zip(&*multipliers).map(|(f, nu)| f * nu).sum();
        let error_variance = system.target_variance - covariance + lagrange;
        let spread = covariance + lagrange;
        for (moments, z) in row[system.columns.clone()].iter_mut().zip(c + 1..) {
            *moments = Moments { estimate: weighted(z), error_variance, covariance, spread };
        }
    }
}
