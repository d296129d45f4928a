//! Least-squares polynomials on uneven bands, by Forsythe's (1957) orthogonal recurrence.
//!
//! It solves no equations, and stays accurate at degrees where the normal equations do not.

use fearless_simd::{Level, dispatch, f64x8, prelude::*};
use fearless_simd_macros::simd;

use crate::lanes::{LANES, load, store};

pub(crate) const MAX_DEGREE: usize = 12;

/// A polynomial in wavelength, held in a variable that runs from -1 to 1 over its bands.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Polynomial {
    coefficients: [f64; MAX_DEGREE + 1],
    degree: usize,
    centre: f64,
    per_nm: f64,
}

impl Polynomial {
    fn zero_over(wavelengths: &[f64]) -> Self {
        let (first, last) = (wavelengths[0], wavelengths[wavelengths.len() - 1]);
        let per_nm = if last > first { 2.0 / (last - first) } else { 1.0 };
        Self {
            coefficients: [0.0; MAX_DEGREE + 1],
            degree: 0,
            centre: first.midpoint(last),
            per_nm,
        }
    }

    #[inline]
    pub fn at(&self, wavelength: f64) -> f64 {
        let t = (wavelength - self.centre) * self.per_nm;
        self.coefficients[..=self.degree]
            .iter()
            .rfold(0.0, |sum, coefficient| sum * t + coefficient)
    }

    /// The derivative of the given order, per nanometre.
    pub fn derivative(mut self, order: usize) -> Self {
        for _ in 0..order {
            for power in 1..=self.degree {
                self.coefficients[power - 1] =
                    self.coefficients[power] * power as f64 * self.per_nm;
            }
            self.coefficients[self.degree] = 0.0;
            self.degree = self.degree.saturating_sub(1);
        }
        self
    }

    /// The minimum between `low` and `high`, sought from `start`: Newton's method, with bisection
    /// where it would leave the bracket. It is an end of the bracket if the curve falls to that end.
    pub fn minimum(&self, mut low: f64, start: f64, mut high: f64) -> f64 {
        let slope = self.derivative(1);
        let curvature = slope.derivative(1);
        let (mut at, tolerance) = (start, 1e-7 * (high - low));
        for _ in 0..64 {
            let (slope, curvature) = (slope.at(at), curvature.at(at));
            *(if slope > 0.0 { &mut high } else { &mut low }) = at;
            let newton = at - slope / curvature;
            let usable = curvature > 0.0 && (low..=high).contains(&newton);
            let next = if usable { newton } else { low.midpoint(high) };
            if (next - std::mem::replace(&mut at, next)).abs() <= tolerance {
                break;
            }
        }
        at
    }
}

/// A workspace for fits. Each needs increasing wavelengths, and more of them than its degree.
#[derive(Clone, Debug)]
pub(crate) struct PolynomialFitter {
    level: Level,
    /// These are padded with zeros to whole vectors.
    variable: Vec<f64>,
    values: Vec<f64>,
    current: Vec<f64>,
    previous: Vec<f64>,
}

/// One of the orthogonal polynomials.
struct Term<'a> {
    polynomial: &'a Polynomial,
    at_bands: &'a [f64],
    squared_norm: f64,
    /// Its dot product with the values.
    projection: f64,
}

impl PolynomialFitter {
    pub fn new(level: Level) -> Self {
        Self { level, variable: vec![], values: vec![], current: vec![], previous: vec![] }
    }

    pub fn fit(&mut self, wavelengths: &[f64], values: &[f64], degree: usize) -> Polynomial {
        let mut sum = Polynomial { degree, ..Polynomial::zero_over(wavelengths) };
        self.for_each_term(wavelengths, values, degree, &mut |term| {
            let weight = term.projection / term.squared_norm;
            for (sum, part) in sum.coefficients.iter_mut().zip(&term.polynomial.coefficients) {
                *sum += weight * part;
            }
        });
        sum
    }

    /// The weights on the values that give a derivative of their fit at one wavelength.
    pub fn weights(
        &mut self,
        wavelengths: &[f64],
        degree: usize,
        order: usize,
        at: f64,
    ) -> Vec<f64> {
        let mut weights = vec![0.0; wavelengths.len()];
        self.for_each_term(wavelengths, &[], degree, &mut |term| {
            let scale = term.polynomial.derivative(order).at(at) / term.squared_norm;
            weights.iter_mut().zip(term.at_bands).for_each(|(weight, p)| *weight += scale * p);
        });
        weights
    }

    fn for_each_term(
        &mut self,
        wavelengths: &[f64],
        values: &[f64],
        degree: usize,
        visit: &mut dyn FnMut(Term<'_>),
    ) {
        let zero = Polynomial::zero_over(wavelengths);
        let Self { variable, values: padded, current, previous, .. } = self;
        variable.clear();
        variable.extend(wavelengths.iter().map(|nm| (nm - zero.centre) * zero.per_nm));
        values.clone_into(padded);
        current.clear();
        current.resize(wavelengths.len(), 1.0);
        previous.clear();
        for buffer in [variable, padded, current, previous] {
            buffer.resize(wavelengths.len().next_multiple_of(LANES), 0.0);
        }

        let (mut term, mut term_before, mut norm_before) = (zero, zero, 1.0);
        term.coefficients[0] = 1.0;
        loop {
            let [squared_norm, moment, projection] =
                dispatch!(self.level, simd => sums(simd, self));
            visit(Term { polynomial: &term, at_bands: &self.current, squared_norm, projection });
            if term.degree == degree {
                return;
            }
            // The next term is (t - shift) times this one, less `back` times the one before.
            let (shift, back) = (moment / squared_norm, squared_norm / norm_before);
            dispatch!(self.level, simd => advance(simd, self, shift, back));
            let mut raised = 0.0;
            for (next, &own) in term_before.coefficients.iter_mut().zip(&term.coefficients) {
                *next = raised - shift * own - back * *next;
                raised = own;
            }
            term_before.degree = term.degree + 1;
            std::mem::swap(&mut term, &mut term_before);
            norm_before = squared_norm;
        }
    }
}

/// The current term's dot products with itself, with itself times the variable, and with the values.
#[simd]
fn sums<S: Simd>(simd: S, fitter: &PolynomialFitter) -> [f64; 3] {
    let [mut norm, mut moment, mut projection] = [f64x8::splat(simd, 0.0); 3];
    for start in (0..fitter.current.len()).step_by(LANES) {
        let term = load(simd, &fitter.current, start);
        norm += term * term;
        moment += term * term * load(simd, &fitter.variable, start);
        projection += term * load(simd, &fitter.values, start);
    }
    [norm.reduce_sum(), moment.reduce_sum(), projection.reduce_sum()]
}

#[simd]
fn advance<S: Simd>(simd: S, fitter: &mut PolynomialFitter, shift: f64, back: f64) {
    let PolynomialFitter { variable, current, previous, .. } = fitter;
    for start in (0..current.len()).step_by(LANES) {
        let raised = (load(simd, variable, start) - shift) * load(simd, current, start);
        store(raised - load(simd, previous, start) * back, previous, start);
    }
    std::mem::swap(current, previous);
}
