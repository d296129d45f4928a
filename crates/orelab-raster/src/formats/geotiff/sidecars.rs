//! The files in which GDAL, GIS programs and ENVI keep what they leave out of a TIFF.

use std::path::{Path, PathBuf};

use orelab_envi::Header;

use crate::formats::read_text;
use crate::{Error, Result};

/// The header in which ENVI keeps the wavelengths and scale of a TIFF that it saves.
pub fn envi_header(path: &Path, bands: usize) -> Option<(PathBuf, Header)> {
    let path = orelab_envi::find_header(path)?;
    let header = Header::read(&path).ok()?;
    let is_ours = header.get("file type")?.eq_ignore_ascii_case("TIFF")
        && header.layout().ok()?.bands == bands;
    is_ours.then_some((path, header))
}

/// The file that has one more extension than the TIFF, as in `a.tif.msk`.
pub fn added(path: &Path, extension: &str) -> Option<PathBuf> {
    existing(extension, |extension| path.with_added_extension(extension))
}

pub fn world_file(path: &Path) -> Option<PathBuf> {
    let find = |extension| existing(extension, |extension| path.with_extension(extension));
    ["tfw", "tifw", "tiffw", "wld"].into_iter().find_map(find)
}

fn existing(extension: &str, name: impl Fn(String) -> PathBuf) -> Option<PathBuf> {
    [extension.to_owned(), extension.to_uppercase()]
        .map(name)
        .into_iter()
        .find(|path| path.is_file())
}

/// A world file gives the centre of the first pixel; a transform, its outer corner.
pub fn world_transform(path: &Path) -> Result<[f64; 6]> {
    let text = read_text(path)?.replace(',', ".");
    let [a, d, b, e, x, y] = six_numbers(path, text.split_whitespace())?;
    Ok([x - (a + b) / 2.0, a, b, y - (d + e) / 2.0, d, e])
}

pub fn six_numbers<'a>(path: &Path, words: impl Iterator<Item = &'a str>) -> Result<[f64; 6]> {
    let number = |word: &str| word.trim().parse().ok().filter(|value: &f64| value.is_finite());
    let numbers: Option<Vec<_>> = words.take(6).map(number).collect();
    (numbers.and_then(|numbers| numbers.try_into().ok()))
        .ok_or_else(|| Error::unreadable(path, "expected six numbers that place the image"))
}
