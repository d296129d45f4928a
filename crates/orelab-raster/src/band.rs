use serde::{Deserialize, Serialize};

/// What is known of one band. A name alone converts into one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Band {
    /// The file's name for it, or `Band 1`, `Band 2` and so on.
    pub name: String,
    /// Its centre.
    pub wavelength: Option<f64>,
    /// Its full width at half maximum.
    pub fwhm: Option<f64>,
    /// `false` if the file lists it as bad. A bad band reads as NaN.
    pub good: bool,
}

impl Band {
    /// A good band, named after its centre.
    pub fn at(wavelength: f64) -> Self {
        Self { wavelength: Some(wavelength), ..format!("{wavelength} nm").into() }
    }
}

impl From<String> for Band {
    fn from(name: String) -> Self {
        Self { name, wavelength: None, fwhm: None, good: true }
    }
}

impl From<&str> for Band {
    fn from(name: &str) -> Self {
        name.to_owned().into()
    }
}

/// What a file says of the size of its values. Nothing is guessed from their magnitudes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Scale {
    /// It states a reflectance scale, so tiles hold reflectance as a fraction.
    Reflectance,
    /// It states gains or offsets, which are applied, but not what quantity they give.
    Calibrated,
    /// It says nothing. Tiles hold the stored values: perhaps fractions, percent or counts.
    Unstated,
}
