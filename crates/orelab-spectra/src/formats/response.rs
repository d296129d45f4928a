//! A sensor's response curves, from a table.

use std::path::Path;

use super::malformed;
use crate::{Band, Result, RowWeight, Sensor};

impl Sensor {
    /// Reads response curves, laid out as spectra are: a column per band beside the wavelengths, or
    /// three columns of band, wavelength and response. Missing responses are left out.
    ///
    /// # Errors
    /// If the file cannot be [read](crate::read), or a curve has no positive response.
    pub fn read(path: impl AsRef<Path>, rows: RowWeight) -> Result<Self> {
        let (path, mut bands) = (path.as_ref(), Vec::new());
        for curves in crate::read(path)?.sets {
            for (name, curve) in curves.names.iter().zip(curves.values.outer_iter()) {
                let points = curves.wavelengths.iter().copied().zip(curve.iter().copied());
                let (wavelengths, response) = points.filter(|point| !point.1.is_nan()).unzip();
                let band = Band::from_curve(name, wavelengths, response, rows);
                bands.push(band.map_err(|error| malformed(path, format!("in {name:?}, {error}")))?);
            }
        }
        Ok(Self { bands })
    }
}
