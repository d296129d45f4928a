//! The stored grids of which every format is made.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use orelab_envi::{ByteOrder, DataType, Decoder};
use positioned_io::ReadAt;

use crate::chunks::{Chunks, Expander};
use crate::{Error, Result, Window};

/// An open file that all threads read. It is not mapped, so it adds nothing to resident memory.
#[derive(Debug)]
pub struct Source {
    pub path: PathBuf,
    pub file: File,
}

impl Source {
    pub fn open(path: &Path) -> Result<Arc<Self>> {
        Ok(Arc::new(Self { path: path.into(), file: File::open(path).map_err(Error::io(path))? }))
    }
}

#[derive(Clone, Debug)]
pub enum Storage {
    /// Row after row, from this byte.
    Rows(u64),
    /// As `Rows`, but each row holds its bands one after another.
    BandRows(u64),
    /// The strips or tiles of a TIFF.
    Chunks(Chunks),
}

/// One or more bands that are stored, and so loaded, together.
#[derive(Clone, Debug)]
pub struct Plane {
    pub source: Arc<Source>,
    pub storage: Storage,
    pub width: usize,
    pub bands: usize,
    pub data_type: DataType,
    /// Of the loaded bytes, which a predictor may have reordered.
    pub byte_order: ByteOrder,
    pub no_data: Option<f64>,
    pub divisor: f64,
}

impl Plane {
    pub fn decoder(&self) -> Decoder {
        Decoder::new(self.data_type, self.byte_order).no_data(self.no_data).divide_by(self.divisor)
    }

    pub fn pixel_bytes(&self) -> usize {
        self.bands * self.data_type.size()
    }

    /// Whether the bands of a pixel lie side by side.
    pub fn is_interleaved(&self) -> bool {
        self.bands > 1 && !matches!(self.storage, Storage::BandRows(_))
    }

    /// The height and width of the least that is worth loading.
    pub fn grain(&self) -> [usize; 2] {
        match &self.storage {
            Storage::Chunks(chunks) => chunks.grain(),
            _ => [1, 1],
        }
    }

    /// Fills `bytes` with the window's stored values, row after row.
    pub fn load(&self, window: Window, bytes: &mut Vec<u8>, expander: &mut Expander) -> Result<()> {
        bytes.resize(window.pixel_count() * self.pixel_bytes(), 0);
        match &self.storage {
            Storage::Rows(start) => self.load_rows(*start, window, self.pixel_bytes(), bytes),
            Storage::BandRows(start) => {
                let (row, height) = (window.row * self.bands, window.height * self.bands);
                self.load_rows(
                    *start,
                    Window { row, height, ..window },
                    self.data_type.size(),
                    bytes,
                )
            }
            Storage::Chunks(chunks) => chunks.load(self, window, bytes, expander),
        }
        .map_err(Error::io(&self.source.path))
    }

    fn load_rows(
        &self,
        start: u64,
        window: Window,
        cell: usize,
        bytes: &mut [u8],
    ) -> io::Result<()> {
        let run = if window.width == self.width { bytes.len() } else { window.width * cell };
        bytes.chunks_mut(run).zip(window.rows()).try_for_each(|(bytes, row)| {
            let index = row as u64 * self.width as u64 + window.column as u64;
            self.source.file.read_exact_at(start + index * cell as u64, bytes)
        })
    }

    /// The bytes that `value` is loaded as.
    pub fn encode(&self, value: f64) -> Vec<u8> {
        let mut bytes = match self.data_type {
            DataType::F32 => (value as f32).to_le_bytes().to_vec(),
            DataType::F64 => value.to_le_bytes().to_vec(),
            integer => (value as i128).to_le_bytes()[..integer.size()].to_vec(),
        };
        if self.byte_order == ByteOrder::Big {
            bytes.reverse();
        }
        bytes
    }
}
