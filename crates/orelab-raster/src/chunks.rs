//! TIFF strips and tiles: expanding them, and undoing their predictors.
//!
//! The `tiff` crate's own decoder is not used for this. It serves one thread per open file, must
//! hold an uncompressed strip whole, and drops the extra bands of an RGB image.

use std::io;

use orelab_envi::ByteOrder;
use positioned_io::ReadAt;

use crate::plane::Plane;
use crate::{Window, lzw};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compression {
    None,
    Lzw,
    Deflate,
    PackBits,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Predictor {
    None,
    /// Differences between pixels, stored in this byte order. Undoing it gives little-endian.
    Horizontal(ByteOrder),
    /// Differences between bytes, sorted by significance. Undoing it gives little-endian.
    FloatingPoint,
}

#[derive(Clone, Debug)]
pub struct Chunks {
    /// Height and width of each chunk.
    pub shape: [usize; 2],
    /// Offset and length of each, in reading order. An empty chunk is all `blank`.
    pub ranges: Vec<(u64, u64)>,
    /// The no-data value, or zero.
    pub blank: f64,
    /// Whether each pixel is one bit, as in a mask. It is loaded as a byte.
    pub is_bits: bool,
    pub compression: Compression,
    pub predictor: Predictor,
}

impl Chunks {
    pub fn grain(&self) -> [usize; 2] {
        if self.compression == Compression::None { [1, self.shape[1]] } else { self.shape }
    }

    pub fn load(
        &self,
        plane: &Plane,
        window: Window,
        bytes: &mut [u8],
        expander: &mut Expander,
    ) -> io::Result<()> {
        let pixel = plane.pixel_bytes();
        let mut spare = std::mem::take(&mut expander.spare);
        for cell in window.cells(self.shape) {
            let part = cell.within(window);
            let start = (part.row - window.row) * window.width + part.column - window.column;
            let target = &mut bytes[start * pixel..];
            let row_bytes = cell.width * pixel;
            let unwanted =
                if self.compression == Compression::None { 0 } else { part.row - cell.row };
            let rows = Window { row: part.row - unwanted, height: part.height + unwanted, ..cell };
            if rows == part && part.width == window.width {
                self.read(plane, rows, &mut target[..rows.height * row_bytes], expander)?;
                continue;
            }
            spare.resize(rows.height * row_bytes, 0);
            self.read(plane, rows, &mut spare, expander)?;
            let (left, length) = ((part.column - cell.column) * pixel, part.width * pixel);
            let sources = spare.chunks(row_bytes).skip(unwanted);
            for (target, source) in target.chunks_mut(window.width * pixel).zip(sources) {
                target[..length].copy_from_slice(&source[left..][..length]);
            }
        }
        expander.spare = spare;
        Ok(())
    }

    /// Reads whole rows of one chunk, which start at its top if it is compressed.
    fn read(
        &self,
        plane: &Plane,
        rows: Window,
        bytes: &mut [u8],
        expander: &mut Expander,
    ) -> io::Result<()> {
        let width = self.shape[1];
        if !self.is_bits {
            return self.read_stored(plane, rows, width * plane.pixel_bytes(), bytes, expander);
        }
        let row_bytes = width.div_ceil(8);
        self.read_stored(plane, rows, row_bytes, &mut bytes[..rows.height * row_bytes], expander)?;
        // Last first, so that no bit is overwritten before it is read.
        for row in (0..rows.height).rev() {
            for column in (0..width).rev() {
                bytes[row * width + column] =
                    bytes[row * row_bytes + column / 8] >> (7 - column % 8) & 1;
            }
        }
        Ok(())
    }

    fn read_stored(
        &self,
        plane: &Plane,
        rows: Window,
        row_bytes: usize,
        bytes: &mut [u8],
        expander: &mut Expander,
    ) -> io::Result<()> {
        let [height, width] = self.shape;
        let index = rows.row / height * plane.width.div_ceil(width) + rows.column / width;
        let (offset, length) = self.ranges[index];
        let (file, size) = (&plane.source.file, plane.data_type.size());
        if length == 0 {
            let blank = plane.encode(self.blank);
            bytes.chunks_mut(size).for_each(|value| value.copy_from_slice(&blank));
            return Ok(());
        }
        if self.compression == Compression::None {
            return file
                .read_exact_at(offset + (rows.row % height) as u64 * row_bytes as u64, bytes);
        }
        expander.packed.resize(length as usize, 0);
        file.read_exact_at(offset, &mut expander.packed)?;
        if !expander.expand(self.compression, bytes) {
            let Window { row, column, .. } = rows;
            let reason = format!("the compressed data at row {row}, column {column} are damaged");
            return Err(io::Error::new(io::ErrorKind::InvalidData, reason));
        }
        for row in bytes.chunks_mut(row_bytes) {
            match size {
                1 => self.predictor.undo::<1>(row, plane.bands, &mut expander.packed),
                2 => self.predictor.undo::<2>(row, plane.bands, &mut expander.packed),
                4 => self.predictor.undo::<4>(row, plane.bands, &mut expander.packed),
                _ => self.predictor.undo::<8>(row, plane.bands, &mut expander.packed),
            }
        }
        Ok(())
    }
}

impl Predictor {
    fn undo<const N: usize>(self, row: &mut [u8], bands: usize, spare: &mut Vec<u8>) {
        match self {
            Self::None => {}
            Self::Horizontal(order) => {
                let values = row.as_chunks_mut::<N>().0;
                if order == ByteOrder::Big {
                    values.iter_mut().for_each(|value| value.reverse());
                }
                accumulate(values, bands);
            }
            Self::FloatingPoint => {
                accumulate::<1>(row.as_chunks_mut().0, bands);
                (*row).clone_into(spare);
                let count = row.len() / N;
                let planes: [&[u8]; N] =
                    std::array::from_fn(|k| &spare[(N - 1 - k) * count..][..count]);
                for (index, value) in (0..count).zip(row.as_chunks_mut::<N>().0) {
                    *value = planes.map(|plane| plane[index]);
                }
            }
        }
    }
}

/// Adds to each little-endian integer the one `stride` before it.
fn accumulate<const N: usize>(values: &mut [[u8; N]], stride: usize) {
    let widen = |bytes: [u8; N]| {
        let mut wide = [0; 8];
        wide[..N].copy_from_slice(&bytes);
        u64::from_le_bytes(wide)
    };
    let add = |value: &mut [u8; N], before: u64| {
        let sum = widen(*value).wrapping_add(before);
        value.copy_from_slice(&sum.to_le_bytes()[..N]);
        sum
    };
    // A few bands are summed one at a time in a register; many, side by side in vectors.
    if stride < 16 {
        for band in 0..stride {
            values[band..].iter_mut().step_by(stride).fold(0, |before, value| add(value, before));
        }
        return;
    }
    values.chunks_mut(stride).reduce(|before, pixel| {
        for (value, before) in pixel.iter_mut().zip(before) {
            add(value, widen(*before));
        }
        pixel
    });
}

/// One thread's buffers and decompressors.
#[derive(Default)]
pub struct Expander {
    packed: Vec<u8>,
    spare: Vec<u8>,
    lzw: Vec<u8>,
    deflate: Option<flate2::Decompress>,
}

impl Expander {
    /// Whether `packed` held enough to fill `bytes`.
    fn expand(&mut self, compression: Compression, bytes: &mut [u8]) -> bool {
        if compression == Compression::Deflate {
            let stream = self.deflate.get_or_insert_with(|| flate2::Decompress::new(true));
            stream.reset(true);
            let status = stream.decompress(&self.packed, bytes, flate2::FlushDecompress::None);
            return status.is_ok() && stream.total_out() == bytes.len() as u64;
        }
        if compression == Compression::PackBits {
            return unpack_bits(&self.packed, bytes).is_some();
        }
        lzw::expand(&self.packed, bytes, &mut self.lzw)
    }
}

/// PackBits (TIFF 6.0, section 9): a signed count, then bytes to copy or one byte to repeat.
fn unpack_bits(mut packed: &[u8], mut bytes: &mut [u8]) -> Option<()> {
    while !bytes.is_empty() {
        let count = packed.split_off_first()?.cast_signed();
        let length = (usize::from(count.unsigned_abs()) + 1).min(bytes.len());
        match count {
            i8::MIN => {}
            0.. => bytes.split_off_mut(..length)?.copy_from_slice(packed.split_off(..length)?),
            _ => bytes.split_off_mut(..length)?.fill(*packed.split_off_first()?),
        }
    }
    Some(())
}
