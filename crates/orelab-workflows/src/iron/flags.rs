use std::fmt;

use ndarray::ArrayRef2;
use orelab_features::{Absorption, Feature, Window};
use serde::{Deserialize, Serialize};

use super::Result;

/// The window in which each band is measured, and where its minimum must lie.
const ALUMINIUM_HYDROXYL: [Window; 2] = [Window::new(2120.0, 2250.0), Window::new(2155.0, 2230.0)];
const CARBONATE: [Window; 2] = [Window::new(2250.0, 2400.0), Window::new(2308.0, 2350.0)];
/// Above the ripple of a dark spectrum.
const MIN_DEPTH: f64 = 0.04;

/// Other minerals that a spectrum shows. They do not take its proportions away.
///
/// It prints as the names of those that are set, joined by `+`. Neither is set where the bands
/// stop short of its absorption.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Flags {
    /// An Al-OH band near 2200 nm, as of kaolinite, smectite or white mica.
    pub clay_or_mica: bool,
    /// A band near 2330 nm that is not just the companion of that one. Chlorite has it too.
    pub carbonate: bool,
}

impl Flags {
    pub(super) fn measure(wavelengths: &[f64], spectra: &ArrayRef2<f64>) -> Result<Vec<Self>> {
        let depths = |[window, minimum]: [Window; 2]| -> Result<Vec<f64>> {
            // A spike of noise is deep, but has little area.
            let depth = |band: Feature| {
                let is_band = minimum.contains(band.wavelength) && band.area > 15.0 * band.depth;
                if is_band { band.depth } else { 0.0 }
            };
            match Absorption::new(window).measure(wavelengths, spectra) {
                Ok(bands) => Ok(bands.into_iter().map(depth).collect()),
                Err(error) if error.is_lack_of_bands() => Ok(vec![0.0; spectra.nrows()]),
                Err(error) => Err(error.into()),
            }
        };
        let flags = |(hydroxyl, carbonate): (f64, f64)| Self {
            clay_or_mica: hydroxyl > MIN_DEPTH,
            carbonate: carbonate > MIN_DEPTH.max(0.7 * hydroxyl),
        };
        Ok(depths(ALUMINIUM_HYDROXYL)?.into_iter().zip(depths(CARBONATE)?).map(flags).collect())
    }
}

impl fmt::Display for Flags {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match (self.clay_or_mica, self.carbonate) {
            (false, false) => "",
            (true, false) => "clay_or_mica",
            (false, true) => "carbonate",
            (true, true) => "clay_or_mica+carbonate",
        })
    }
}
