//! Reading files and folders of spectra, whole or in chunks.

mod chunks;
mod logs;
mod note;
mod source;

use std::path::{Path, PathBuf};

pub use chunks::Chunks;
pub use note::{Note, Repair};
pub use source::Source;

use crate::{AxisUnit, Error, Result, Spectra, Unit};

/// The most values that one file may give at once: 4 GB. [`Reader::chunks`] has no such limit.
pub const MAX_VALUES: u64 = 500_000_000;

/// Reads a file of any supported format, or a folder of them, with the default [`Reader`].
///
/// # Errors
/// As [`Reader::read`].
///
/// ```
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("gossan.sed");
/// std::fs::write(&path, "Channels: 2\nData:\nWvl\tReflect. %\n900.0\t45.0\n910.0\t50.0\n")?;
///
/// let spectra = orelab_spectra::read(&path)?.into_single()?.into_reflectance()?;
/// assert_eq!(spectra.names(), ["gossan"]);
/// assert_eq!(spectra.values(), ndarray::array![[0.45, 0.5]]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn read(path: impl AsRef<Path>) -> Result<Collection> {
    Reader::new().read([Source::new(path.as_ref())])
}

/// Whether `path` is a file that [`read`] takes for a table, and for no instrument's or library's.
pub fn is_table(path: impl AsRef<Path>) -> bool {
    crate::formats::is_table(path.as_ref())
}

/// How to read spectra. The format is told from each file's name and content.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reader {
    pub(crate) unit: Option<Unit>,
    pub(crate) axis_unit: Option<AxisUnit>,
    pub(crate) merge_overlaps: bool,
    pub(crate) logs: bool,
    pub(crate) skip_scalars: bool,
    pub(crate) raw_signals: bool,
}

impl Reader {
    /// Reads values as their files state them, and keeps detectors that overlap.
    pub fn new() -> Self {
        Self::default()
    }

    /// The unit of files that state none. A file's own statement always wins.
    pub fn unit(self, unit: impl Into<Option<Unit>>) -> Self {
        Self { unit: unit.into(), ..self }
    }

    /// The unit of a table's band positions, where its header names none.
    pub fn axis_unit(self, axis_unit: impl Into<Option<AxisUnit>>) -> Self {
        Self { axis_unit: axis_unit.into(), ..self }
    }

    /// Whether to [merge](Spectra::merge_overlaps) overlapping detectors, so that axes ascend.
    pub fn merge_overlaps(self, merge_overlaps: bool) -> Self {
        Self { merge_overlaps, ..self }
    }

    /// Whether to read files as logs of holes. Depths in feet then become metres, an interval gets
    /// the depth of its middle, and a file that names no hole is a hole of its own name.
    pub fn logs(self, logs: bool) -> Self {
        Self { logs, ..self }
    }

    /// Whether to load TSG's scalars as columns. Depths, holes and the mask always come.
    pub fn tsg_scalars(self, load: bool) -> Self {
        Self { skip_scalars: !load, ..self }
    }

    /// Whether to keep the [target](Spectra::raw_target) and the
    /// [white reference](Spectra::white_reference) that an instrument stores beside its reflectance.
    /// They take twice the memory of the spectra.
    pub fn raw_signals(self, raw_signals: bool) -> Self {
        Self { raw_signals, ..self }
    }

    /// Reads every source, in order.
    ///
    /// A folder is searched with its subfolders, in order of name. Files there that hold no
    /// spectra are passed over, and a damaged one gives a spectrum of missing values with the reason
    /// in the column `read_error`. Each gets a [`Note`].
    ///
    /// # Errors
    /// If a named file is unreadable, damaged or past [`MAX_VALUES`], or a source gives no spectra.
    pub fn read(self, sources: impl IntoIterator<Item: Into<Source>>) -> Result<Collection> {
        let mut chunks = self.chunks(sources, usize::MAX);
        let sets = chunks.by_ref().collect::<Result<_>>()?;
        Ok(Collection { sets, files: chunks.files().to_vec(), notes: chunks.notes() })
    }

    /// As [`read`](Self::read), from a table that was read for its other columns too.
    ///
    /// # Errors
    /// If it has no wavelengths, or a value is not a number.
    pub fn read_table(self, table: &orelab_table::Table) -> Result<Collection> {
        chunks::of_table(&self, table)
    }

    /// As [`read`](Self::read), a set at a time.
    ///
    /// TSG data sets and ENVI libraries come at most `rows` spectra at a time, so that memory stays
    /// bounded. Small files are joined up to `rows`, and a table comes whole.
    pub fn chunks(self, sources: impl IntoIterator<Item: Into<Source>>, rows: usize) -> Chunks {
        Chunks::new(self, sources.into_iter().map(Into::into).collect(), rows.max(1))
    }
}

/// All that was read.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Collection {
    /// The spectra, in order. A new set starts wherever the axis or the quantity changes: nothing
    /// is resampled. No set is empty.
    pub sets: Vec<Spectra>,
    /// Every file that was read, headers and wavelength files included.
    pub files: Vec<PathBuf>,
    /// What was repaired or passed over.
    pub notes: Vec<Note>,
}

impl Collection {
    /// The number of spectra in all sets.
    pub fn count(&self) -> usize {
        self.sets.iter().map(Spectra::len).sum()
    }

    /// All the spectra as one set.
    ///
    /// # Errors
    /// [`Error::Mixed`] if their axes or quantities differ.
    pub fn into_single(self) -> Result<Spectra> {
        let mut sets = self.sets.into_iter();
        let none = || Error::Length { what: "spectra", expected: 1, found: 0 };
        let mut all = sets.next().ok_or_else(none)?;
        sets.try_for_each(|set| all.append(set))?;
        Ok(all)
    }

    /// All the spectra as one set of [reflectance](Spectra::into_reflectance).
    ///
    /// # Errors
    /// If some are not reflectance, or their axes differ.
    pub fn into_reflectance(mut self) -> Result<Spectra> {
        self.sets = self.sets.into_iter().map(Spectra::into_reflectance).collect::<Result<_>>()?;
        self.into_single()
    }
}
