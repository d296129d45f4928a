//! What each source band counts for in one target band.
//!
//! The spectrum is taken as a straight line from band to band, and integrated under the response.
//! That stays right on uneven axes, and where the source is coarser than the target.

use super::{Band, Response, RowWeight};

/// A Gaussian is followed this many widths each way, which leaves out 3 millionths of it.
const GAUSSIAN_REACH: f64 = 2.0;
/// Gauss-Legendre nodes on 0 to 1, and their weights: exact up to degree 5.
const QUADRATURE: [(f64, f64); 3] = [
    (0.112_701_665_379_258_3, 5.0 / 18.0),
    (0.5, 8.0 / 18.0),
    (0.887_298_334_620_741_7, 5.0 / 18.0),
];
/// A step is a gap, such as water-vapour bands leave when removed, if it is over this many
/// nanometres and this many times each step beside it.
const GAP: (f64, f64) = (25.0, 5.0);

/// The weights of consecutive source bands.
pub struct Weights {
    pub first: usize,
    /// They add up to the share of the response that the source covers.
    pub weights: Vec<f64>,
}

impl Weights {
    pub fn new(source: &[f64], band: &Band) -> Self {
        let mut this = Self { first: 0, weights: Vec::new() };
        let mut total = 0.0;
        band.for_each_sample(source, |wavelength, weight| {
            total += weight;
            let above = source.partition_point(|&nm| nm < wavelength);
            if source.get(above) == Some(&wavelength) {
                this.add(above, weight);
            } else if (1..source.len()).contains(&above) && !is_gap(source, above) {
                let share = (wavelength - source[above - 1]) / (source[above] - source[above - 1]);
                this.add(above - 1, weight * (1.0 - share));
                this.add(above, weight * share);
            }
        });
        this.weights.iter_mut().for_each(|weight| *weight /= total);
        this
    }

    /// Samples come in order of wavelength, so `band` is never below the first.
    fn add(&mut self, band: usize, weight: f64) {
        if self.weights.is_empty() {
            self.first = band;
        }
        let index = band.saturating_sub(self.first);
        self.weights.resize(self.weights.len().max(index + 1), 0.0);
        self.weights[index] += weight;
    }
}

fn is_gap(source: &[f64], above: usize) -> bool {
    let step = |above: usize| Some(source.get(above)? - source.get(above.checked_sub(1)?)?);
    let beside = step(above - 1).into_iter().chain(step(above + 1)).reduce(f64::max);
    step(above).zip(beside).is_some_and(|(step, beside)| step > GAP.0 && step > GAP.1 * beside)
}

impl Band {
    /// Visits, in order, weighted wavelengths that integrate the response times any function that
    /// is straight between `knots`.
    pub(super) fn for_each_sample(&self, knots: &[f64], mut visit: impl FnMut(f64, f64)) {
        let centre = self.centre;
        match &self.response {
            Response::Point => visit(centre, 1.0),
            Response::Flat { width } => {
                integrate(centre - width / 2.0, centre + width / 2.0, knots, |_| 1.0, &mut visit);
            }
            Response::Gaussian { fwhm } => {
                const PIECES: u8 = 16;
                let edge = |piece| {
                    centre
                        + GAUSSIAN_REACH * fwhm * (2.0 * f64::from(piece) / f64::from(PIECES) - 1.0)
                };
                let response = |nm: f64| (-4.0 * ((nm - centre) / fwhm).powi(2)).exp2();
                for piece in 0..PIECES {
                    integrate(edge(piece), edge(piece + 1), knots, response, &mut visit);
                }
            }
            Response::Curve { wavelengths, response, rows: RowWeight::Equal } => {
                let rows = wavelengths.iter().zip(response).filter(|row| *row.1 != 0.0);
                rows.for_each(|(&wavelength, &weight)| visit(wavelength, weight));
            }
            Response::Curve { wavelengths, response, rows: RowWeight::Integrated } => {
                for (&[from, to], &[a, b]) in
                    wavelengths.array_windows().zip(response.array_windows())
                {
                    if a == 0.0 && b == 0.0 {
                        continue;
                    }
                    // A curve given on the source's own bands needs no line drawn between them.
                    if knots[knots.partition_point(|&knot| knot < from)..].starts_with(&[from, to])
                    {
                        visit(from, a * (to - from) / 2.0);
                        visit(to, b * (to - from) / 2.0);
                    } else {
                        let response = |nm| a + (b - a) * (nm - from) / (to - from);
                        integrate(from, to, knots, response, &mut visit);
                    }
                }
            }
        }
    }
}

fn integrate(
    mut from: f64,
    to: f64,
    knots: &[f64],
    response: impl Fn(f64) -> f64,
    visit: &mut impl FnMut(f64, f64),
) {
    let inside = knots[knots.partition_point(|&knot| knot <= from)..].iter();
    for &next in inside.take_while(|&&knot| knot < to).chain([&to]) {
        for (node, weight) in QUADRATURE {
            let wavelength = from + node * (next - from);
            visit(wavelength, weight * (next - from) * response(wavelength));
        }
        from = next;
    }
}
