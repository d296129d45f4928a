//! The bands to resample to.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::axis::require_positive;
use crate::{Error, Result, require_ascending};

/// Name, centre and width at half maximum, in nanometres.
type Published = (&'static str, f64, f64);

const LANDSAT_8: &[Published] = &[
    ("B1", 443.0, 16.0),
    ("B2", 482.0, 60.0),
    ("B3", 561.4, 57.3),
    ("B4", 654.6, 37.5),
    ("B5", 864.7, 28.3),
    ("B6", 1608.9, 84.7),
    ("B7", 2200.7, 186.7),
];

const LANDSAT_9: &[Published] = &[
    ("B1", 442.8, 15.5),
    ("B2", 481.9, 59.9),
    ("B3", 561.0, 56.5),
    ("B4", 654.3, 36.9),
    ("B5", 864.6, 28.8),
    ("B6", 1608.2, 86.1),
    ("B7", 2200.1, 189.5),
];

const SENTINEL_2: &[Published] = &[
    ("B1", 442.7, 21.0),
    ("B2", 492.4, 66.0),
    ("B3", 559.8, 36.0),
    ("B4", 664.6, 31.0),
    ("B5", 704.1, 15.0),
    ("B6", 740.5, 15.0),
    ("B7", 782.8, 20.0),
    ("B8", 832.8, 106.0),
    ("B8A", 864.7, 21.0),
    ("B9", 945.1, 20.0),
    ("B10", 1373.5, 31.0),
    ("B11", 1613.7, 91.0),
    ("B12", 2202.4, 175.0),
];

const ASTER: &[Published] = &[
    ("B1", 556.0, 80.0),
    ("B2", 661.0, 60.0),
    ("B3N", 807.0, 100.0),
    ("B4", 1656.0, 100.0),
    ("B5", 2167.0, 40.0),
    ("B6", 2209.0, 40.0),
    ("B7", 2262.0, 50.0),
    ("B8", 2336.0, 70.0),
    ("B9", 2400.0, 70.0),
];

/// How a band weighs the wavelengths around its centre.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Response {
    /// The value at the centre, interpolated linearly.
    Point,
    /// A Gaussian, as a grating spectrometer has.
    Gaussian {
        /// The full width at half maximum, in nanometres.
        fwhm: f64,
    },
    /// The mean over a range, as a satellite's filter nearly gives.
    Flat {
        /// The full width, in nanometres.
        width: f64,
    },
    /// A measured curve.
    Curve {
        /// Where it was measured, in ascending nanometres.
        wavelengths: Vec<f64>,
        /// The relative response at each.
        response: Vec<f64>,
        /// How to add up its rows.
        rows: RowWeight,
    },
}

/// What each row of a response curve counts for. The two agree where the rows are the
/// source's own bands, evenly spaced, and end in zeros.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RowWeight {
    /// The curve is a straight line from row to row, and is integrated.
    #[default]
    Integrated,
    /// Every row counts the same, as in the convolved editions of the USGS library.
    Equal,
}

/// One band of a [`Sensor`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Band {
    /// The name that the sensor's makers use.
    pub name: String,
    /// The centre, in nanometres.
    pub centre: f64,
    /// The shape.
    pub response: Response,
}

impl Band {
    /// A band with a measured curve. Its centre is the mean wavelength under the curve.
    ///
    /// # Errors
    /// Unless the wavelengths ascend, and each has a finite response, with a positive total.
    pub fn from_curve(
        name: impl Into<String>,
        wavelengths: Vec<f64>,
        response: Vec<f64>,
        rows: RowWeight,
    ) -> Result<Self> {
        let response = Response::Curve { wavelengths, response, rows };
        response.validate()?;
        let mut band = Self { name: name.into(), centre: 0.0, response };
        let (mut moment, mut total) = (0.0, 0.0);
        band.for_each_sample(&[], |wavelength, weight| {
            (moment, total) = (moment + wavelength * weight, total + weight);
        });
        if total <= 0.0 {
            return Err(Error::parameter("a band's total response", total, "above 0"));
        }
        band.centre = moment / total;
        Ok(band)
    }

    /// The full width at half maximum, where the shape states one.
    pub fn fwhm(&self) -> Option<f64> {
        match self.response {
            Response::Gaussian { fwhm: width } | Response::Flat { width } => Some(width),
            Response::Point | Response::Curve { .. } => None,
        }
    }
}

impl Response {
    fn validate(&self) -> Result<()> {
        let Self::Curve { wavelengths, response, .. } = self else { return Ok(()) };
        Error::require_length("responses", wavelengths.len().max(2), response.len())?;
        Error::require_length("wavelengths", response.len(), wavelengths.len())?;
        require_ascending(wavelengths)?;
        match response.iter().find(|value| !value.is_finite()) {
            Some(value) => Err(Error::parameter("a response", value, "a finite number")),
            None => Ok(()),
        }
    }
}

/// A list of bands: a satellite's, a spectrometer's, or a plain grid.
///
/// The built-in satellites have flat bands of the published centres and widths. Their names parse:
/// `landsat8`, `landsat9`, `sentinel2` and `aster`, with any case and punctuation.
///
/// ```
/// let aster: orelab_spectra::Sensor = "ASTER".parse()?;
/// assert_eq!(aster.centres()[5], 2209.0);
/// # Ok::<(), orelab_spectra::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sensor {
    /// The bands, in the order of the resampled columns.
    pub bands: Vec<Band>,
}

impl Sensor {
    /// The most bands that [`grid`](Self::grid) makes.
    pub const MAX_GRID_BANDS: u64 = 1_000_000;

    /// Landsat 8 OLI, bands 1 to 7: those of a surface-reflectance scene.
    pub fn landsat8() -> Self {
        Self::published(LANDSAT_8)
    }

    /// Landsat 9 OLI-2, bands 1 to 7.
    pub fn landsat9() -> Self {
        Self::published(LANDSAT_9)
    }

    /// Sentinel-2A MSI, all 13 bands.
    pub fn sentinel2() -> Self {
        Self::published(SENTINEL_2)
    }

    /// ASTER's visible and short-wave bands, 1 to 9.
    pub fn aster() -> Self {
        Self::published(ASTER)
    }

    /// Linear interpolation at these wavelengths.
    pub fn points(wavelengths: &[f64]) -> Self {
        Self::numbered(wavelengths.iter().map(|&centre| (centre, Response::Point)))
    }

    /// Gaussian bands of these centres and full widths at half maximum.
    ///
    /// # Errors
    /// Unless there is a width for each centre.
    pub fn gaussian(centres: &[f64], fwhm: &[f64]) -> Result<Self> {
        Error::require_length("band widths", centres.len(), fwhm.len())?;
        let responses = fwhm.iter().map(|&fwhm| Response::Gaussian { fwhm });
        Ok(Self::numbered(centres.iter().copied().zip(responses)))
    }

    /// Bands of one shape, every `step` nanometres from `first` up to and including `last`.
    ///
    /// # Errors
    /// Unless 0 < `first` ≤ `last` and `step` > 0, or past [`MAX_GRID_BANDS`](Self::MAX_GRID_BANDS).
    pub fn grid(first: f64, last: f64, step: f64, response: Response) -> Result<Self> {
        if !(0.0 < first && first <= last && step > 0.0 && step.is_finite()) {
            let grid = format!("{first}:{last}:{step}");
            return Err(Error::parameter("the grid", grid, "rising, in positive nanometres"));
        }
        let size = (((last - first) / step + 1e-9) as u64).saturating_add(1);
        if size > Self::MAX_GRID_BANDS {
            let (what, limit) = ("the count of bands".to_owned(), Self::MAX_GRID_BANDS);
            return Err(Error::TooLarge { what, size, limit, advice: "take a longer step" });
        }
        // Rounding keeps 400 + 3 × 0.1 at 400.3.
        let centre = |index| ((first + step * index as f64) * 1e9).round() / 1e9;
        Ok(Self::numbered((0..size).map(|index| (centre(index), response.clone()))))
    }

    /// The centre of each band, in nanometres.
    pub fn centres(&self) -> Vec<f64> {
        self.bands.iter().map(|band| band.centre).collect()
    }

    pub(super) fn validate(&self) -> Result<()> {
        Error::require_length("bands", self.bands.len().max(1), self.bands.len())?;
        require_positive("wavelength", &self.centres())?;
        let widths: Vec<f64> = self.bands.iter().map(|band| band.fwhm().unwrap_or(1.0)).collect();
        require_positive("width", &widths)?;
        self.bands.iter().try_for_each(|band| band.response.validate())
    }

    fn published(bands: &[Published]) -> Self {
        let band = |&(name, centre, width): &Published| Band {
            name: name.to_owned(),
            centre,
            response: Response::Flat { width },
        };
        Self { bands: bands.iter().map(band).collect() }
    }

    fn numbered(bands: impl Iterator<Item = (f64, Response)>) -> Self {
        let band =
            |(number, (centre, response))| Band { name: format!("B{number}"), centre, response };
        Self { bands: (1_usize..).zip(bands).map(band).collect() }
    }
}

impl FromStr for Sensor {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match crate::spectra::folded(name).as_str() {
            "landsat8" => Ok(Self::landsat8()),
            "landsat9" => Ok(Self::landsat9()),
            "sentinel2" | "sentinel2a" => Ok(Self::sentinel2()),
            "aster" => Ok(Self::aster()),
            _ => {
                Err(Error::parameter("the sensor", name, "landsat8, landsat9, sentinel2 or aster"))
            }
        }
    }
}
