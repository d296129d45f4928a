use std::io::Write;

use flate2::write::ZlibEncoder;
use flate2::{Compression, Crc};

use crate::error::check_length;
use crate::numbers::collect;
use crate::{Colour, Error, Numbers, Palette, Result};

/// A PNG file of one raster band: a pixel per value, row after row from the top.
///
/// Colours run through [`Palette::Viridis`] over `range`, for which
/// [`central_range`](crate::central_range) is a good choice, and NaN is transparent. For a picture
/// with axes and a colour bar, use [`Mark::grid`](crate::Mark::grid).
///
/// # Errors
/// If the shape is empty, or does not match the count of values.
///
/// ```
/// let png = orelab_report::band_png([1, 3], [0.2, f64::NAN, 0.9], [0.0, 1.0])?;
/// assert!(png.starts_with(b"\x89PNG"));
/// # Ok::<(), orelab_report::Error>(())
/// ```
pub fn band_png(
    [rows, columns]: [usize; 2],
    values: impl Numbers,
    [low, high]: [f64; 2],
) -> Result<Vec<u8>> {
    let values = collect(values);
    check_length("picture", rows.saturating_mul(columns), values.len())?;
    let colour =
        |&value: &f64| value.is_finite().then(|| Palette::Viridis.at((value - low) / (high - low)));
    encode(rows, columns, values.iter().map(colour)).ok_or(Error::Shape { rows, columns })
}

/// A PNG file of 8-bit RGBA, or `None` if the shape is not one that PNG allows.
pub(crate) fn encode(
    rows: usize,
    columns: usize,
    mut pixels: impl Iterator<Item = Option<Colour>>,
) -> Option<Vec<u8>> {
    let side = |count| i32::try_from(count).ok().filter(|&count| count > 0).map(i32::to_be_bytes);
    let header = [&side(columns)?[..], &side(rows)?, &[8, 6, 0, 0, 0]].concat();
    let mut packed = ZlibEncoder::new(Vec::new(), Compression::default());
    for _ in 0..rows {
        // Unfiltered: a few colours repeat exactly, which differences between neighbours would hide.
        let mut row = vec![0];
        let rgba = |pixel: Option<Colour>| pixel.map_or([0; 4], |Colour([r, g, b])| [r, g, b, 255]);
        row.extend(pixels.by_ref().take(columns).flat_map(rgba));
        packed.write_all(&row).ok()?;
    }
    let mut file = b"\x89PNG\r\n\x1a\n".to_vec();
    for (kind, data) in [(b"IHDR", header), (b"IDAT", packed.finish().ok()?), (b"IEND", vec![])] {
        let mut check = Crc::new();
        check.update(kind);
        check.update(&data);
        let length = i32::try_from(data.len()).ok()?.to_be_bytes();
        file.extend([&length[..], kind, &data, &check.sum().to_be_bytes()].concat());
    }
    Some(file)
}
