use std::fs::File;
use std::io::BufReader;
use std::path::Path;
use std::sync::Arc;

use orelab_envi::{ByteOrder, DataType, Header, Layout};
use tiff::decoder::ifd::Value;
use tiff::tags::Tag;
use tiff::{TiffError, TiffResult};

use super::GDAL_METADATA;
use super::metadata::Metadata;
use crate::chunks::{Chunks, Compression, Predictor};
use crate::formats::{check_shape, envi};
use crate::georeference::GeoTags;
use crate::plane::{Plane, Source, Storage};
use crate::{Error, Georeference, Image, MAX_CHUNK_BYTES, Result};

const REWRITE: &str = "rewrite it with `gdal_translate -co TILED=YES -co COMPRESS=DEFLATE`";
/// More than either deflate or LZW can expand its input by.
const MAX_EXPANSION: u128 = 4096;

pub fn open(path: &Path) -> Result<Image> {
    let source = Source::open(path)?;
    let tags = Tags::read(&source.file).map_err(|cause| {
        Error::unreadable(path, format!("this TIFF is damaged or cut short: {cause}"))
    })?;
    check_shape(path, tags.height, tags.width, tags.bands)?;
    let file_size = source.file.metadata().map_err(Error::io(path))?.len();
    let planes =
        tags.planes(&source, file_size).map_err(|reason| Error::unreadable(path, reason))?;

    let metadata = Metadata::parse(tags.metadata.as_deref()).map_err(|cause| {
        Error::unreadable(path, format!("its GDAL metadata are damaged: {cause}"))
    })?;
    let mut header =
        Header::new(&Layout::new(tags.width, tags.height, tags.bands, planes[0].data_type));
    header.set("data ignore value", tags.no_data.unwrap_or_default());
    metadata.add_to(&mut header, tags.bands);
    let sidecar = sidecar(path, tags.bands);
    for (key, value) in sidecar.iter().flat_map(|(_, header)| header.entries()) {
        header.set(key, value);
    }

    let mut image = envi::describe(&header, tags.height, planes)
        .map_err(|cause| Error::unreadable(path, cause))?;
    for (index, band) in image.bands.iter_mut().enumerate() {
        if let Some(name) = metadata.get("description", Some(index)) {
            band.name = name.to_owned();
        }
    }
    image.files.extend(sidecar.map(|(path, _)| path));
    image.georeference = Georeference::from_tiff(tags.geo);
    Ok(image)
}

/// The header in which ENVI keeps the wavelengths and scale of a TIFF that it saves.
fn sidecar(path: &Path, bands: usize) -> Option<(std::path::PathBuf, Header)> {
    let path = orelab_envi::find_header(path)?;
    let header = Header::read(&path).ok()?;
    let is_ours = header.get("file type")?.eq_ignore_ascii_case("TIFF")
        && header.layout().ok()?.bands == bands;
    is_ours.then_some((path, header))
}

/// The tags of the first image in the file. Later ones are overviews and masks.
struct Tags {
    height: usize,
    width: usize,
    bands: usize,
    bits: u64,
    sample_format: u64,
    compression: u64,
    predictor: u64,
    planar: bool,
    byte_order: ByteOrder,
    chunk_shape: [usize; 2],
    ranges: Vec<(u64, u64)>,
    no_data: Option<String>,
    metadata: Option<String>,
    geo: GeoTags,
}

impl Tags {
    fn read(file: &File) -> TiffResult<Self> {
        let mut tiff = tiff::decoder::Decoder::new(BufReader::new(file))?;
        let (width, height) = tiff.dimensions()?;
        let (chunk_width, chunk_height) = tiff.chunk_dimensions();
        let (offsets, lengths, chunk_height) = match tiff.get_chunk_type() {
            tiff::decoder::ChunkType::Tile => (Tag::TileOffsets, Tag::TileByteCounts, chunk_height),
            _ => (Tag::StripOffsets, Tag::StripByteCounts, chunk_height.min(height)),
        };
        let (offsets, lengths) = (tiff.get_tag_u64_vec(offsets)?, tiff.get_tag_u64_vec(lengths)?);
        let mut code = |tag| {
            let codes = tiff.find_tag_unsigned_vec::<u64>(tag)?;
            Ok::<_, TiffError>(codes.and_then(|codes| codes.first().copied()).unwrap_or(1))
        };
        Ok(Self {
            height: height as usize,
            width: width as usize,
            bands: code(Tag::SamplesPerPixel)? as usize,
            bits: code(Tag::BitsPerSample)?,
            sample_format: code(Tag::SampleFormat)?,
            compression: code(Tag::Compression)?,
            predictor: code(Tag::Predictor)?,
            planar: code(Tag::PlanarConfiguration)? == 2,
            byte_order: match tiff.byte_order() {
                tiff::tags::ByteOrder::LittleEndian => ByteOrder::Little,
                tiff::tags::ByteOrder::BigEndian => ByteOrder::Big,
            },
            chunk_shape: [chunk_height as usize, chunk_width as usize],
            ranges: offsets.into_iter().zip(lengths).collect(),
            no_data: tiff.find_tag(Tag::GdalNodata)?.map(Value::into_string).transpose()?,
            metadata: tiff.find_tag(GDAL_METADATA)?.map(Value::into_string).transpose()?,
            geo: GeoTags::read(&mut tiff)?,
        })
    }

    fn data_type(&self) -> Result<DataType, String> {
        Ok(match (self.sample_format, self.bits) {
            (1, 8) => DataType::U8,
            (1, 16) => DataType::U16,
            (1, 32) => DataType::U32,
            (1, 64) => DataType::U64,
            (2, 16) => DataType::I16,
            (2, 32) => DataType::I32,
            (2, 64) => DataType::I64,
            (3, 32) => DataType::F32,
            (3, 64) => DataType::F64,
            (format, bits) => {
                let found = format!("{bits}-bit samples of format {format}");
                return Err(format!(
                    "{found} are not read; rewrite it with `gdal_translate -ot Float32`"
                ));
            }
        })
    }

    fn planes(&self, source: &Arc<Source>, file_size: u64) -> Result<Vec<Plane>, String> {
        let data_type = self.data_type()?;
        let compression = match self.compression {
            1 => Compression::None,
            5 => Compression::Lzw,
            8 | 32946 => Compression::Deflate,
            other => {
                return Err(format!(
                    "its compression ({other}) is neither deflate nor LZW; {REWRITE}"
                ));
            }
        };
        let predictor = match self.predictor {
            _ if compression == Compression::None => Predictor::None,
            2 => Predictor::Horizontal(self.byte_order),
            3 => Predictor::FloatingPoint,
            _ => Predictor::None,
        };
        let bands = if self.planar { 1 } else { self.bands };
        let [height, width] = self.chunk_shape;
        let across = self.width.div_ceil(width);
        let per_plane = across * self.height.div_ceil(height);

        let held_rows = if compression == Compression::None { 1 } else { height };
        let row_bytes = |bands: usize| width as u128 * (bands * data_type.size()) as u128;
        if held_rows as u128 * row_bytes(self.bands) > MAX_CHUNK_BYTES.into() {
            return Err(format!("a strip or tile expands past {MAX_CHUNK_BYTES} bytes; {REWRITE}"));
        }
        if self.ranges.len() != per_plane * (self.bands / bands) {
            return Err("its count of strips or tiles does not match its size".into());
        }
        let expansion = if compression == Compression::None { 1 } else { MAX_EXPANSION };
        for (index, &(offset, length)) in self.ranges.iter().enumerate() {
            let row = index % per_plane / across * height;
            let needed = height.min(self.height - row) as u128 * row_bytes(bands);
            let too_short = length > 0 && u128::from(length) * expansion < needed;
            if too_short || offset.saturating_add(length) > file_size {
                return Err(format!(
                    "it does not hold the pixels claimed for row {row}; is it cut short?"
                ));
            }
        }

        let blank = self.no_data.as_ref().and_then(|text| text.trim().parse().ok()).unwrap_or(0.0);
        let plane = |ranges: &[(u64, u64)]| {
            let full = (height as u128 * row_bytes(bands)) as u64;
            let end_to_end =
                ranges.windows(2).all(|pair| pair[1].0.checked_sub(pair[0].0) == Some(full));
            let plain = compression == Compression::None && ranges.iter().all(|range| range.1 > 0);
            let storage = if plain && width == self.width && end_to_end {
                Storage::Rows(ranges[0].0)
            } else {
                Storage::Chunks(Chunks {
                    shape: self.chunk_shape,
                    ranges: ranges.into(),
                    blank,
                    compression,
                    predictor,
                })
            };
            Plane {
                source: source.clone(),
                storage,
                width: self.width,
                bands,
                data_type,
                byte_order: if predictor == Predictor::None {
                    self.byte_order
                } else {
                    ByteOrder::Little
                },
                no_data: None,
                divisor: 1.0,
            }
        };
        Ok(self.ranges.chunks(per_plane).map(plane).collect())
    }
}
