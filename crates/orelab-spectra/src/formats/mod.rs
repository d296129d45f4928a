//! One module per file format, and the choice between them.

mod asd;
mod ecostress;
mod envi;
mod format;
mod jcamp;
mod labels;
mod response;
mod sed;
mod sig;
mod stored;
mod table;
mod text;
mod tsg;
mod usgs;
mod viewspec;

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use ndarray::{Array1, Array2, Axis};

pub(crate) use format::{Opener, is_table};
pub(crate) use stored::Part;
pub(crate) use table::interpret as interpret_table;

use crate::axis::{detectors, sorted_bands};
use crate::{Column, Error, Repair, Result, Spectra};

pub(crate) const SUPPORTED: &str = "expected a table of spectra, or an ASD, ViewSpec, SED, SIG, \
    ENVI library, USGS, ECOSTRESS, JCAMP-DX or TSG file";

/// The content of one file.
pub(crate) struct Opened {
    pub parts: Vec<Part>,
    /// The other files that were needed.
    pub companions: Vec<PathBuf>,
    pub repairs: Vec<Repair>,
}

impl From<Vec<Spectra>> for Opened {
    fn from(sets: Vec<Spectra>) -> Self {
        let parts = sets.into_iter().map(|set| Part::Loaded(Box::new(set))).collect();
        Self { parts, companions: Vec::new(), repairs: Vec::new() }
    }
}

impl From<Spectra> for Opened {
    fn from(set: Spectra) -> Self {
        vec![set].into()
    }
}

pub(crate) fn not_spectra(path: &Path, reason: impl ToString) -> Error {
    Error::NotSpectra { path: path.to_owned(), reason: reason.to_string() }
}

fn malformed(path: &Path, reason: impl ToString) -> Error {
    Error::Format { path: path.to_owned(), line: None, reason: reason.to_string() }
}

fn require_present(path: &Path, what: &'static str, expected: u64, found: u64) -> Result<()> {
    let truncated = || Error::Truncated { path: path.to_owned(), what, expected, found };
    if found < expected { Err(truncated()) } else { Ok(()) }
}

pub(crate) fn io_error(path: &Path) -> impl Fn(std::io::Error) -> Error + Copy {
    move |cause| Error::Io { path: path.to_owned(), cause }
}

/// At most `limit` bytes from the start of a file.
fn read_start(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let file = File::open(path).map_err(io_error(path))?;
    let size = file.metadata().map_or(0, |metadata| metadata.len());
    let mut bytes = Vec::with_capacity(size.min(limit) as usize);
    file.take(limit).read_to_end(&mut bytes).map_err(io_error(path))?;
    Ok(bytes)
}

/// The file of the same name with another extension, in either letter case.
fn sibling(path: &Path, extension: &str) -> Option<PathBuf> {
    let spellings = [extension.to_owned(), extension.to_uppercase()];
    spellings.map(|spelling| path.with_extension(spelling)).into_iter().find(|path| path.is_file())
}

/// The file's name without its extension, unless that is a counter, as in `site.003`.
pub(crate) fn name_of(path: &Path) -> String {
    let counts = |text: &std::ffi::OsStr| text.as_encoded_bytes().iter().all(u8::is_ascii_digit);
    let name =
        if path.extension().is_some_and(counts) { path.file_name() } else { path.file_stem() };
    name.unwrap_or_default().to_string_lossy().into_owned()
}

/// NaN for what no instrument measures: USGS's -1.23e34, TSG's null, the extreme floats.
fn unless_marker(value: f64) -> f64 {
    if value.abs() < 1e30 { value } else { f64::NAN }
}

fn as_row(values: Vec<f64>) -> Array2<f64> {
    Array1::from(values).insert_axis(Axis(0))
}

/// One spectrum with its header fields, of which the empty ones are dropped.
fn single<'a>(
    path: &Path,
    name: String,
    wavelengths: Vec<f64>,
    values: Vec<f64>,
    fields: impl IntoIterator<Item = (&'a str, &'a str)>,
) -> Result<Spectra> {
    let spectra = Spectra::named(wavelengths, as_row(values), vec![name]);
    let columns = (fields.into_iter())
        .filter(|(_, value)| value.contains(char::is_alphanumeric))
        .map(|(key, value)| Column::of_text(key, vec![value.to_owned()]))
        .collect();
    Ok(Spectra { columns, ..spectra.map_err(|error| malformed(path, error))? })
}

/// Sorts the bands by wavelength, unless they ascend or are detectors that overlap.
fn in_order(mut spectra: Spectra) -> Spectra {
    if detectors(&spectra.wavelengths).is_none() {
        spectra.keep_bands(&sorted_bands(&spectra.wavelengths));
    }
    spectra
}
