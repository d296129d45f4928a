use std::io::{Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use ndarray::ArrayRef3;
use orelab_envi::{DataType, Interleave, Layout};
use orelab_table::AtomicFile;
use serde::{Deserialize, Serialize};

use crate::formats::{envi, geotiff, has_extension};
use crate::{Band, Error, Georeference, MAX_BANDS, MAX_SIDE, Result, Window};

/// The floating-point type of an output.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Precision {
    /// 32 bits: about seven digits.
    #[default]
    Single,
    /// 64 bits: values read back exactly.
    Double,
}

/// An image to be written: GeoTIFF if its path ends in `.tif` or `.tiff`; ENVI if in `.img`,
/// `.dat`, `.bip` or `.hdr`. Values are uncompressed and interleaved by pixel, and no-data is NaN.
#[derive(Clone, Debug)]
pub struct Output {
    path: PathBuf,
    bands: Vec<Band>,
    precision: Precision,
    pub(crate) reflectance: bool,
}

impl Output {
    /// An output with these bands, which may be plain names.
    pub fn new(path: impl Into<PathBuf>, bands: impl IntoIterator<Item: Into<Band>>) -> Self {
        let bands = bands.into_iter().map(Into::into).collect();
        Self { path: path.into(), bands, precision: Precision::Single, reflectance: false }
    }

    /// Sets the type of the stored values. The default is [`Precision::Single`].
    pub fn precision(mut self, precision: Precision) -> Self {
        self.precision = precision;
        self
    }

    /// Has the file state that its values are reflectance, as fractions.
    pub fn reflectance(mut self) -> Self {
        self.reflectance = true;
        self
    }

    /// The bands to be written.
    pub fn bands(&self) -> &[Band] {
        &self.bands
    }

    /// Writes an array of rows by columns by bands.
    ///
    /// # Errors
    /// If the extension is unknown, the shape does not suit the bands or the limits, the format
    /// cannot hold the georeferencing, an ENVI header would replace that of another data file, or
    /// the system refuses.
    pub fn write(
        &self,
        values: &ArrayRef3<f64>,
        georeference: Option<&Georeference>,
    ) -> Result<()> {
        let (height, width, bands) = values.dim();
        if bands != self.bands.len() {
            let reason = format!("{} bands are named, but the array has {bands}", self.bands.len());
            return Err(Error::unwritable(&self.path, reason));
        }
        let whole = Window { row: 0, column: 0, height, width };
        let writer = self.start(whole, georeference, &[])?;
        let mut bytes = Vec::new();
        for (row, line) in values.outer_iter().enumerate() {
            let line = line.as_standard_layout();
            let window = Window { row, height: 1, ..whole };
            writer.write(window, line.as_slice().expect("standard layout"), &mut bytes)?;
        }
        writer.commit()
    }

    pub(crate) fn start(
        &self,
        whole: Window,
        georeference: Option<&Georeference>,
        inputs: &[PathBuf],
    ) -> Result<StagedImage> {
        let refuse = |reason: String| Error::unwritable(&self.path, reason);
        let sides = 1..=MAX_SIDE;
        if !(1..=MAX_BANDS).contains(&self.bands.len())
            || !sides.contains(&whole.height)
            || !sides.contains(&whole.width)
        {
            return Err(refuse(format!(
                "an image has 1 to {MAX_BANDS} bands, and 1 to {MAX_SIDE} pixels a side"
            )));
        }
        let data_type = match self.precision {
            Precision::Single => DataType::F32,
            Precision::Double => DataType::F64,
        };
        let mut layout = Layout::new(whole.width, whole.height, self.bands.len(), data_type);
        layout.interleave = Interleave::Bip;
        let create = |path: &Path, start: &[u8]| {
            if inputs.iter().any(|input| same_file::is_same_file(input, path).unwrap_or(false)) {
                return Err(refuse(format!("{} is an input; choose another name", path.display())));
            }
            let mut file = AtomicFile::create(path).map_err(Error::io(path))?;
            file.write_all(start).map_err(Error::io(path))?;
            Ok(file)
        };

        let (data, header) = if has_extension(&self.path, &["tif", "tiff"]) {
            let directory = geotiff::directory(self, &layout, georeference).map_err(refuse)?;
            layout.header_offset = directory.len() as u64;
            (create(&self.path, &directory)?, None)
        } else if has_extension(&self.path, &["img", "dat", "bip", "hdr"]) {
            let text = envi::header(self, &layout, georeference).map_err(refuse)?.to_string();
            let (data, header) = envi::output_paths(&self.path).map_err(refuse)?;
            (create(&data, &[])?, Some(create(&header, text.as_bytes())?))
        } else {
            return Err(refuse("end its name in .tif for GeoTIFF, or .img for ENVI".into()));
        };
        Ok(StagedImage { path: self.path.clone(), layout, data: Mutex::new(data), header })
    }
}

/// An image that is written but not yet in place. Dropping it leaves an earlier file as it was.
#[derive(Debug)]
#[must_use]
pub struct StagedImage {
    path: PathBuf,
    layout: Layout,
    data: Mutex<AtomicFile>,
    header: Option<AtomicFile>,
}

impl StagedImage {
    /// Every pixel has a fixed place, so windows may come in any order.
    pub(crate) fn write(&self, window: Window, values: &[f64], bytes: &mut Vec<u8>) -> Result<()> {
        bytes.clear();
        match self.layout.data_type {
            DataType::F32 => bytes.extend(values.iter().flat_map(|&v| (v as f32).to_le_bytes())),
            _ => bytes.extend(values.iter().flat_map(|v| v.to_le_bytes())),
        }
        let runs = if window.width == self.layout.samples { 1 } else { window.height };
        let data = self.data.lock().unwrap_or_else(PoisonError::into_inner);
        let mut file = data.as_file();
        let write_run = |(run, row)| {
            file.seek(SeekFrom::Start(self.layout.position(row, window.column, 0)))?;
            file.write_all(run)
        };
        let mut runs = bytes.chunks(bytes.len() / runs).zip(window.rows());
        runs.try_for_each(write_run).map_err(Error::io(&self.path))
    }

    /// Puts the image in place.
    ///
    /// # Errors
    /// If the system refuses.
    pub fn commit(self) -> Result<()> {
        let data = self.data.into_inner().unwrap_or_else(PoisonError::into_inner);
        let mut files = std::iter::once(data).chain(self.header);
        files.try_for_each(AtomicFile::commit).map_err(Error::io(&self.path))
    }
}
