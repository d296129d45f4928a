//! What the values of a spectrum measure.

use std::fmt;
use std::str::FromStr;

use ndarray::ArrayView1;
use serde::{Deserialize, Serialize};

use crate::Error;

/// Glints and wet core reach about this far above a white reference.
const BRIGHTEST_FRACTION: f64 = 2.0;

/// What the values of a set of spectra are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Quantity {
    /// Reflectance as a fraction. Readers divide percent by 100.
    Reflectance,
    /// log10(1 / R).
    Absorbance,
    /// Transmittance as a fraction.
    Transmittance,
    /// Detector counts.
    Counts,
    /// Radiance, in the instrument's unit.
    Radiance,
    /// Irradiance, in the instrument's unit.
    Irradiance,
    /// Something that is known not to be reflectance, such as a signal with no white reference.
    Other,
    /// The file does not say. The values are as written.
    #[default]
    Unstated,
}

impl Quantity {
    /// The quantity of this [name](Self::as_str), in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        use Quantity::*;
        [Reflectance, Absorbance, Transmittance, Counts, Radiance, Irradiance, Other, Unstated]
            .into_iter()
            .find(|quantity| quantity.as_str().eq_ignore_ascii_case(name))
    }

    /// The name used in files and messages.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Reflectance => "reflectance",
            Self::Absorbance => "absorbance",
            Self::Transmittance => "transmittance",
            Self::Counts => "counts",
            Self::Radiance => "radiance",
            Self::Irradiance => "irradiance",
            Self::Other => "other",
            Self::Unstated => "unstated",
        }
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// The unit of values whose file states none.
///
/// ```
/// use orelab_spectra::Unit;
///
/// assert_eq!("percent".parse::<Unit>()?, Unit::Percent);
/// assert_eq!("10000".parse::<Unit>()?, Unit::Scaled(10_000.0));
/// # Ok::<(), orelab_spectra::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Unit {
    /// Reflectance from 0 to 1.
    Fraction,
    /// Reflectance from 0 to 100.
    Percent,
    /// Reflectance from 0 to this value.
    Scaled(f64),
    /// log10(1 / R).
    Absorbance,
    /// Detector counts.
    Counts,
    /// Radiance.
    Radiance,
}

impl Unit {
    /// What values in this unit are, once divided by the number returned.
    pub fn quantity_and_divisor(self) -> (Quantity, f64) {
        match self {
            Self::Fraction => (Quantity::Reflectance, 1.0),
            Self::Percent => (Quantity::Reflectance, 100.0),
            Self::Scaled(white) => (Quantity::Reflectance, white),
            Self::Absorbance => (Quantity::Absorbance, 1.0),
            Self::Counts => (Quantity::Counts, 1.0),
            Self::Radiance => (Quantity::Radiance, 1.0),
        }
    }
}

impl FromStr for Unit {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        const CHOICES: &str =
            "fraction, percent, absorbance, counts, radiance or a positive number";
        match text.to_ascii_lowercase().as_str() {
            "fraction" => Ok(Self::Fraction),
            "percent" => Ok(Self::Percent),
            "absorbance" => Ok(Self::Absorbance),
            "counts" => Ok(Self::Counts),
            "radiance" => Ok(Self::Radiance),
            number => (number.parse().ok())
                .filter(|white: &f64| white.is_finite() && *white > 0.0)
                .map(Self::Scaled)
                .ok_or_else(|| Error::parameter("the unit", text, CHOICES)),
        }
    }
}

/// Whether a spectrum could be reflectance as a fraction: under a third of its values exceed 2.
///
/// The allowance is for the water-vapour bands of field spectra, which hold any value at all.
pub fn could_be_fractions(spectrum: ArrayView1<'_, f64>) -> bool {
    let (present, bright) = spectrum.fold((0_usize, 0_usize), |(present, bright), &value| {
        (present + usize::from(!value.is_nan()), bright + usize::from(value > BRIGHTEST_FRACTION))
    });
    bright == 0 || 3 * bright < present
}
