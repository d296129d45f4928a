//! One large system, factorised once for any number of targets.

use fearless_simd::{Level, dispatch, f64x8, prelude::*};
use fearless_simd_macros::simd;
use ndarray::{Array1, Array2, ArrayView1, Axis, concatenate, s};
use orelab_core::{Error, Result};
use orelab_numeric::linalg::{Cholesky, gram, matmul};

use super::drift::{Constraints, MIN_PIVOT};
use super::sites::{Place, Sites};
use super::system::{Finisher, Moments, System};
use crate::variography::Variogram;

const LANES: usize = 8;

#[derive(Clone, Debug)]
pub(super) struct Dense {
    members: Vec<u32>,
    /// The members' x, y and z, eight at a time.
    points: Vec<[[f64; LANES]; 3]>,
    cholesky: Cholesky,
    /// B with zeros for c, then L⁻¹ of it, and the products of those columns.
    border: Array2<f64>,
    whitened: Array2<f64>,
    gram: Array2<f64>,
    constraints: Constraints,
}

impl Dense {
    /// The only error is that the system is ill-conditioned.
    pub fn new(system: &System, sites: &Sites, members: Vec<u32>) -> Result<Self> {
        let order = members.len();
        let coordinate = |at: usize, axis: usize| sites.points[members[at % order] as usize][axis];
        let eight =
            |first| [0, 1, 2].map(|axis| std::array::from_fn(|at| coordinate(first + at, axis)));
        let points: Vec<_> = (0..order).step_by(LANES).map(eight).collect();

        let variogram = &system.variogram;
        let mut covariances = vec![0.0; order * order];
        for (at, row) in covariances.chunks_exact_mut(order).enumerate() {
            let site = members[at] as usize;
            let from = sites.points[site];
            dispatch!(Level::new(), simd => add_covariances(simd, variogram, &points, from, 0.0, row));
            row[at] = variogram.total_sill() + system.error_at(sites, site);
        }
        let matrix = Array2::from_shape_vec((order, order), covariances).map_err(Error::other)?;
        let least = (MIN_PIVOT * variogram.total_sill()).sqrt();
        let is_sound = |factors: &Cholesky| factors.lower().diag().iter().all(|&root| root > least);
        let cholesky = Cholesky::new(matrix).ok().filter(is_sound).ok_or_else(|| {
            ill_conditioned("samples lie too close together for this variogram: give it a nugget")
        })?;

        let values = Array2::from_shape_fn((order, system.columns.len()), |(at, column)| {
            sites.values(members[at] as usize)[system.columns.start + column]
        });
        let parts = [system.drift.design(sites, &members), Array2::zeros((order, 1)), values];
        let border = concatenate(Axis(1), &parts.each_ref().map(|part| part.view()))
            .map_err(Error::other)?;
        let mut whitened = border.clone();
        cholesky.solve_lower_in_place(&mut whitened).map_err(Error::other)?;
        let gram = gram(&whitened.t());
        let mut constraints = Constraints::new(system.drift.terms);
        if !constraints.factorise(|i, j| gram[[i, j]]) {
            return Err(ill_conditioned(
                "the samples cannot tell the drift's terms apart: use fewer",
            ));
        }
        Ok(Self { members, points, cholesky, border, whitened, gram, constraints })
    }

    /// c, as a row for each target.
    fn to_targets(&self, system: &System, targets: &[Place<'_>]) -> Result<Array2<f64>> {
        let (order, nugget) = (self.members.len(), system.target_nugget);
        let mut sums = vec![0.0; targets.len() * order];
        for (row, target) in sums.chunks_exact_mut(order).zip(targets) {
            for offset in &system.offsets {
                let from = [0, 1, 2].map(|axis| target.point[axis] + offset[axis]);
                dispatch!(Level::new(), simd => {
                    add_covariances(simd, &system.variogram, &self.points, from, nugget, row);
                });
            }
        }
        let sums = Array2::from_shape_vec((targets.len(), order), sums).map_err(Error::other)?;
        Ok(sums / system.offsets.len() as f64)
    }

    /// Fills the system's columns of a row of `moments` for each target, and returns the last
    /// target's multipliers.
    pub fn solve(
        &self,
        system: &System,
        sites: &Sites,
        targets: &[Place<'_>],
        moments: &mut [Moments],
    ) -> Result<Vec<f64>> {
        let mut whitened = self.to_targets(system, targets)?.reversed_axes();
        self.cholesky.solve_lower_in_place(&mut whitened).map_err(Error::other)?;
        let products = matmul(&whitened.t(), &self.whitened).map_err(Error::other)?;
        let (c, origin) = (system.drift.terms, sites.place(self.members[0] as usize));
        let mut finisher = Finisher::new(system);
        finisher.constraints.clone_from(&self.constraints);
        for (at, row) in moments.chunks_exact_mut(sites.output_count).enumerate() {
            let entry = |i, j| match (i == c, j == c) {
                (true, true) => whitened.column(at).dot(&whitened.column(at)),
                (true, false) => products[[at, j]],
                (false, true) => products[[at, i]],
                (false, false) => self.gram[[i, j]],
            };
            finisher.finish(entry, &targets[at], &origin, row);
        }
        Ok(finisher.multipliers)
    }

    /// The weight of each member.
    pub fn weights(
        &self,
        system: &System,
        sites: &Sites,
        target: Place<'_>,
    ) -> Result<Array1<f64>> {
        let row = &mut vec![Moments::UNSOLVED; sites.output_count];
        let multipliers = self.solve(system, sites, &[target], row)?;
        let drift = self.border.slice(s![.., ..multipliers.len()]).dot(&Array1::from(multipliers));
        let right = self.to_targets(system, &[target])? + drift;
        Ok(self.cholesky.solve(&right.t()).map_err(Error::other)?.column(0).to_owned())
    }

    /// Estimates each member from the others, all from one inverse (Dubrule, 1983, *Cross
    /// validation of kriging in a unique neighborhood*). Q is the samples' block of the inverse of
    /// the whole system: the error is (Q z)ᵢ / Qᵢᵢ, and its variance 1 / Qᵢᵢ.
    pub fn leave_one_out(
        &self,
        system: &System,
        sites: &Sites,
        moments: &mut [Moments],
    ) -> Result<()> {
        let inverse = self.cholesky.inverse();
        let solved = matmul(&inverse, &self.border).map_err(Error::other)?;
        let (terms, sill) = (system.drift.terms, system.variogram.total_sill());
        for (at, row) in moments.chunks_exact_mut(sites.output_count).enumerate() {
            let mut multipliers = solved.slice(s![at, ..terms]).to_vec();
            self.constraints.solve(&mut multipliers);
            let drift = |of: ArrayView1<'_, f64>| -> f64 {
                multipliers.iter().zip(of).map(|(nu, term)| nu * term).sum()
            };
            let precision = inverse[[at, at]] - drift(solved.row(at));
            if precision <= MIN_PIVOT * inverse[[at, at]] {
                continue;
            }
            let error = system.error_at(sites, self.members[at] as usize);
            let error_variance = precision.recip() - error;
            let covariance = sill + error - (1.0 - drift(self.border.row(at))) / precision;
            let spread = error_variance - sill + 2.0 * covariance;
            for (moments, z) in row[system.columns.clone()].iter_mut().zip(terms + 1..) {
                let miss = (solved[[at, z]] - drift(self.gram.row(z))) / precision;
                let estimate = self.border[[at, z]] - miss;
                *moments = Moments { estimate, error_variance, covariance, spread };
            }
        }
        Ok(())
    }
}

fn ill_conditioned(cause: &str) -> Error {
    Error::Numerical {
        what: "kriging",
        reason: format!("the system is ill-conditioned, as {cause}"),
    }
}

/// Adds to `sums` the covariance of each point with `from`, and `nugget` where they coincide.
#[simd]
fn add_covariances<S: Simd>(
    simd: S,
    variogram: &Variogram,
    points: &[[[f64; LANES]; 3]],
    from: [f64; 3],
    nugget: f64,
    sums: &mut [f64],
) {
    for ([x, y, z], sums) in points.iter().zip(sums.chunks_mut(LANES)) {
        let x = f64x8::load_array_ref(simd, x) - from[0];
        let y = f64x8::load_array_ref(simd, y) - from[1];
        let z = f64x8::load_array_ref(simd, z) - from[2];
        let structured = variogram.structured_covariance_lanes([x, y, z]);
        let coincides = (x.abs() + y.abs() + z.abs()).simd_eq(0.0);
        let covariances = coincides.select(structured + nugget, structured).to_array();
        sums.iter_mut().zip(covariances).for_each(|(sum, covariance)| *sum += covariance);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_level_adds_the_scalar_covariances() {
        let variogram: Variogram = "nugget(1) + exponential(9, scale=10)".parse().unwrap();
        let points = [[2.0, 3.0, 6.0].map(|step| std::array::from_fn(|i| i as f64 * step))];
        let mut expected = [0.0, 1.0, 2.0, 3.0, 4.0].map(|i: f64| 5.0 + 9.0 * (-0.7 * i).exp());
        expected[0] += 1.0;
        for level in [Level::new(), Level::baseline()] {
            let mut sums = [5.0; 5];
            dispatch!(level, s => add_covariances(s, &variogram, &points, [0.0; 3], 1.0, &mut sums));
            approx::assert_abs_diff_eq!(sums[..], expected[..], epsilon = 1e-13);
        }
    }
}
