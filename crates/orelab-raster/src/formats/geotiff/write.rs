use std::io::Cursor;

use orelab_envi::Layout;
use tiff::TiffResult;
use tiff::encoder::{TiffEncoder, TiffKind, TiffKindBig, TiffKindStandard};
use tiff::tags::Tag;

use super::{GDAL_METADATA, metadata};
use crate::georeference::GeoTags;
use crate::{Georeference, Output};

const STRIP_BYTES: u64 = 1 << 18;

/// The start of a GeoTIFF whose pixels follow it as in `layout`. Past 4 GiB it is a BigTIFF.
pub fn directory(
    output: &Output,
    layout: &Layout,
    georeference: Option<&Georeference>,
) -> Result<Vec<u8>, String> {
    let geo = georeference.map(Georeference::to_tiff).transpose()?.unwrap_or_default();
    let metadata = metadata::to_xml(output);
    let settle = || {
        // The directory holds the offsets of what follows it, so it is encoded once for its length.
        let longest = encode::<TiffKindBig>(layout, &geo, &metadata)?.len().next_multiple_of(16);
        let layout = Layout { header_offset: longest as u64, ..*layout };
        let mut bytes = match u32::try_from(layout.file_size()) {
            Ok(_) => encode::<TiffKindStandard>(&layout, &geo, &metadata)?,
            Err(_) => encode::<TiffKindBig>(&layout, &geo, &metadata)?,
        };
        bytes.resize(longest, 0);
        TiffResult::Ok(bytes)
    };
    settle().map_err(|cause| cause.to_string())
}

fn encode<K: TiffKind>(layout: &Layout, geo: &GeoTags, metadata: &str) -> TiffResult<Vec<u8>> {
    let Layout { lines, samples, bands, .. } = *layout;
    let row_start = |row| layout.position(row, 0, 0);
    let strip_rows = ((STRIP_BYTES / (row_start(1) - row_start(0))) as usize).clamp(1, lines);
    let (mut offsets, mut lengths) = (Vec::new(), Vec::new());
    for row in (0..lines).step_by(strip_rows) {
        offsets.push(K::convert_offset(row_start(row))?);
        lengths.push(K::convert_offset(row_start(lines.min(row + strip_rows)) - row_start(row))?);
    }

    let mut bytes = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::<_, K>::new_generic(&mut bytes)?;
    let mut tags = encoder.image_directory()?;
    tags.write_tag(Tag::ImageWidth, samples as u32)?;
    tags.write_tag(Tag::ImageLength, lines as u32)?;
    tags.write_tag(Tag::RowsPerStrip, strip_rows as u32)?;
    tags.write_tag(Tag::StripOffsets, K::convert_slice(&offsets))?;
    tags.write_tag(Tag::StripByteCounts, K::convert_slice(&lengths))?;
    let (uncompressed, black_is_zero, by_pixel, floating_point, unspecified) = (1, 1, 1, 3, 0);
    for (tag, code, count) in [
        (Tag::SamplesPerPixel, bands as u16, 1),
        (Tag::BitsPerSample, 8 * layout.data_type.size() as u16, bands),
        (Tag::SampleFormat, floating_point, bands),
        (Tag::Compression, uncompressed, 1),
        (Tag::PhotometricInterpretation, black_is_zero, 1),
        (Tag::PlanarConfiguration, by_pixel, 1),
        (Tag::ExtraSamples, unspecified, bands - 1),
    ] {
        if count > 0 {
            tags.write_tag(tag, &vec![code; count][..])?;
        }
    }
    tags.write_tag(Tag::GdalNodata, "nan")?;
    tags.write_tag(GDAL_METADATA, metadata)?;
    geo.write(&mut tags)?;
    tags.finish()?;
    Ok(bytes.into_inner())
}
