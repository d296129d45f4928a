use std::path::{Path, PathBuf};

use ndarray::{Array2, s};

use crate::block::Block;
use crate::chunks::Expander;
use crate::plane::Plane;
use crate::{Band, Error, Georeference, MAX_READ_VALUES, Quality, Result, Scale, Tile, Window};

/// Where one band is stored, and how its decoded values are rescaled.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Channel {
    pub plane: usize,
    pub index: usize,
    /// NaN for a bad band.
    pub gain: f64,
    pub offset: f64,
}

impl Channel {
    pub fn rescales(&self) -> bool {
        self.gain != 1.0 || self.offset != 0.0
    }
}

/// An image on disk, from [`open`](crate::open). Pixels are read when they are asked for.
#[derive(Clone, Debug)]
pub struct Image {
    pub(crate) path: PathBuf,
    pub(crate) files: Vec<PathBuf>,
    pub(crate) height: usize,
    pub(crate) width: usize,
    pub(crate) bands: Vec<Band>,
    pub(crate) channels: Vec<Channel>,
    /// An interleaved plane is the only one.
    pub(crate) planes: Vec<Plane>,
    /// One band of 16 bits.
    pub(crate) quality: Option<Plane>,
    /// A pixel is no-data where the last band of this is zero.
    pub(crate) mask: Option<Plane>,
    pub(crate) scale: Scale,
    pub(crate) sensor: Option<String>,
    pub(crate) georeference: Option<Georeference>,
}

impl Image {
    /// The data file, or a scene's metadata file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Every file that it is read from.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// Rows.
    pub fn height(&self) -> usize {
        self.height
    }

    /// Columns.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The whole image as a window.
    pub fn window(&self) -> Window {
        Window { row: 0, column: 0, height: self.height, width: self.width }
    }

    /// The bands, in the order of a tile's columns.
    pub fn bands(&self) -> &[Band] {
        &self.bands
    }

    /// The centre of every band, if the file gives them. They need not be in order.
    pub fn wavelengths(&self) -> Option<Vec<f64>> {
        self.bands.iter().map(|band| band.wavelength).collect()
    }

    /// The width of every band at half maximum, if the file gives them.
    pub fn fwhm(&self) -> Option<Vec<f64>> {
        self.bands.iter().map(|band| band.fwhm).collect()
    }

    /// Whether the file states the scale of its values.
    pub fn scale(&self) -> Scale {
        self.scale
    }

    /// `landsat8` or `landsat9` for a scene; otherwise a header's `sensor type`, if known.
    pub fn sensor(&self) -> Option<&str> {
        self.sensor.as_deref()
    }

    /// Where the image lies on the map, if the file says.
    pub fn georeference(&self) -> Option<&Georeference> {
        self.georeference.as_ref()
    }

    /// The same image with only these bands, counted from 0, in this order. Where bands are stored
    /// apart, the others are no longer read.
    ///
    /// # Errors
    /// If the list is empty or names a band that is not there.
    pub fn select_bands(&self, indices: &[usize]) -> Result<Self> {
        let count = self.bands.len();
        if let Some(index) = indices.iter().find(|&&index| index >= count) {
            return Err(
                self.refuse(format!("there is no band {index}: they run from 0 to {}", count - 1))
            );
        }
        if indices.is_empty() {
            return Err(self.refuse("no band is selected".into()));
        }
        let mut channels: Vec<_> = indices.iter().map(|&index| self.channels[index]).collect();
        let mut kept: Vec<_> = channels.iter().map(|channel| channel.plane).collect();
        kept.sort_unstable();
        kept.dedup();
        for channel in &mut channels {
            channel.plane = kept.partition_point(|&plane| plane < channel.plane);
        }
        Ok(Self {
            bands: indices.iter().map(|&index| self.bands[index].clone()).collect(),
            planes: kept.iter().map(|&plane| self.planes[plane].clone()).collect(),
            channels,
            ..self.clone()
        })
    }

    /// The same image, giving its numbers as they are stored: not scaled, and nothing masked.
    pub fn stored(&self) -> Self {
        let mut image = Self { quality: None, mask: None, scale: Scale::Unstated, ..self.clone() };
        image.planes.iter_mut().for_each(|plane| (plane.no_data, plane.divisor) = (None, 1.0));
        image.channels.iter_mut().for_each(|channel| (channel.gain, channel.offset) = (1.0, 0.0));
        image
    }

    /// Reads one window into memory, on this thread.
    ///
    /// # Errors
    /// If the window is empty, reaches outside the image or holds more than [`MAX_READ_VALUES`]
    /// values, or if the file is damaged.
    pub fn read(&self, window: Window) -> Result<Tile> {
        let Window { row, column, height, width } = window;
        let fits = |start: usize, length, end| length > 0 && start.saturating_add(length) <= end;
        if !fits(row, height, self.height) || !fits(column, width, self.width) {
            return Err(self.refuse(format!(
                "{height} by {width} pixels from row {row}, column {column} do not lie in its {} by {}",
                self.height, self.width
            )));
        }
        let bands = self.bands.len();
        if height as u64 * width as u64 * bands as u64 > MAX_READ_VALUES {
            return Err(
                self.refuse(format!("more than {MAX_READ_VALUES} values must be read in tiles"))
            );
        }

        let mut values = Array2::zeros((window.pixel_count(), bands));
        let mut quality = self.quality.as_ref().map(|_| vec![Quality::Fill; values.nrows()]);
        let (mut block, mut tile) = (Block::default(), Tile::default());
        let mut expander = Expander::default();
        for loaded in self.blocks(window) {
            block.load(self, loaded, &mut expander)?;
            for line in loaded.rows().map(|row| Window { row, height: 1, ..loaded }) {
                block.decode(self, line, &mut tile);
                let start = (line.row - row) * width + line.column - column;
                values.slice_mut(s![start..start + line.width, ..]).assign(&tile.values);
                if let Some((all, part)) = quality.as_mut().zip(tile.quality.as_ref()) {
                    all[start..][..line.width].copy_from_slice(part);
                }
            }
        }
        Ok(Tile { window, values, quality })
    }

    /// Reads one pixel, as a tile of one row.
    ///
    /// # Errors
    /// As [`read`](Self::read).
    pub fn pixel(&self, row: usize, column: usize) -> Result<Tile> {
        self.read(Window { row, column, height: 1, width: 1 })
    }

    /// Reads the pixel that covers a point in the image's own coordinate system, or gives `None`
    /// for a point outside the image.
    ///
    /// # Errors
    /// If the image is not georeferenced, or the file is damaged.
    pub fn pixel_at(&self, x: f64, y: f64) -> Result<Option<Tile>> {
        let Some(georeference) = &self.georeference else {
            return Err(self.refuse("it is not georeferenced, so coordinates name no pixel".into()));
        };
        let [row, column] = georeference.to_pixel(x, y);
        let inside = |position: f64, extent: usize| (0.0..extent as f64).contains(&position);
        (inside(row, self.height) && inside(column, self.width))
            .then(|| self.pixel(row as usize, column as usize))
            .transpose()
    }

    fn refuse(&self, reason: String) -> Error {
        Error::Request { path: self.path.clone(), reason }
    }
}
