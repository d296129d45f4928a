//! Writing spectra as tables and as ENVI libraries.

mod conversion;
mod library;
mod table;

use std::path::Path;

pub use conversion::{Conversion, Prepared, Written};
use library::LibraryWriter;
use table::{Outline, TableWriter};

use crate::{Result, Spectra};

/// Writes a table with a row per spectrum, which [`read`](crate::read) gives back exactly.
///
/// Sets on different axes share the table: it has every wavelength of any of them, and a cell is
/// empty where a spectrum has no such band. A [`Conversion`] streams.
///
/// # Errors
/// If the file cannot be written, or an axis repeats a wavelength.
///
/// ```
/// use orelab_spectra::{Spectra, write_table};
///
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("spectra.csv");
/// let chip = Spectra::new(vec![900.0, 904.0], ndarray::array![[0.25, f64::NAN]])?;
/// write_table(&path, &[chip.with_names(["chip"])?])?;
/// assert_eq!(std::fs::read_to_string(&path)?, "name,900,904\nchip,0.25,\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn write_table(path: impl AsRef<Path>, sets: &[Spectra]) -> Result<()> {
    let mut outline = Outline::default();
    sets.iter().try_for_each(|set| outline.include(set))?;
    let mut writer = TableWriter::create(path, outline)?;
    sets.iter().try_for_each(|set| writer.write(set))?;
    writer.finish()
}

/// Writes an ENVI spectral library and its header, in 64-bit floats with NaN where missing.
///
/// The format holds no metadata but names and band widths. Commas in names become semicolons.
/// A [`Conversion`] streams.
///
/// # Errors
/// If a file cannot be written, or there are no spectra.
pub fn write_library(path: impl AsRef<Path>, spectra: &Spectra) -> Result<()> {
    let mut writer = LibraryWriter::create(path)?;
    writer.write(spectra)?;
    writer.finish()
}
