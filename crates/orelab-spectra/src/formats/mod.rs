//! One module per file format, and the choice between them.

mod asd;
mod ecostress;
mod envi;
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

pub(crate) use stored::Part;
use text::Text;

use crate::axis::{detectors, sorted_bands};
use crate::{Column, Error, Reader, Repair, Result, Spectra};

pub(crate) const SUPPORTED: &str = "expected a table of spectra, or an ASD, ViewSpec, SED, SIG, \
    ENVI library, USGS, ECOSTRESS, JCAMP-DX or TSG file";

/// How much of a file is looked at to tell its format.
const HEAD_BYTES: u64 = 4096;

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

/// Opens files, and keeps what they share.
pub(crate) struct Opener {
    pub reader: Reader,
    usgs_axes: usgs::Axes,
}

impl Opener {
    pub fn new(reader: Reader) -> Self {
        Self { reader, usgs_axes: usgs::Axes::default() }
    }

    /// In a folder, the second file of a pair is passed over, so that nothing is read twice.
    pub fn open(&self, path: &Path, in_folder: bool) -> Result<Opened> {
        let workbook = orelab_table::Reader::file_of(path);
        if workbook != path {
            return Ok(Opened {
                companions: vec![workbook.into()],
                ..table::open(path, &self.reader)?
            });
        }
        let head = read_start(path, HEAD_BYTES)?;
        if asd::recognises(&head) {
            return asd::read(path).map(Opened::from);
        }
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let start = orelab_table::decode_text(head).trim_start().to_ascii_lowercase();
        let text = || Text::read(path);
        let tsg_header = || sibling(path, "tsg");
        match extension.as_str() {
            "tsg" => tsg::open(path, &self.reader),
            "bip" if let Some(header) = tsg_header() => match in_folder {
                true => Err(not_spectra(path, "it is read through its .tsg file")),
                false => tsg::open(&header, &self.reader),
            },
            "hdr" if in_folder && orelab_envi::find_data(path).is_some() => {
                Err(not_spectra(path, "it is read with its data file"))
            }
            "hdr" | "sli" => envi::open(path),
            _ if envi::is_data_file(path) => envi::open(path),
            _ if start.starts_with("##title") || ["jdx", "dx"].contains(&&*extension) => {
                jcamp::read(&text()?).map(Opened::from)
            }
            _ if start.contains("spectra vista sig data") => sig::read(&text()?).map(Opened::from),
            _ if ecostress::recognises(&start) => ecostress::read(&text()?).map(Opened::from),
            _ if start.starts_with("usgs digital spectral library") => {
                usgs::read_splib06(&text()?).map(Opened::from)
            }
            _ if usgs::recognises_splib07(&start) => usgs::read_splib07(&text()?, &self.usgs_axes),
            "sig" => sig::read(&text()?).map(Opened::from),
            _ if extension == "sed" || start.contains("\nwvl\t") && start.contains("\ndata:") => {
                sed::read(&text()?).map(Opened::from)
            }
            "asd" => Err(malformed(path, "it does not start as an ASD file does")),
            _ if start.contains(viewspec::HEADER_START) => viewspec::open(&text()?, &self.reader),
            "csv" | "tsv" | "gz" | "xlsx" => table::open(path, &self.reader),
            _ if !in_folder => table::open(path, &self.reader),
            // These are as often a read-me as a table.
            "txt" | "dat" | "asc" | "prn" => table::open(path, &self.reader).map_err(|error| {
                if start.lines().any(labels::names_an_axis) {
                    error
                } else {
                    not_spectra(path, error)
                }
            }),
            _ => Err(not_spectra(path, SUPPORTED)),
        }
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
