use std::ops::Range;

use fearless_simd::{Level, dispatch};

use super::profile::Profile;
use super::{Absorption, Continuum, Feature, FeatureStatus, Fit};
use crate::bands::{check_band_count, check_increasing};
use crate::polynomial::PolynomialFitter;
use crate::{Error, Hull, Removal, Result, Window, lanes};

/// A workspace that measures spectra on one set of bands. Made by [`Absorption::finder`].
///
/// ```
/// use orelab_features::{Absorption, Window};
///
/// let wavelengths = [2140.0, 2160.0, 2180.0, 2200.0, 2220.0];
/// let mut finder = Absorption::new(Window::new(2140.0, 2220.0)).finder(&wavelengths)?;
/// let doublet = finder.all(&[1.0, 0.8, 0.95, 0.6, 1.0])?;
/// assert_eq!(doublet.len(), 2);
/// assert_eq!((doublet[0].left_shoulder, doublet[0].right_shoulder), (2180.0, 2220.0));
/// # Ok::<(), orelab_features::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct FeatureFinder {
    parameters: Absorption,
    level: Level,
    band_count: usize,
    bands: Range<usize>,
    /// Of the window.
    wavelengths: Vec<f64>,
    unmasked_wavelengths: Vec<f64>,
    quotient: Vec<f64>,
    hull: Hull,
    fitter: PolynomialFitter,
}

impl FeatureFinder {
    pub(super) fn new(parameters: Absorption, wavelengths: &[f64]) -> Result<Self> {
        check_increasing(wavelengths)?;
        let Absorption { window, fit, max_gap_nm, .. } = parameters;
        if let [first, .., last] = *wavelengths
            && (first - window.from).max(window.to - last) > max_gap_nm
        {
            return Err(Error::WindowNotCovered { window, bands: Window::new(first, last) });
        }
        let bands = window.bands(wavelengths);
        if bands.len() < fit.bands_needed() {
            return Err(Error::TooFewBands {
                window,
                needed: fit.bands_needed(),
                found: bands.len(),
            });
        }
        let (level, inside) = (Level::new(), &wavelengths[bands.clone()]);
        Ok(Self {
            parameters,
            level,
            band_count: wavelengths.len(),
            bands,
            wavelengths: inside.to_vec(),
            unmasked_wavelengths: Vec::new(),
            quotient: Vec::new(),
            hull: Hull::new(inside)?,
            fitter: PolynomialFitter::new(level),
        })
    }

    /// The deepest feature. Its shoulders are where the spectrum meets the continuum.
    ///
    /// # Errors
    /// [`Error::BandCount`] unless the spectrum has a value for each of the finder's wavelengths.
    pub fn deepest(&mut self, spectrum: &[f64]) -> Result<Feature> {
        check_band_count("spectrum", self.band_count, spectrum.len())?;
        Ok(self.deepest_in_window(&spectrum[self.bands.clone()]))
    }

    /// Every feature of enough [prominence](Absorption::min_prominence), deepest first. The two
    /// halves of a doublet meet at their saddle. With none, the list holds one entry, whose status
    /// says why.
    ///
    /// # Errors
    /// As [`deepest`](Self::deepest).
    pub fn all(&mut self, spectrum: &[f64]) -> Result<Vec<Feature>> {
        check_band_count("spectrum", self.band_count, spectrum.len())?;
        Ok(self.all_in_window(&spectrum[self.bands.clone()]))
    }

    pub(super) fn deepest_in_window(&mut self, values: &[f64]) -> Feature {
        self.profile(values).map_or_else(Feature::none, |mut profile| profile.deepest())
    }

    pub(super) fn all_in_window(&mut self, values: &[f64]) -> Vec<Feature> {
        self.profile(values).map_or_else(|status| vec![Feature::none(status)], Profile::all)
    }

    /// The window's unmasked bands, without their continuum.
    fn profile(&mut self, values: &[f64]) -> Result<Profile<'_>, FeatureStatus> {
        let (unmasked, least) = dispatch!(self.level, simd => lanes::count_and_least(simd, values));
        let complete = unmasked == values.len();
        if unmasked < self.parameters.fit.bands_needed() || (!complete && self.has_wide_gap(values))
        {
            return Err(FeatureStatus::Masked);
        }
        if least <= 0.0 {
            return Err(FeatureStatus::NotPositive);
        }

        let Self { parameters, quotient, fitter, unmasked_wavelengths, .. } = self;
        quotient.resize(values.len(), f64::NAN);
        match parameters.continuum {
            Continuum::Hull => self.hull.remove_checked(values, Removal::Quotient, quotient),
            Continuum::AlreadyRemoved => {
                let capped = |value: f64| if value.is_finite() { value.min(1.0) } else { f64::NAN };
                quotient.iter_mut().zip(values).for_each(|(q, &value)| *q = capped(value));
            }
        }
        let mut wavelengths = &self.wavelengths;
        if !complete {
            let pairs = wavelengths.iter().zip(&*quotient);
            unmasked_wavelengths.clear();
            unmasked_wavelengths.extend(pairs.filter(|(_, q)| q.is_finite()).map(|(nm, _)| nm));
            quotient.retain(|q| q.is_finite());
            wavelengths = unmasked_wavelengths;
            // Values near the largest number can overflow the hull.
            if quotient.len() < unmasked {
                return Err(FeatureStatus::Masked);
            }
        }
        let mut curve = None;
        if let Fit::Polynomial(degree) = parameters.fit {
            let curve = curve.insert(fitter.fit(wavelengths, quotient, degree));
            quotient.iter_mut().zip(wavelengths).for_each(|(q, &nm)| *q = curve.at(nm));
        }
        Ok(Profile { parameters, level: self.level, wavelengths, quotient, curve, fitter })
    }

    fn has_wide_gap(&self, values: &[f64]) -> bool {
        let mut end = 0;
        values.chunk_by(|a, b| a.is_finite() == b.is_finite()).any(|run| {
            end += run.len();
            let width = self.wavelengths[end - 1] - self.wavelengths[end - run.len()];
            !run[0].is_finite() && width > self.parameters.max_gap_nm
        })
    }

    #[cfg(test)]
    pub(crate) fn at_baseline(self) -> Self {
        let level = Level::baseline();
        Self { level, hull: self.hull.at_baseline(), fitter: PolynomialFitter::new(level), ..self }
    }
}
