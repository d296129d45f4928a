//! Spectra that stay on disk until they are asked for.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::PathBuf;

use ndarray::Array2;
use orelab_envi::Decoder;
use rayon::prelude::*;

use super::{io_error, unless_marker};
use crate::{Error, MAX_VALUES, Result, Spectra};

/// Each thread reads this many values at a time, which stay in its cache until they are decoded.
const BLOCK_VALUES: usize = 1 << 15;

/// A file whose spectra can be read by row.
pub(crate) trait Stored: Send + Sync {
    fn read(&self, rows: Range<usize>) -> Result<Spectra>;
}

/// Some of the spectra of a file.
pub(crate) enum Part {
    Loaded(Box<Spectra>),
    Stored(Box<dyn Stored>, Range<usize>),
}

impl Part {
    /// Loads at most `rows` spectra of a stored part, and returns what is left of it.
    pub fn split_off(self, rows: usize) -> Result<(Spectra, Option<Self>)> {
        match self {
            Self::Loaded(spectra) => Ok((*spectra, None)),
            Self::Stored(file, Range { start, end }) => {
                let middle = end.min(start.saturating_add(rows));
                Ok((
                    file.read(start..middle)?,
                    (middle < end).then(|| Self::Stored(file, middle..end)),
                ))
            }
        }
    }
}

/// Rows of binary numbers, in a file that is known to be long enough for them.
pub(super) struct Matrix {
    pub path: PathBuf,
    /// Bytes before the first row.
    pub offset: u64,
    pub width: usize,
    pub decoder: Decoder,
}

impl Matrix {
    pub fn read(&self, rows: Range<usize>) -> Result<Array2<f64>> {
        let size = rows.len() as u64 * self.width as u64;
        if size > MAX_VALUES {
            let what = format!("the count of values to load from {}", self.path.display());
            let advice = "pick a depth range with FILE#FROM-TO, or read it in chunks";
            return Err(Error::TooLarge { what, size, limit: MAX_VALUES, advice });
        }
        let mut matrix = orelab_memory::matrix(rows.len(), self.width);
        let values = matrix.as_slice_mut().expect("a new array is contiguous");
        let first = rows.start as u64 * self.width as u64;
        values.par_chunks_mut(BLOCK_VALUES).enumerate().try_for_each_init(
            || self.cursor(),
            |cursor, (block, values)| cursor.read(first + (block * BLOCK_VALUES) as u64, values),
        )?;
        Ok(matrix)
    }

    pub fn cursor(&self) -> Cursor<'_> {
        Cursor { matrix: self, file: None, bytes: Vec::new() }
    }
}

/// One thread's handle on a [`Matrix`].
pub(super) struct Cursor<'a> {
    matrix: &'a Matrix,
    file: Option<File>,
    bytes: Vec<u8>,
}

impl Cursor<'_> {
    /// Fills `values`, starting from the matrix's value number `first`.
    pub fn read(&mut self, first: u64, values: &mut [f64]) -> Result<()> {
        let Matrix { path, offset, decoder, .. } = self.matrix;
        let file = match &mut self.file {
            Some(file) => file,
            closed => closed.insert(File::open(path).map_err(io_error(path))?),
        };
        self.bytes.resize(values.len() * decoder.size(), 0);
        file.seek(SeekFrom::Start(offset + first * decoder.size() as u64))
            .and_then(|_| file.read_exact(&mut self.bytes))
            .map_err(io_error(path))?;
        decoder.decode(&self.bytes, values);
        values.iter_mut().for_each(|value| *value = unless_marker(*value));
        Ok(())
    }
}
