use std::fs::File;
use std::io::BufReader;
use std::path::Path;
use std::sync::Arc;

use orelab_envi::{ByteOrder, DataType, Header, Layout};
use tiff::decoder::Decoder;
use tiff::decoder::ifd::Value;
use tiff::tags::Tag;
use tiff::{TiffError, TiffResult};

use super::metadata::Metadata;
use super::{GDAL_METADATA, sidecars};
use crate::chunks::{Chunks, Compression, Predictor};
use crate::formats::{check_shape, envi, read_text};
use crate::georeference::GeoTags;
use crate::plane::{Plane, Source, Storage};
use crate::{Error, Georeference, Image, MAX_CHUNK_BYTES, Result};

const REWRITE: &str = "rewrite it with `gdal_translate -co TILED=YES -co COMPRESS=DEFLATE`";
/// More than either deflate or LZW can expand its input by.
const MAX_EXPANSION: u128 = 4096;

pub fn open(path: &Path) -> Result<Image> {
    let Stored { tags, planes, mask } = Stored::open(path)?;
    let damaged = |path: &Path, cause| {
        Error::unreadable(path, format!("its GDAL metadata are damaged: {cause}"))
    };
    let mut metadata = Metadata::parse(tags.metadata.as_deref()).map_err(|e| damaged(path, e))?;
    let auxiliary = sidecars::added(path, "aux.xml");
    if let Some(path) = &auxiliary {
        metadata.add_auxiliary(&read_text(path)?).map_err(|e| damaged(path, e))?;
    }
    // GDAL calls any fourth band of bytes alpha, so one is believed only beside wavelengths.
    let alpha = Some(tags.bands - 1)
        .filter(|&last| tags.has_alpha && metadata.is_spectral(0) && !metadata.is_spectral(last));

    let mut header =
        Header::new(&Layout::new(tags.width, tags.height, tags.bands, planes[0].data_type));
    let no_data = metadata.get("nodatavalue", Some(0)).or(tags.no_data.as_deref());
    header.set("data ignore value", no_data.unwrap_or_default());
    metadata.add_to(&mut header, tags.bands, alpha);
    let envi_header = sidecars::envi_header(path, tags.bands);
    for (key, value) in envi_header.iter().flat_map(|(_, header)| header.entries()) {
        header.set(key, value);
    }

    let mut image = envi::describe(&header, tags.height, planes)
        .map_err(|cause| Error::unreadable(path, cause))?;
    for (index, band) in image.bands.iter_mut().enumerate() {
        if let Some(name) = metadata.get("description", Some(index)) {
            band.name = name.to_owned();
        }
    }
    let (mask_file, world_file) = (sidecars::added(path, "msk"), sidecars::world_file(path));
    image.mask = match (mask, &mask_file) {
        (None, Some(file)) => Some(Stored::open(file)?.into_mask_of(&tags, file)?),
        (mask, _) => mask.or(alpha.and(image.planes.last().cloned())),
    };
    let transform = metadata.get("geotransform", None).zip(auxiliary.as_deref());
    image.georeference = Georeference::from_tiff_and_sidecars(
        tags.geo,
        transform.map(|(text, file)| sidecars::six_numbers(file, text.split(','))).transpose()?,
        metadata.get("srs", None),
        || world_file.as_deref().map(sidecars::world_transform).transpose(),
    )?;
    let sidecars = [envi_header.map(|(path, _)| path), auxiliary, mask_file, world_file];
    image.files.extend(sidecars.into_iter().flatten());
    match alpha {
        Some(alpha) => image.select_bands(&Vec::from_iter(0..alpha)),
        None => Ok(image),
    }
}

/// The first image of a file, and the mask that the file holds for it.
struct Stored {
    tags: Tags,
    planes: Vec<Plane>,
    mask: Option<Plane>,
}

impl Stored {
    fn open(path: &Path) -> Result<Self> {
        let source = Source::open(path)?;
        let (tags, mask) = Tags::of_image_and_mask(&source.file).map_err(|cause| {
            Error::unreadable(path, format!("this TIFF is damaged or cut short: {cause}"))
        })?;
        let file_size = source.file.metadata().map_err(Error::io(path))?.len();
        let planes = |tags: &Tags| {
            check_shape(path, tags.height, tags.width, tags.bands)?;
            tags.planes(&source, file_size).map_err(|reason| Error::unreadable(path, reason))
        };
        let mask = mask.as_ref().map(planes).transpose()?.and_then(|mut planes| planes.pop());
        Ok(Self { planes: planes(&tags)?, tags, mask })
    }

    fn into_mask_of(mut self, image: &Tags, path: &Path) -> Result<Plane> {
        let fits =
            [self.tags.height, self.tags.width, self.tags.bands] == [image.height, image.width, 1];
        let misfit =
            || Error::unreadable(path, "expected a mask of one band, as large as its image");
        self.planes.pop().filter(|_| fits).ok_or_else(misfit)
    }
}

/// The tags of one image in the file.
struct Tags {
    height: usize,
    width: usize,
    bands: usize,
    bits: u64,
    sample_format: u64,
    compression: u64,
    predictor: u64,
    planar: bool,
    has_alpha: bool,
    byte_order: ByteOrder,
    chunk_shape: [usize; 2],
    ranges: Vec<(u64, u64)>,
    no_data: Option<String>,
    metadata: Option<String>,
    geo: GeoTags,
}

impl Tags {
    /// The first image is the one. Later ones are overviews, and masks of it and of them.
    fn of_image_and_mask(file: &File) -> TiffResult<(Self, Option<Self>)> {
        const MOST_IMAGES: usize = 64;
        const FULL_SIZE_MASK: u32 = 4;
        let mut tiff = Decoder::new(BufReader::new(file))?;
        let (size, image) = (tiff.dimensions()?, Self::read(&mut tiff)?);
        for _ in 0..MOST_IMAGES {
            match tiff.more_images().then(|| tiff.next_image()) {
                Some(Ok(())) => {}
                Some(Err(cut_short @ TiffError::IoError(_))) => return Err(cut_short),
                // A thumbnail of a kind that is not read is no reason to refuse the image.
                _ => break,
            }
            if tiff.find_tag_unsigned(Tag::NewSubfileType)? == Some(FULL_SIZE_MASK)
                && tiff.dimensions()? == size
            {
                return Ok((image, Some(Self::read(&mut tiff)?)));
            }
        }
        Ok((image, None))
    }

    fn read(tiff: &mut Decoder<BufReader<&File>>) -> TiffResult<Self> {
        let extra_bands = tiff.find_tag_unsigned_vec::<u16>(Tag::ExtraSamples)?;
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
            has_alpha: matches!(extra_bands.as_deref(), Some([.., 1 | 2])),
            byte_order: match tiff.byte_order() {
                tiff::tags::ByteOrder::LittleEndian => ByteOrder::Little,
                tiff::tags::ByteOrder::BigEndian => ByteOrder::Big,
            },
            chunk_shape: [chunk_height as usize, chunk_width as usize],
            ranges: offsets.into_iter().zip(lengths).collect(),
            no_data: tiff.find_tag(Tag::GdalNodata)?.map(Value::into_string).transpose()?,
            metadata: tiff.find_tag(GDAL_METADATA)?.map(Value::into_string).transpose()?,
            geo: GeoTags::read(tiff)?,
        })
    }

    fn data_type(&self) -> Result<DataType, String> {
        Ok(match (self.sample_format, self.bits) {
            (1, 1) if self.bands == 1 => DataType::U8,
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
            32773 => Compression::PackBits,
            other => {
                return Err(format!(
                    "its compression ({other}) is not deflate, LZW or PackBits; {REWRITE}"
                ));
            }
        };
        let is_bits = self.bits == 1;
        let predictor = match self.predictor {
            _ if is_bits || matches!(compression, Compression::None | Compression::PackBits) => {
                Predictor::None
            }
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
            let stored_row = if is_bits { width.div_ceil(8) as u128 } else { row_bytes(bands) };
            let needed = height.min(self.height - row) as u128 * stored_row;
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
            let storage = if plain && !is_bits && width == self.width && end_to_end {
                Storage::Rows(ranges[0].0)
            } else {
                Storage::Chunks(Chunks {
                    shape: self.chunk_shape,
                    ranges: ranges.into(),
                    blank,
                    is_bits,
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
