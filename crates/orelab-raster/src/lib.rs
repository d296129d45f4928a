//! ENVI cubes, GeoTIFF and Landsat scenes, read and written in tiles.
//!
//! [`open`] takes any of them and gives an [`Image`]. Its pixels come as [`Tile`]s: a row per
//! pixel and a column per band, scaled as the file says, with NaN for no-data and bad bands.
//! [`Image::map_tiles`] streams every tile through a closure, on all threads and in bounded
//! memory, into a file with the image's georeferencing.
//!
//! ```
//! use ndarray::{Array3, Axis};
//! use orelab_core::Monitor;
//! use orelab_raster::{Band, Error, Georeference, Output};
//!
//! let folder = tempfile::tempdir()?;
//! let (cube, map) = (folder.path().join("cube.img"), folder.path().join("mean.tif"));
//! let place = Georeference::north_up([500_000.0, 7_000_000.0], 30.0, Some(32750));
//! let values = Array3::from_shape_fn((4, 5, 2), |(row, _, band)| (row + band) as f64);
//! Output::new(&cube, [Band::at(660.0), Band::at(860.0)]).write(&values, Some(&place))?;
//!
//! let output = Output::new(&map, ["mean"]);
//! orelab_raster::open(&cube)?.map_tiles(&output, Monitor::default(), |tile, mut mapped| {
//!     mapped.column_mut(0).assign(&(tile.values.sum_axis(Axis(1)) / 2.0));
//!     Ok::<(), Error>(())
//! })?;
//!
//! let pixel = orelab_raster::open(&map)?.pixel_at(500_040.0, 6_999_900.0)?.unwrap();
//! assert_eq!(pixel.values[[0, 0]], 3.5);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod band;
mod block;
mod chunks;
mod error;
mod formats;
mod georeference;
mod image;
mod lzw;
mod output;
mod plane;
mod stream;
mod tile;

pub use band::{Band, Scale};
pub use error::{Error, Result};
pub use formats::{is_image, open};
pub use georeference::Georeference;
pub use image::Image;
pub use orelab_envi::{Error as EnviError, HeaderError};
pub use output::{Output, Precision, StagedImage};
pub use tile::{Quality, Tile, Window};

/// The most bands that an image may have.
pub const MAX_BANDS: usize = 10_000;

/// The most rows, and the most columns, that an image may have.
pub const MAX_SIDE: usize = 10_000_000;

/// The most bytes that one compressed strip or tile of a GeoTIFF may expand to, over all bands.
pub const MAX_CHUNK_BYTES: u64 = 1 << 30;

/// The most values that [`Image::read`] returns at once.
pub const MAX_READ_VALUES: u64 = 1 << 30;
