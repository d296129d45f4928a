//! From any files of spectra to one table or library, in bounded memory.

use std::fmt;
use std::path::{Path, PathBuf};

use super::{LibraryWriter, Outline, TableWriter};
use crate::{Note, Quantity, Reader, Result, Sensor, Source, Spectra, Unit};

const CHUNK_ROWS: usize = 4096;
/// Up to this many values (128 MB) are kept between the two passes. More are read again.
const KEPT_VALUES: usize = 1 << 24;

/// Gathers spectra into one file, with reflectance as fractions.
///
/// What a file states to be something else is written as it is. The whole input is checked by
/// [`prepare`](Self::prepare) before anything is written.
///
/// ```
/// use orelab_spectra::{Conversion, Reader, Unit};
///
/// let folder = tempfile::tempdir()?;
/// let (input, output) = (folder.path().join("in.txt"), folder.path().join("out.csv"));
/// std::fs::write(&input, "Wavelength (um);ochre\n0,9;45\n1,0;50\n")?;
/// Conversion::new(Reader::new().unit(Unit::Percent)).prepare([input])?.write(&output)?;
/// assert_eq!(std::fs::read_to_string(output)?, "name,900,1000\nochre,0.45,0.5\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Conversion {
    reader: Reader,
    sensor: Option<Sensor>,
    kept_values: usize,
}

impl Conversion {
    /// Reads with `reader`, merging any detectors that overlap.
    pub fn new(reader: Reader) -> Self {
        Self {
            reader: reader.merge_overlaps(true).raw_signals(false),
            sensor: None,
            kept_values: KEPT_VALUES,
        }
    }

    /// Resamples to these bands.
    pub fn sensor(self, sensor: impl Into<Option<Sensor>>) -> Self {
        Self { sensor: sensor.into(), ..self }
    }

    /// The files that writing to `path` makes: a library and its header for `.sli` or `.hdr`, and
    /// otherwise a table.
    pub fn outputs(path: &Path) -> Vec<PathBuf> {
        if is_library(path) { LibraryWriter::paths(path).into() } else { vec![path.to_owned()] }
    }

    /// Reads the sources once, to check them and find the table's columns.
    ///
    /// # Errors
    /// As [`Reader::read`]; and [`UnitNeeded`](crate::Error::UnitNeeded) for unstated values that
    /// cannot be fractions.
    pub fn prepare(self, sources: impl IntoIterator<Item: Into<Source>>) -> Result<Prepared> {
        let sources: Vec<Source> = sources.into_iter().map(Into::into).collect();
        let (mut outline, mut kept, mut values) = (Outline::default(), Some(Vec::new()), 0_usize);
        let mut chunks = self.reader.chunks(sources.clone(), CHUNK_ROWS);
        for chunk in &mut chunks {
            let set = self.convert(chunk?)?;
            outline.include(&set)?;
            values = values.saturating_add(set.values.len());
            kept.take_if(|kept| values > self.kept_values && !kept.is_empty());
            if let Some(kept) = &mut kept {
                kept.push(set);
            }
        }
        let (files, notes) = (chunks.files().to_vec(), chunks.notes());
        Ok(Prepared { conversion: self, sources, outline, kept, files, notes })
    }

    fn convert(&self, mut set: Spectra) -> Result<Spectra> {
        let told_absorbance = self.reader.unit == Some(Unit::Absorbance);
        if set.quantity == Quantity::Unstated
            || set.quantity == Quantity::Absorbance && told_absorbance
        {
            set = set.into_reflectance()?;
        }
        let Some(sensor) = &self.sensor else { return Ok(set) };
        let mut set = set.resample(sensor)?;
        // Curves need not come in order of wavelength, but a table's columns do.
        set.keep_bands(&crate::axis::sorted_bands(&set.wavelengths));
        Ok(set)
    }
}

/// A [`Conversion`] whose input has been checked.
#[derive(Debug)]
pub struct Prepared {
    conversion: Conversion,
    sources: Vec<Source>,
    outline: Outline,
    kept: Option<Vec<Spectra>>,
    files: Vec<PathBuf>,
    notes: Vec<Note>,
}

impl Prepared {
    /// Every file that was read.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// What was repaired or passed over.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// Writes the [outputs](Conversion::outputs), whole or not at all.
    ///
    /// # Errors
    /// If a file cannot be written, or a library is asked of spectra on different axes.
    pub fn write(self, path: &Path) -> Result<Written> {
        if is_library(path) {
            let mut writer = LibraryWriter::create(path)?;
            let written = self.for_each_set(|set| writer.write(set))?;
            writer.finish().map(|()| written)
        } else {
            let mut writer = TableWriter::create(path, self.outline.clone())?;
            let written = self.for_each_set(|set| writer.write(set))?;
            writer.finish().map(|()| written)
        }
    }

    fn for_each_set(self, mut write: impl FnMut(&Spectra) -> Result<()>) -> Result<Written> {
        let mut written = Written { joins_axes: self.outline.joins_axes(), ..Written::default() };
        let mut visit = |set: Spectra| {
            written.spectra += set.len();
            written.not_reflectance +=
                if set.quantity == Quantity::Reflectance { 0 } else { set.len() };
            written.empty +=
                set.values.outer_iter().filter(|row| row.iter().all(|v| v.is_nan())).count();
            write(&set)
        };
        match self.kept {
            Some(sets) => sets.into_iter().try_for_each(visit)?,
            None => (self.conversion.reader.chunks(self.sources, CHUNK_ROWS))
                .try_for_each(|chunk| visit(self.conversion.convert(chunk?)?))?,
        }
        Ok(written)
    }
}

/// What a [`Conversion`] wrote. It prints as a sentence.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Written {
    /// The count of spectra.
    pub spectra: usize,
    /// How many of them are counts, radiance or the like.
    pub not_reflectance: usize,
    /// How many have no value in any band.
    pub empty: usize,
    /// Whether their axes differ, so that each has empty cells under the others' wavelengths.
    pub joins_axes: bool,
}

impl fmt::Display for Written {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.spectra, if self.spectra == 1 { "spectrum" } else { "spectra" })?;
        if self.not_reflectance > 0 {
            write!(f, "; {} not reflectance, and written as measured", self.not_reflectance)?;
        }
        if self.empty > 0 {
            write!(f, "; {} with no values", self.empty)?;
        }
        if self.joins_axes {
            f.write_str(
                "; their axes differ, so each fills only its own columns (--grid resamples)",
            )?;
        }
        Ok(())
    }
}

fn is_library(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["sli", "hdr"].iter().any(|library| extension.eq_ignore_ascii_case(library))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn input_too_large_to_keep_is_read_again_to_the_same_table() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name| folder.path().join(name);
        std::fs::write(path("a.csv"), "name,400,500\na,0.1,0.2\n").unwrap();
        std::fs::write(path("b.csv"), "name,Fe,500,600\nb,61,0.3,0.4\n").unwrap();
        let conversion = Conversion { kept_values: 1, ..Conversion::new(Reader::new()) };
        let prepared = conversion.prepare([path("a.csv"), path("b.csv")]).unwrap();
        assert!(prepared.kept.is_none());
        prepared.write(&path("out.csv")).unwrap();
        let table = std::fs::read_to_string(path("out.csv")).unwrap();
        assert_eq!(table, "name,Fe,400,500,600\na,,0.1,0.2,\nb,61,,0.3,0.4\n");
    }
}
