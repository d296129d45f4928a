//! Writing tables that read back exactly, formatted on threads.

use std::fmt::{Display, Write as _};
use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;
use ndarray::{ArrayView2, AsArray, Axis, Ix1, Ix2};
use rayon::prelude::*;

use crate::formula::needs_guard;
use crate::{AtomicFile, Column, Error, Result};

/// Cells that one thread formats at a time: a few hundred kilobytes, which stay in its cache.
const CELLS_PER_PIECE: usize = 1 << 15;

/// One column, or a block of columns, for a [`TableWriter`].
pub struct Cells<'a> {
    rows: usize,
    content: Content<'a>,
}

type Spell<'a> = Box<dyn Fn(usize, &mut String) + Sync + 'a>;

enum Content<'a> {
    Numbers(ArrayView2<'a, f64>),
    Text(Spell<'a>),
}

impl<'a> Cells<'a> {
    /// A column of numbers, from a slice, a vector or an array. NaN is an empty cell.
    pub fn numbers(values: impl AsArray<'a, f64, Ix1>) -> Self {
        Self::matrix(values.into().insert_axis(Axis(1)))
    }

    /// A block of numbers, with a row per table row, in any memory layout.
    pub fn matrix(values: impl AsArray<'a, f64, Ix2>) -> Self {
        let values = values.into();
        Self { rows: values.nrows(), content: Content::Numbers(values) }
    }

    /// A column of anything that prints: names, statuses, counts.
    pub fn text<T: Display + Sync>(values: &'a [T]) -> Self {
        Self::from_fn(values.len(), |row| &values[row])
    }

    /// A column of text that is worked out from the row's index.
    pub fn from_fn<T: Display>(rows: usize, cell: impl Fn(usize) -> T + Sync + 'a) -> Self {
        // Writing to a string cannot fail.
        let spell = move |row, text: &mut String| _ = write!(text, "{}", cell(row));
        Self { rows, content: Content::Text(Box::new(spell)) }
    }

    /// A column of another table, as it is, except that decimal commas become points.
    pub fn copy(column: Column<'a>) -> Self {
        let cell = column.respelled();
        let spell = move |row, text: &mut String| text.push_str(&cell(row));
        Self { rows: column.table().row_count(), content: Content::Text(Box::new(spell)) }
    }

    fn width(&self) -> usize {
        match &self.content {
            Content::Numbers(values) => values.ncols(),
            Content::Text(_) => 1,
        }
    }
}

/// Writes a table a chunk of rows at a time. The file appears when [`finish`](Self::finish) is
/// called, and not at all if the writer is dropped.
///
/// The file is comma-separated, or tab-separated if its name ends in `.tsv`, and gzipped if it ends
/// in `.gz`. Numbers have the fewest digits that read back exactly. Text that a spreadsheet would
/// run as a formula gets a leading apostrophe, which [`Table`](crate::Table) removes.
///
/// ```
/// use orelab_table::{Cells, TableWriter};
///
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("blocks.csv");
/// let mut writer = TableWriter::create(&path, ["name", "grade"])?;
/// writer.write(&[Cells::text(&["A", "=1+1"]), Cells::numbers(&[0.1, f64::NAN])])?;
/// writer.finish()?;
/// assert_eq!(std::fs::read_to_string(&path)?, "name,grade\nA,0.1\n'=1+1,\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct TableWriter {
    output: AtomicFile,
    file: String,
    format: Format,
}

impl TableWriter {
    /// Starts a table with these column names.
    ///
    /// # Errors
    /// If the file cannot be created, or its name promises a workbook or an image.
    pub fn create(
        path: impl AsRef<Path>,
        names: impl IntoIterator<Item = impl Display>,
    ) -> Result<Self> {
        let file = path.as_ref().display().to_string();
        let names: Vec<_> = names.into_iter().map(|name| name.to_string()).collect();
        let open = || Ok((Format::of(&file, names.len())?, AtomicFile::create(&path)?));
        let (format, output) = open().map_err(failure(&file))?;
        let mut writer = Self { output, file, format };
        writer.write(&names.chunks(1).map(Cells::text).collect::<Vec<_>>())?;
        Ok(writer)
    }

    /// Adds rows, given as columns from left to right.
    ///
    /// # Errors
    /// If the columns differ in length or do not match the names, or the disk refuses them.
    pub fn write(&mut self, columns: &[Cells<'_>]) -> Result<()> {
        self.format.write(columns, &mut self.output).map_err(failure(&self.file))
    }

    /// Puts the file in place.
    ///
    /// # Errors
    /// If it cannot replace an earlier one.
    pub fn finish(self) -> Result<()> {
        self.output.commit().map_err(failure(&self.file))
    }
}

/// Writes a whole table in one call.
///
/// # Errors
/// As for [`TableWriter`].
pub fn write_table(
    path: impl AsRef<Path>,
    names: impl IntoIterator<Item = impl Display>,
    columns: &[Cells<'_>],
) -> Result<()> {
    let mut writer = TableWriter::create(path, names)?;
    writer.write(columns)?;
    writer.finish()
}

fn failure(file: &str) -> impl Fn(io::Error) -> Error {
    move |cause| Error::Write { file: file.to_owned(), cause }
}

#[derive(Clone, Copy, Debug)]
struct Format {
    width: usize,
    separator: u8,
    gzip: bool,
}

impl Format {
    fn of(file: &str, width: usize) -> io::Result<Self> {
        let name = file.to_lowercase();
        let plain = name.strip_suffix(".gz").unwrap_or(&name);
        if [".xlsx", ".xls", ".tif", ".tiff", ".img", ".sli", ".hdr"]
            .iter()
            .any(|end| plain.ends_with(end))
        {
            return Err(io::Error::other("tables are written as text, so end the name in .csv"));
        }
        let separator = if plain.ends_with(".tsv") { b'\t' } else { b',' };
        Ok(Self { width, separator, gzip: plain.len() < name.len() })
    }

    fn write(self, columns: &[Cells<'_>], output: &mut AtomicFile) -> io::Result<()> {
        let rows = columns.first().map_or(0, |first| first.rows);
        let width: usize = columns.iter().map(Cells::width).sum();
        if width != self.width || width == 0 {
            return Err(io::Error::other(format!("{width} columns under {} names", self.width)));
        }
        if let Some(other) = columns.iter().find(|column| column.rows != rows) {
            return Err(io::Error::other(format!("columns of {rows} and {} rows", other.rows)));
        }
        let step = CELLS_PER_PIECE.div_ceil(width);
        let pieces: Vec<_> = (0..rows).step_by(step).map(|at| at..rows.min(at + step)).collect();
        let batch = pieces.len().min(8 * rayon::current_num_threads()).max(1);
        let (mut ready, mut next) = (vec![Vec::new(); batch], vec![Vec::new(); batch]);
        let mut flush = |buffers: &mut [Vec<u8>]| {
            buffers
                .iter_mut()
                .try_for_each(|buffer| output.write_all(buffer).map(|()| buffer.clear()))
        };
        // One batch goes to the disk while the next is formatted.
        for pieces in pieces.chunks(batch) {
            let format =
                |(buffer, rows): (_, &Range<usize>)| self.piece(columns, rows.clone(), buffer);
            let (written, formatted) = rayon::join(
                || flush(&mut ready),
                || next.par_iter_mut().zip(pieces).try_for_each(format),
            );
            written.and(formatted)?;
            std::mem::swap(&mut ready, &mut next);
        }
        flush(&mut ready)
    }

    fn piece(self, columns: &[Cells<'_>], rows: Range<usize>, out: &mut Vec<u8>) -> io::Result<()> {
        let (mut digits, mut text) = (zmij::Buffer::new(), String::new());
        for row in rows {
            for column in columns {
                match &column.content {
                    Content::Numbers(values) => (0..values.ncols()).for_each(|at| {
                        push_number(values[[row, at]], &mut digits, out);
                        out.push(self.separator);
                    }),
                    Content::Text(spell) => {
                        text.clear();
                        spell(row, &mut text);
                        push_text(&text, out);
                        out.push(self.separator);
                    }
                }
            }
            out.pop();
            out.push(b'\n');
        }
        if self.gzip {
            // Gzip members may simply follow each other, so each piece is packed on its thread.
            let mut encoder = GzEncoder::new(Vec::new(), Compression::new(3));
            encoder.write_all(out)?;
            *out = encoder.finish()?;
        }
        Ok(())
    }
}

#[inline]
fn push_number(value: f64, digits: &mut zmij::Buffer, out: &mut Vec<u8>) {
    if !value.is_nan() {
        let spelled = digits.format(value).as_bytes();
        out.extend_from_slice(spelled.strip_suffix(b".0").unwrap_or(spelled));
    }
}

fn push_text(text: &str, out: &mut Vec<u8>) {
    // Every separator is quoted, since a spreadsheet may split on any of them.
    let is_special = |byte| matches!(byte, b',' | b';' | b'\t' | b'|' | b'"' | b'\n' | b'\r');
    let quoted = text.bytes().any(is_special);
    out.extend(quoted.then_some(b'"'));
    out.extend(needs_guard(text).then_some(b'\''));
    if quoted {
        out.extend_from_slice(text.replace('"', "\"\"").as_bytes());
        out.push(b'"');
    } else {
        out.extend_from_slice(text.as_bytes());
    }
}
