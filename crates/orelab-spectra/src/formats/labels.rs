//! The units that files name in words: `Wavelength (micrometers)`, `Reflect. %`.

use crate::{AxisUnit, Quantity, Spectra};

fn words(label: &str) -> Vec<String> {
    let words = label.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    words.map(str::to_lowercase).collect()
}

pub fn axis_unit(label: &str) -> Option<AxisUnit> {
    words(label).iter().find_map(|word| match word.as_str() {
        "nm" => Some(AxisUnit::Nanometres),
        "um" | "µm" | "μm" => Some(AxisUnit::Micrometres),
        "cm" => Some(AxisUnit::Wavenumbers),
        word if word.starts_with("nanomet") => Some(AxisUnit::Nanometres),
        word if word.starts_with("micromet") || word.starts_with("micron") => {
            Some(AxisUnit::Micrometres)
        }
        word if word.starts_with("wavenumber") => Some(AxisUnit::Wavenumbers),
        _ => None,
    })
}

/// What a label says of the values under it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ValueLabel {
    pub quantity: Quantity,
    pub percent: bool,
}

impl ValueLabel {
    pub const UNSTATED: Self = Self { quantity: Quantity::Unstated, percent: false };

    /// `Reflectance` alone is unstated, since it leaves the scale open.
    pub fn parse(label: &str) -> Self {
        let words = words(label);
        let says = |start: &str| words.iter().any(|word| word.starts_with(start));
        let is = |names: &[&str]| words.iter().any(|word| names.contains(&word.as_str()));
        let percent = label.contains('%') || says("percent");
        let quantity = match () {
            () if says("absorbance") || is(&["log"]) && says("r") => Quantity::Absorbance,
            () if says("transmi") => Quantity::Transmittance,
            () if says("irrad") || is(&["irr"]) => Quantity::Irradiance,
            () if is(&["rad", "radiance"]) => Quantity::Radiance,
            () if is(&["dn", "counts"]) => Quantity::Counts,
            () if says("emissi") || says("kubelka") || says("epsilon") => Quantity::Other,
            () if percent || says("fraction") || label.contains("[1.0]") => Quantity::Reflectance,
            () => Quantity::Unstated,
        };
        let is_ratio = matches!(quantity, Quantity::Reflectance | Quantity::Transmittance);
        Self { quantity, percent: percent && is_ratio }
    }

    pub fn apply(self, spectra: Spectra) -> Spectra {
        spectra.divided_by(if self.percent { 100.0 } else { 1.0 }).with_quantity(self.quantity)
    }
}
