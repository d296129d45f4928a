//! How every command reads `SPECTRA`.
//!
//! A command declares its own `Vec<OsString>` of sources, with [`SPECTRA_HELP`], and flattens
//! [`SpectraOptions`]. Overlapping detectors are merged, so every axis ascends.

use std::ffi::OsStr;
use std::path::PathBuf;

use orelab::spectra::{AxisUnit, Collection, Reader, Source, Spectra, Unit};

use crate::context::Context;

pub const SPECTRA_HELP: &str = "Files or folders of spectra: tables, ASD, ViewSpec, SED, SIG, ENVI \
    libraries, USGS, ECOSTRESS, JCAMP-DX or TSG. FILE#NAME picks by name, FILE#FROM-TO by depth";

/// Spectra in one chunk: 17 MB of a HyLogger's bands.
const CHUNK_ROWS: usize = 4096;

#[derive(Clone, Copy, clap::Args)]
pub struct SpectraOptions {
    /// The unit of files that state none: fraction, percent, absorbance, counts, radiance, or the
    /// value that stands for 100%, such as 10000
    #[arg(long, value_name = "UNIT")]
    pub unit: Option<Unit>,
    /// The unit of a table's band positions, if its header names none: nm, um or cm-1
    #[arg(long, value_name = "UNIT")]
    pub axis_unit: Option<AxisUnit>,
    #[arg(skip)]
    pub logs: bool,
}

impl SpectraOptions {
    pub fn reader(&self) -> Reader {
        Reader::new().unit(self.unit).axis_unit(self.axis_unit).merge_overlaps(true).logs(self.logs)
    }

    /// Reads all the sources, and prints the notes. Give `.files` to `protect_inputs`.
    pub fn read(
        &self,
        sources: &[impl AsRef<OsStr>],
        context: &Context,
    ) -> anyhow::Result<Collection> {
        let sources = sources.iter().map(Source::parse);
        let collection = context.with_spinner("reading", |_| self.reader().read(sources))?;
        collection.notes.iter().for_each(|note| context.note(note));
        Ok(collection)
    }

    /// Visits the sources in chunks, in bounded memory and without TSG's scalars, then prints the
    /// notes. Returns the files read, for `protect_inputs` before the output is committed.
    pub fn for_each_chunk(
        &self,
        sources: &[impl AsRef<OsStr>],
        context: &Context,
        mut visit: impl FnMut(Spectra) -> anyhow::Result<()>,
    ) -> anyhow::Result<Vec<PathBuf>> {
        let sources = sources.iter().map(Source::parse);
        let mut chunks = self.reader().tsg_scalars(false).chunks(sources, CHUNK_ROWS);
        let mut count = 0;
        context.with_spinner("spectra", |report| {
            chunks.try_for_each(|chunk| {
                let chunk = chunk?;
                count += chunk.len();
                visit(chunk).map(|()| report(count.to_string()))
            })
        })?;
        chunks.notes().iter().for_each(|note| context.note(note));
        Ok(chunks.files().to_vec())
    }
}
