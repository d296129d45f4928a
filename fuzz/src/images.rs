//! Images to start from, and the use made of those that open.

use std::io::Cursor;

use ndarray::Array3;
use orelab_core::Monitor;
use orelab_raster::{Band, Error, Georeference, Output, Window};
use tiff::encoder::{Compression, Predictor, TiffEncoder, colortype::ColorType};

use crate::{Folder, Outcome};

/// The files of a small georeferenced image, as orelab writes them.
pub fn written(names: &[&str], transform: [f64; 6], epsg: Option<u16>) -> Outcome<Vec<u8>> {
    let folder = Folder::empty();
    let bands = [Band::at(660.0), Band { fwhm: Some(9.0), good: false, ..Band::at(860.0) }];
    let values = Array3::from_shape_fn((3, 4, 2), |(row, column, band)| (row + column * band) as _);
    let output = Output::new(folder.path(names[0]), bands).reflectance();
    output.write(&values, Some(&Georeference::new(transform, epsg)))?;
    folder.gather(names)
}

/// A TIFF of 8 by 6 pixels of 16 bits, in two strips.
pub fn packed<C: ColorType<Inner = u16>>(
    compression: Compression,
    predictor: Predictor,
) -> Outcome<Vec<u8>> {
    let mut bytes = Cursor::new(Vec::new());
    let encoder = TiffEncoder::new(&mut bytes)?;
    let mut encoder = encoder.with_compression(compression).with_predictor(predictor);
    let mut image = encoder.new_image::<C>(8, 6)?;
    image.rows_per_strip(4)?;
    let count = 48 * C::BITS_PER_SAMPLE.len() as u16;
    image.write_data(&Vec::from_iter((0..count).map(|index| index / 3 % 5 * 300)))?;
    Ok(bytes.into_inner())
}

/// Opens an image, reads its corners, and copies it to both formats.
pub fn attempt(folder: &Folder, name: &str) -> Outcome {
    /// A TIFF whose strips are empty can rightly be of any size.
    const MOST_VALUES: usize = 1 << 16;
    let image = orelab_raster::open(folder.path(name))?;
    image.pixel(image.height() - 1, image.width() - 1)?;
    image.select_bands(&[0])?.read(Window { row: 0, column: 0, height: 1, width: 1 })?;
    _ = image.pixel_at(500_040.0, 6_999_950.0);
    if image.window().pixel_count() * image.bands().len() <= MOST_VALUES {
        for copy in ["copy.tif", "copy.img"] {
            let output = Output::new(folder.path(copy), image.bands().to_vec());
            _ = image.map_tiles(&output, Monitor::default(), |tile, mut values| {
                values.assign(&tile.values);
                Ok::<(), Error>(())
            });
        }
    }
    Ok(())
}
