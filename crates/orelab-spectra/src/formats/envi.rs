//! ENVI spectral libraries: a line per spectrum and a sample per band.

use std::ops::Range;
use std::path::Path;

use orelab_envi::{Dataset, HeaderError};

use super::labels::ValueLabel;
use super::stored::{Matrix, Part, Stored};
use super::{Opened, in_order, malformed, name_of, not_spectra};
use crate::{Error, Quantity, Result, Spectra};

struct Library {
    matrix: Matrix,
    wavelengths: Vec<f64>,
    fwhm: Option<Vec<f64>>,
    bad_bands: Vec<usize>,
    names: Vec<String>,
    label: ValueLabel,
}

/// Whether a header lies beside this file, and describes no other.
pub fn is_data_file(path: &Path) -> bool {
    orelab_envi::find_header(path).and_then(orelab_envi::find_data).is_some_and(|data| data == path)
}

pub fn open(path: &Path) -> Result<Opened> {
    let dataset = Dataset::open(path).map_err(|error| Error::Other(error.into()))?;
    let Dataset { header, layout, header_path, data_path, .. } = &dataset;
    if !header.is_library() {
        return Err(not_spectra(path, "it is an ENVI image, not a spectral library"));
    }
    let located = |cause: HeaderError| Error::Other(dataset.locate(cause).into());
    let wavelengths = (header.wavelengths_nm().map_err(located)?)
        .ok_or_else(|| malformed(header_path, "it lists no `wavelength`"))?;
    let names = match header.list("spectra names") {
        Some(names) => names.into_iter().map(str::to_owned).collect(),
        None => (1..=layout.lines).map(|number| format!("{} {number}", name_of(path))).collect(),
    };
    let names: Vec<String> = names;
    if layout.bands != 1 || names.len() != layout.lines {
        let reason = "a library has `bands = 1`, and one of its `spectra names` for each line";
        return Err(malformed(header_path, reason));
    }
    // ENVI writes a factor of 1 whatever the values are, so only another factor states a unit.
    let label = match header.scale_factor().map_err(located)? {
        Some(factor) if factor != 1.0 => Quantity::Reflectance.into(),
        _ => (header.list("z plot titles").and_then(|titles| titles.get(1).copied()))
            .map_or(ValueLabel::UNSTATED, ValueLabel::parse),
    };
    let good_bands = header.good_bands().map_err(located)?.unwrap_or_default();
    let library = Library {
        matrix: Matrix {
            path: data_path.clone(),
            offset: layout.header_offset,
            width: layout.samples,
            decoder: header.decoder().map_err(located)?,
        },
        wavelengths,
        fwhm: header.fwhm_nm().map_err(located)?.filter(|fwhm| fwhm.iter().all(|&w| w > 0.0)),
        bad_bands: (0..good_bands.len()).filter(|&band| !good_bands[band]).collect(),
        names,
        label,
    };
    Ok(Opened {
        parts: vec![Part::Stored(Box::new(library), 0..layout.lines)],
        companions: vec![header_path.clone(), data_path.clone()],
        repairs: Vec::new(),
    })
}

impl Stored for Library {
    fn read(&self, rows: Range<usize>) -> Result<Spectra> {
        let mut values = self.matrix.read(rows.clone())?;
        for mut spectrum in values.outer_iter_mut() {
            self.bad_bands.iter().for_each(|&band| spectrum[band] = f64::NAN);
        }
        let spectra = Spectra::named(self.wavelengths.clone(), values, self.names[rows].to_vec())
            .map_err(|error| malformed(&self.matrix.path, error))?;
        Ok(in_order(self.label.apply(Spectra { fwhm: self.fwhm.clone(), ..spectra })))
    }
}
