use std::ops::Range;
use std::sync::Arc;

use fearless_simd::{Level, dispatch, f64x8, prelude::*};
use fearless_simd_macros::simd;
use orelab_core::Error as Core;
use serde::{Deserialize, Serialize};

use super::stage::Bands;
use crate::Result;
use crate::bands::check_increasing;
use crate::lanes::{self, LANES, load, store};
use crate::polynomial::{MAX_DEGREE, PolynomialFitter};

const MAX_WIDTH: usize = 1001;
/// A step between bands is a gap if it is this many times the usual step on both its sides.
const GAP_RATIO: f64 = 4.0;

/// Smoothing and derivatives by local polynomials (Savitzky and Golay, 1964).
///
/// Each polynomial is fitted over true wavelengths, so uneven bands are handled exactly and
/// derivatives are per nanometre. None reaches across a gap: masked bands, dropped bands, or a step
/// over four times the usual one on both its sides. Beside a gap or an end, the nearest whole window
/// is used, as in SciPy's `interp` mode. A piece shorter than the window is fitted whole.
///
/// ```
/// use orelab_features::{Preprocessing, SavitzkyGolay, ndarray::array};
///
/// let slope = Preprocessing::new(&[1.0, 2.0, 4.0, 5.0]).then(SavitzkyGolay::new(3, 2).derivative(1));
/// let of_square = slope.apply(&array![[1.0, 4.0, 16.0, 25.0]])?;
/// assert!(of_square.abs_diff_eq(&array![[2.0, 4.0, 8.0, 10.0]], 1e-12));
/// # Ok::<(), orelab_features::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SavitzkyGolay {
    width: usize,
    degree: usize,
    derivative: usize,
}

impl SavitzkyGolay {
    /// Smooths with polynomials of `degree`, at most 12, over an odd `width` of at most 1,001 bands.
    pub fn new(width: usize, degree: usize) -> Self {
        Self { width, degree, derivative: 0 }
    }

    /// Gives the derivative of this order instead, which cannot be above the degree.
    pub fn derivative(self, derivative: usize) -> Self {
        Self { derivative, ..self }
    }

    pub(super) fn prepare(self, bands: &Bands) -> Result<Filter> {
        let Self { width, degree, derivative } = self;
        let odd = width % 2 == 1 && width <= MAX_WIDTH;
        Core::require(odd, "width", width, format_args!("odd, and at most {MAX_WIDTH}"))?;
        let highest = MAX_DEGREE.min(width - 1);
        Core::require(degree <= highest, "degree", degree, format_args!("at most {highest}"))?;
        Core::require(derivative <= degree, "derivative", derivative, "at most the degree")?;
        let wavelengths = &bands.wavelengths;
        check_increasing(wavelengths)?;

        let mut fitter = PolynomialFitter::new(Level::new());
        let windows = wavelengths.windows(width).len();
        let mut weights = vec![0.0; windows.next_multiple_of(LANES) * width];
        for (start, window) in wavelengths.windows(width).enumerate() {
            let own = fitter.weights(window, degree, derivative, window[width / 2]);
            let block = &mut weights[start / LANES * LANES * width..];
            own.iter().enumerate().for_each(|(tap, &w)| block[tap * LANES + start % LANES] = w);
        }
        let tables = Tables { wavelengths: wavelengths.clone(), pieces: pieces(bands), weights };
        Ok(Filter { parameters: self, tables: tables.into(), fitter })
    }
}

/// The runs of bands between gaps in the axis.
fn pieces(bands: &Bands) -> Vec<Range<usize>> {
    let steps: Vec<f64> = bands.wavelengths.windows(2).map(|pair| pair[1] - pair[0]).collect();
    let usual = |steps: &[f64]| {
        let mut sorted = steps.to_vec();
        sorted.sort_by(f64::total_cmp);
        sorted.get(sorted.len() / 2).copied().unwrap_or(f64::NAN)
    };
    let is_gap = |&at: &usize| {
        let (before, after) = (at.saturating_sub(5)..at, at + 1..steps.len().min(at + 6));
        bands.pieces[at] != bands.pieces[at + 1]
            || steps[at] > GAP_RATIO * usual(&steps[before]).max(usual(&steps[after]))
    };
    let ends = (0..steps.len()).filter(is_gap).map(|at| at + 1).chain([bands.wavelengths.len()]);
    ends.scan(0, |start, end| Some(std::mem::replace(start, end)..end)).collect()
}

#[derive(Debug)]
struct Tables {
    wavelengths: Vec<f64>,
    pieces: Vec<Range<usize>>,
    /// For each eight windows in turn, a vector of weights per tap.
    weights: Vec<f64>,
}

#[derive(Clone, Debug)]
pub(super) struct Filter {
    parameters: SavitzkyGolay,
    tables: Arc<Tables>,
    fitter: PolynomialFitter,
}

impl Filter {
    /// Filters as if there were no gaps, then fits the ends of each unbroken run afresh.
    pub fn run(&mut self, level: Level, input: &[f64], output: &mut [f64]) {
        let Self { parameters: SavitzkyGolay { width, degree, derivative }, tables, fitter } = self;
        let (width, half) = (*width, *width / 2);
        let complete =
            dispatch!(level, simd => convolve(simd, &tables.weights, width, input, output));
        let mut refit = |from: Range<usize>, onto: Range<usize>, output: &mut [f64]| {
            let degree = (*degree).min(from.len() - 1);
            if degree < *derivative || !input[from.start].is_finite() {
                return output[onto].fill(f64::NAN);
            }
            let fitted = fitter.fit(&tables.wavelengths[from.clone()], &input[from], degree);
            let curve = fitted.derivative(*derivative);
            onto.for_each(|band| output[band] = curve.at(tables.wavelengths[band]));
        };
        for piece in &tables.pieces {
            let mut start = piece.start;
            while start < piece.end {
                let (rest, finite) = (&input[start..piece.end], input[start].is_finite());
                let change = || rest.iter().position(|value| value.is_finite() != finite);
                let end =
                    if complete { piece.end } else { change().map_or(piece.end, |at| start + at) };
                if finite && end - start > width {
                    refit(start..start + width, start..start + half, output);
                    refit(end - width..end, end - half..end, output);
                } else {
                    refit(start..end, start..end, output);
                }
                start = end;
            }
        }
    }
}

/// Writes the centre of every whole window, and says whether all the input is finite.
#[simd]
fn convolve<S: Simd>(
    simd: S,
    weights: &[f64],
    width: usize,
    input: &[f64],
    output: &mut [f64],
) -> bool {
    let windows = input.windows(width).len();
    for (start, weights) in (0..windows).step_by(LANES).zip(weights.chunks_exact(width * LANES)) {
        if start + LANES <= windows {
            let mut sum = f64x8::splat(simd, 0.0);
            for (values, weights) in input[start..].windows(LANES).zip(weights.chunks_exact(LANES))
            {
                sum += load(simd, values, 0) * load(simd, weights, 0);
            }
            store(sum, output, start + width / 2);
        } else {
            for lane in 0..windows - start {
                let taps = input[start + lane..].iter().zip(weights[lane..].iter().step_by(LANES));
                output[start + lane + width / 2] = taps.map(|(value, weight)| value * weight).sum();
            }
        }
    }
    lanes::count_and_least(simd, input).0 == input.len()
}
