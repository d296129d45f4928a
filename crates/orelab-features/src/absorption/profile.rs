//! Reading features off a quotient.

use std::ops::Range;

use fearless_simd::{Level, dispatch, f64x8, prelude::*};
use fearless_simd_macros::simd;

use super::{Absorption, Feature, FeatureStatus, Fit};
use crate::lanes::{self, finite_or};
use crate::polynomial::{Polynomial, PolynomialFitter};

/// [`Fit::Local`] takes the bands deeper than this share of the depth.
const LOCAL_SHARE: f64 = 0.7;
const LOCAL_DEGREE: usize = 4;

/// At least three unmasked bands of a spectrum, divided by its continuum.
pub(super) struct Profile<'a> {
    pub parameters: &'a Absorption,
    pub level: Level,
    pub wavelengths: &'a [f64],
    pub quotient: &'a [f64],
    /// The whole-window polynomial, if the quotient was read from one.
    pub curve: Option<Polynomial>,
    pub fitter: &'a mut PolynomialFitter,
}

impl Profile<'_> {
    pub fn deepest(&mut self) -> Feature {
        let lowest = dispatch!(self.level, simd => lanes::lowest(simd, self.quotient));
        self.measure(lowest, 0..self.quotient.len())
    }

    pub fn all(mut self) -> Vec<Feature> {
        let troughs = troughs(self.quotient, self.parameters.min_prominence);
        let mut features: Vec<_> =
            troughs.into_iter().map(|(lowest, bounds)| self.measure(lowest, bounds)).collect();
        features.retain(|feature| feature.status != FeatureStatus::Flat);
        features.sort_by(|a, b| b.depth.total_cmp(&a.depth));
        if features.is_empty() {
            let deepest = self.deepest();
            let at_edge = deepest.status == FeatureStatus::EdgeMinimum;
            features.push(if at_edge { deepest } else { flat(deepest.depth) });
        }
        features
    }

    /// The feature around the band `lowest`, which may reach as far as `bounds`.
    fn measure(&mut self, lowest: usize, bounds: Range<usize>) -> Feature {
        let (nm, quotient) = (self.wavelengths, self.quotient);
        let depth = 1.0 - quotient[lowest];
        if depth <= self.parameters.min_depth || depth.is_nan() {
            return flat(depth.max(0.0));
        }
        if lowest == 0 || lowest == quotient.len() - 1 {
            return Feature::none(FeatureStatus::EdgeMinimum);
        }

        let core = self.run_under(1.0 - LOCAL_SHARE * depth, lowest..lowest + 1, &bounds);
        let wavelength = match (self.curve, self.parameters.fit) {
            (Some(curve), _) => curve.minimum(nm[lowest - 1], nm[lowest], nm[lowest + 1]),
            (None, Fit::Band) => nm[lowest],
            (None, Fit::Local) if core.len() > LOCAL_DEGREE => self.local_minimum(core.clone()),
            (None, _) => self.parabola_minimum(lowest),
        };

        let half = 1.0 - depth / 2.0;
        let below_half = self.run_under(half, core, &bounds);
        let crossing = |inside: usize, outside: usize| {
            let share = (half - quotient[inside]) / (quotient[outside] - quotient[inside]);
            nm[inside] + share * (nm[outside] - nm[inside])
        };
        let closed = below_half.start > bounds.start && below_half.end < bounds.end;
        let (status, left, right) = if closed {
            let Range { start, end } = below_half;
            (FeatureStatus::Ok, crossing(start, start - 1), crossing(end - 1, end))
        } else {
            (FeatureStatus::OpenFlank, f64::NAN, f64::NAN)
        };

        let absorbing = self.run_under(1.0, below_half, &bounds);
        let first = absorbing.start.saturating_sub(1).max(bounds.start);
        let last = absorbing.end.min(bounds.end - 1);
        Feature {
            wavelength,
            depth,
            fwhm: right - left,
            asymmetry: (2.0 * (right - wavelength) / (right - left) - 1.0).clamp(-1.0, 1.0),
            area: dispatch!(self.level, simd => area(simd, &nm[first..=last], &quotient[first..=last])),
            left_shoulder: nm[first],
            right_shoulder: nm[last],
            status,
        }
    }

    /// Widens `run` over the neighbouring bands that are under `level`.
    fn run_under(&self, level: f64, run: Range<usize>, bounds: &Range<usize>) -> Range<usize> {
        let under = |&&q: &&f64| q < level;
        let before = self.quotient[bounds.start..run.start].iter().rev().take_while(under).count();
        let after = self.quotient[run.end..bounds.end].iter().take_while(under).count();
        run.start - before..run.end + after
    }

    fn parabola_minimum(&self, lowest: usize) -> f64 {
        let (x, y) = (&self.wavelengths[lowest - 1..], &self.quotient[lowest - 1..]);
        // A parabola's slope is linear, and equals each chord's at the chord's middle.
        let (falling, rising) = ((y[1] - y[0]) / (x[1] - x[0]), (y[2] - y[1]) / (x[2] - x[1]));
        x[0].midpoint(x[1]) + (x[2] - x[0]) / 2.0 * falling / (falling - rising)
    }

    fn local_minimum(&mut self, core: Range<usize>) -> f64 {
        let nm = &self.wavelengths[core.clone()];
        let curve = self.fitter.fit(nm, &self.quotient[core], LOCAL_DEGREE);
        let mut best = (0, f64::INFINITY);
        for (band, &wavelength) in nm.iter().enumerate() {
            let value = curve.at(wavelength);
            if value < best.1 {
                best = (band, value);
            }
        }
        let (band, _) = best;
        curve.minimum(nm[band.saturating_sub(1)], nm[band], nm[(band + 1).min(nm.len() - 1)])
    }
}

fn flat(depth: f64) -> Feature {
    Feature { depth, ..Feature::none(FeatureStatus::Flat) }
}

/// Each minimum from which the quotient rises by more than `prominence` on both sides, and the
/// bands from the peak before it to the peak after it.
fn troughs(quotient: &[f64], prominence: f64) -> Vec<(usize, Range<usize>)> {
    let mut troughs: Vec<(usize, Range<usize>)> = Vec::new();
    let (mut peak, mut falling_to) = (0, None);
    for (band, &q) in quotient.iter().enumerate() {
        match falling_to {
            Some(lowest) if q < quotient[lowest] => falling_to = Some(band),
            Some(lowest) if q > quotient[lowest] + prominence => {
                if let Some((_, bounds)) = troughs.last_mut() {
                    bounds.end = peak + 1;
                }
                troughs.push((lowest, peak..quotient.len()));
                (peak, falling_to) = (band, None);
            }
            None if q > quotient[peak] => peak = band,
            None if q < quotient[peak] - prominence => falling_to = Some(band),
            _ => {}
        }
    }
    // A fall that never recovers is the flank of a feature outside the window.
    if let (Some(_), Some((_, bounds))) = (falling_to, troughs.last_mut()) {
        bounds.end = peak + 1;
    }
    troughs
}

/// The integral of one minus the quotient, by trapezia.
#[simd]
fn area<S: Simd>(simd: S, wavelengths: &[f64], quotient: &[f64]) -> f64 {
    let mut sum = f64x8::splat(simd, 0.0);
    lanes::visit(
        simd,
        [&wavelengths[1..], wavelengths, &quotient[1..], quotient],
        #[inline(always)]
        |[to, from, q_to, q_from]| sum += finite_or(simd, (from - to) * (q_from + q_to - 2.0), 0.0),
    );
    sum.reduce_sum() / 2.0
}
