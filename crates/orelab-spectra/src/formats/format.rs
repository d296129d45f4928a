//! Telling a file's format from its name and its start.

use std::path::{Path, PathBuf};

use super::text::Text;
use super::{Opened, SUPPORTED, labels, malformed, not_spectra, read_start, sibling};
use super::{asd, ecostress, envi, jcamp, sed, sig, table, tsg, usgs, viewspec};
use crate::{Reader, Result, Spectra};

/// How much of a file is looked at to tell its format.
const HEAD_BYTES: u64 = 4096;

enum Format {
    Asd,
    /// With the path of its `.tsg` file.
    Tsg(PathBuf),
    Envi,
    Jcamp,
    Sig,
    Sed,
    Ecostress,
    Splib06,
    Splib07,
    ViewSpec,
    Table,
    /// Text in a folder, which is as often a read-me as a table.
    DoubtfulTable,
}

impl Format {
    /// In a folder, the second file of a pair is passed over, so that nothing is read twice.
    fn of(path: &Path, in_folder: bool) -> Result<Self> {
        if orelab_table::Reader::file_of(path) != path {
            return Ok(Self::Table);
        }
        let head = read_start(path, HEAD_BYTES)?;
        if asd::recognises(&head) {
            return Ok(Self::Asd);
        }
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let start = orelab_table::decode_text(&head).trim_start().to_ascii_lowercase();
        Ok(match extension.as_str() {
            "tsg" => Self::Tsg(path.to_owned()),
            "bip" if let Some(header) = sibling(path, "tsg") => match in_folder {
                true => return Err(not_spectra(path, "it is read through its .tsg file")),
                false => Self::Tsg(header),
            },
            "hdr" if in_folder && orelab_envi::find_data(path).is_some() => {
                return Err(not_spectra(path, "it is read with its data file"));
            }
            "hdr" | "sli" => Self::Envi,
            _ if envi::is_data_file(path) => Self::Envi,
            _ if start.starts_with("##title") || ["jdx", "dx"].contains(&&*extension) => {
                Self::Jcamp
            }
            _ if start.contains("spectra vista sig data") => Self::Sig,
            _ if ecostress::recognises(&start) => Self::Ecostress,
            _ if start.starts_with("usgs digital spectral library") => Self::Splib06,
            _ if usgs::recognises_splib07(&start) => Self::Splib07,
            "sig" => Self::Sig,
            "sed" => Self::Sed,
            _ if start.contains("\nwvl\t") && start.contains("\ndata:") => Self::Sed,
            "asd" => return Err(malformed(path, "it does not start as an ASD file does")),
            _ if start.contains(viewspec::HEADER_START) => Self::ViewSpec,
            "csv" | "tsv" | "gz" | "xlsx" => Self::Table,
            _ if !in_folder => Self::Table,
            "txt" | "dat" | "asc" | "prn" if start.lines().any(labels::names_an_axis) => {
                Self::Table
            }
            "txt" | "dat" | "asc" | "prn" => Self::DoubtfulTable,
            _ => return Err(not_spectra(path, SUPPORTED)),
        })
    }
}

/// Whether `path` names a file that would be read as a table.
pub(crate) fn is_table(path: &Path) -> bool {
    matches!(Format::of(path, false), Ok(Format::Table))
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

    pub fn open(&self, path: &Path, in_folder: bool) -> Result<Opened> {
        let (text, reader) = (|| Text::read(path), &self.reader);
        let from_instrument = |mut set: Spectra| {
            if !reader.raw_signals {
                (set.raw_target, set.white_reference) = (None, None);
            }
            Opened::from(set)
        };
        match Format::of(path, in_folder)? {
            Format::Asd => asd::read(path).map(from_instrument),
            Format::Tsg(header) => tsg::open(&header, reader),
            Format::Envi => envi::open(path),
            Format::Jcamp => jcamp::read(&text()?).map(Opened::from),
            Format::Sig => sig::read(&text()?).map(from_instrument),
            Format::Sed => sed::read(&text()?).map(from_instrument),
            Format::Ecostress => ecostress::read(&text()?).map(Opened::from),
            Format::Splib06 => usgs::read_splib06(&text()?).map(Opened::from),
            Format::Splib07 => usgs::read_splib07(&text()?, &self.usgs_axes),
            Format::ViewSpec => viewspec::open(&text()?, reader),
            Format::Table => table::open(path, reader),
            Format::DoubtfulTable => {
                table::open(path, reader).map_err(|why| not_spectra(path, why))
            }
        }
    }
}
