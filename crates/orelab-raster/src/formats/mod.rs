//! Telling the formats apart, and describing each as an [`Image`].

pub mod envi;
pub mod geotiff;
mod landsat;

use std::path::Path;

use orelab_envi::{Header, find_data, find_header};

use crate::{Error, Image, MAX_BANDS, MAX_SIDE, Result};

/// Opens an ENVI cube (by its header or its data file), a GeoTIFF, or a Landsat 8 or 9 Level-2
/// scene (by its folder or its `_MTL.txt` file). No pixels are read yet.
///
/// # Errors
/// If a file is missing, damaged, cut short, past a limit, or of a kind that is not read.
pub fn open(path: impl AsRef<Path>) -> Result<Image> {
    let path = path.as_ref();
    if path.is_dir() {
        landsat::open_folder(path)
    } else if landsat::is_metadata(path) {
        landsat::open(path)
    } else if has_extension(path, &["tif", "tiff"]) {
        geotiff::open(path)
    } else {
        envi::open(path)
    }
}

/// Whether `path` is meant for [`open`], rather than being a table, a spectrum or a spectral
/// library. It may still prove to be damaged.
pub fn is_image(path: impl AsRef<Path>) -> bool {
    let path = path.as_ref();
    if path.is_dir() {
        return landsat::scenes_in(path).is_ok_and(|scenes| !scenes.is_empty());
    }
    if landsat::is_metadata(path) || has_extension(path, &["tif", "tiff"]) {
        return true;
    }
    let header = match has_extension(path, &["hdr"]) {
        true => Some(path.to_owned()),
        // A table may share its stem with a cube.
        false => {
            find_header(path).filter(|header| find_data(header).is_none_or(|data| data == path))
        }
    };
    header.and_then(|header| Header::read(header).ok()).is_some_and(|header| !header.is_library())
}

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    let found = path.extension().unwrap_or_default();
    extensions.iter().any(|extension| found.eq_ignore_ascii_case(extension))
}

/// A text file that describes an image.
fn read_text(path: &Path) -> Result<String> {
    /// Room for a histogram of each of thousands of bands.
    const MAX_BYTES: u64 = 64 << 20;
    orelab_table::read_text(path, MAX_BYTES).map_err(Error::io(path))
}

fn check_shape(path: &Path, height: usize, width: usize, bands: usize) -> Result<()> {
    if height.max(width) <= MAX_SIDE && bands <= MAX_BANDS {
        return Ok(());
    }
    let found = format!("{height} by {width} pixels of {bands} bands");
    Err(Error::unreadable(
        path,
        format!("{found} are past the limit of {MAX_SIDE} a side and {MAX_BANDS} bands"),
    ))
}
