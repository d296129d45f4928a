//! Wavelength windows, and the checks on a wavelength axis.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// Wavelengths converted from micrometres or single precision miss a round number by this much.
pub(crate) const ROUNDING_NM: f64 = 1e-3;

/// A range of wavelengths in nanometres, both ends included. It parses from text as `740:1360`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Window {
    /// The short end.
    pub from: f64,
    /// The long end.
    pub to: f64,
}

impl Window {
    /// The crystal-field absorption of ferric oxides, near 900 nm.
    pub const IRON_OXIDE: Self = Self::new(740.0, 1360.0);
    /// The fall in reflectance that marks vitreous goethite.
    pub const SWIR_DROP_OFF: Self = Self::new(1550.0, 1850.0);
    /// Where the atmosphere's water vapour leaves field spectra with no signal.
    pub const WATER_VAPOUR: [Self; 2] = [Self::new(1350.0, 1460.0), Self::new(1790.0, 1960.0)];

    /// The window from `from` to `to` nm. It is checked where it is used.
    pub const fn new(from: f64, to: f64) -> Self {
        Self { from, to }
    }

    /// Whether `wavelength` is inside, or within 0.001 nm of an end.
    pub fn contains(self, wavelength: f64) -> bool {
        self.from - ROUNDING_NM <= wavelength && wavelength <= self.to + ROUNDING_NM
    }

    /// The bands of an increasing axis that the window [contains](Self::contains).
    pub fn bands(self, wavelengths: &[f64]) -> Range<usize> {
        let start = wavelengths.partition_point(|&nm| nm < self.from - ROUNDING_NM);
        start..start + wavelengths[start..].partition_point(|&nm| self.contains(nm))
    }

    pub(crate) fn check(self) -> orelab_core::Result<()> {
        let ordered = self.from < self.to && (self.to - self.from).is_finite();
        orelab_core::Error::require(ordered, "the window", self, "finite, with its short end first")
    }
}

impl fmt::Display for Window {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{} nm", self.from, self.to)
    }
}

impl FromStr for Window {
    type Err = orelab_core::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = |(from, to): (&str, &str)| {
            Some(Self::new(from.trim().parse().ok()?, to.trim().parse().ok()?))
        };
        let window = text.split_once([':', '-']).and_then(parse);
        let window = window.ok_or_else(|| unreadable("the window", text, "FROM:TO, in nm"))?;
        window.check().map(|()| window)
    }
}

/// The error for text that spells no value of a parameter.
pub(crate) fn unreadable(name: &'static str, text: &str, forms: &str) -> orelab_core::Error {
    orelab_core::Error::Parameter { name, value: format!("{text:?}"), requirement: forms.into() }
}

pub(crate) fn check_increasing(wavelengths: &[f64]) -> Result<()> {
    let mut previous = f64::NEG_INFINITY;
    for (band, &wavelength) in wavelengths.iter().enumerate() {
        if !wavelength.is_finite() || wavelength <= previous {
            return Err(Error::UnorderedBands { band, wavelength });
        }
        previous = wavelength;
    }
    Ok(())
}

pub(crate) fn check_band_count(what: &'static str, expected: usize, found: usize) -> Result<()> {
    if expected == found { Ok(()) } else { Err(Error::BandCount { what, expected, found }) }
}
