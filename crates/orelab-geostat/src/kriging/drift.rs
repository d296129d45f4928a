//! The terms that the unknown mean is made of.

use ndarray::{Array1, Array2, Axis};
use orelab_numeric::linalg::{Cholesky, gram};

use super::sites::{Place, Sites};
use super::{Kriging, Trend};

/// A pivot this small beside its diagonal entry has lost too many digits to be trusted.
pub(super) const MIN_PIVOT: f64 = 1e-9;

/// 1, the coordinates, their products and the external drifts, as far as the [`Trend`] has them.
#[derive(Clone, Copy, Debug)]
pub(super) struct Drift {
    pub terms: usize,
    linear_axes: usize,
    quadratic_axes: usize,
}

impl Drift {
    pub fn new(parameters: &Kriging, dimensions: usize) -> Self {
        let (constant, linear_axes, quadratic_axes) = match parameters.trend {
            Trend::Known(_) => (0, 0, 0),
            Trend::Constant => (1, 0, 0),
            Trend::Linear => (1, dimensions, 0),
            Trend::Quadratic => (1, dimensions, dimensions),
        };
        let products = quadratic_axes * (quadratic_axes + 1) / 2;
        let terms = constant + linear_axes + products + parameters.external_drift;
        Self { terms, linear_axes, quadratic_axes }
    }

    /// Gives `emit` each term at `place`. They are measured from a nearby `origin`, which changes no
    /// estimate but keeps map coordinates from swamping the constant.
    #[inline(always)]
    pub fn each_term(&self, place: &Place<'_>, origin: &Place<'_>, mut emit: impl FnMut(f64)) {
        if self.terms > 0 {
            emit(1.0);
        }
        if self.terms <= 1 {
            return;
        }
        let lag = place.lag_from(origin);
        lag[..self.linear_axes].iter().for_each(|&term| emit(term));
        for axis in 0..self.quadratic_axes {
            lag[..=axis].iter().for_each(|other| emit(lag[axis] * other));
        }
        place.externals.iter().zip(origin.externals).for_each(|(at, from)| emit(at - from));
    }

    /// Sets `means` to the terms' averages over the support.
    pub fn at_target(
        &self,
        target: &Place<'_>,
        offsets: &[[f64; 3]],
        origin: &Place<'_>,
        means: &mut [f64],
    ) {
        // A block is symmetric, so only products differ from their value at its centre.
        let offsets = if self.quadratic_axes > 0 { offsets } else { &[[0.0; 3]] };
        means.fill(0.0);
        for offset in offsets {
            let point = [0, 1, 2].map(|axis| target.point[axis] + offset[axis]);
            let mut means = means.iter_mut();
            self.each_term(&Place { point, ..*target }, origin, |term| {
                means.next().into_iter().for_each(|mean| *mean += term / offsets.len() as f64);
            });
        }
    }

    /// A row of terms for each of `members`, measured from the first.
    pub fn design(&self, sites: &Sites, members: &[u32]) -> Array2<f64> {
        let origin = sites.place(members[0] as usize);
        let mut terms = Vec::with_capacity(members.len() * self.terms);
        for &site in members {
            self.each_term(&sites.place(site as usize), &origin, |term| terms.push(term));
        }
        Array2::from_shape_vec((members.len(), self.terms), terms).expect("a row for each member")
    }

    /// One column's values less their least-squares trend: what the variogram must describe.
    pub fn residuals(&self, sites: &Sites, column: usize) -> Array1<f64> {
        let values: Array1<f64> = (0..sites.len()).map(|site| sites.values(site)[column]).collect();
        if self.terms <= 1 {
            return values;
        }
        let design = self.design(sites, &(0..sites.len() as u32).collect::<Vec<_>>());
        let moments = design.t().dot(&values).insert_axis(Axis(1));
        // Terms that the samples cannot separate are reported when the systems are solved.
        match Cholesky::new(gram(&design.t())).and_then(|normal| normal.solve(&moments)) {
            Ok(coefficients) => values - design.dot(&coefficients.column(0)),
            Err(_) => values,
        }
    }
}

/// The factors L D Lᵀ of Fᵀ C⁻¹ F, whose order is the number of terms. One is made for every
/// target and most are of order 1, so it reuses its memory where a general solver would allocate.
#[derive(Clone, Debug)]
pub(super) struct Constraints {
    terms: usize,
    /// L below the diagonal and D on it, row by row.
    factors: Vec<f64>,
}

impl Constraints {
    pub fn new(terms: usize) -> Self {
        Self { terms, factors: vec![0.0; terms * terms] }
    }

    /// Reads the lower triangle. Returns whether the samples tell the terms apart.
    #[inline]
    pub fn factorise(&mut self, entry: impl Fn(usize, usize) -> f64) -> bool {
        let Self { terms: order, ref mut factors } = *self;
        (0..order).all(|i| {
            for j in 0..=i {
                let done =
                    |k| factors[i * order + k] * factors[j * order + k] * factors[k * order + k];
                let rest = entry(i, j) - (0..j).map(done).sum::<f64>();
                factors[i * order + j] = if j < i { rest / factors[j * order + j] } else { rest };
            }
            factors[i * order + i] > MIN_PIVOT * entry(i, i)
        })
    }

    #[inline]
    pub fn solve(&self, right: &mut [f64]) {
        let Self { terms: order, ref factors } = *self;
        for i in 0..order {
            right[i] -= (0..i).map(|k| factors[i * order + k] * right[k]).sum::<f64>();
        }
        for i in (0..order).rev() {
            let later = (i + 1..order).map(|k| factors[k * order + i] * right[k]).sum::<f64>();
            right[i] = right[i] / factors[i * order + i] - later;
        }
    }
}
