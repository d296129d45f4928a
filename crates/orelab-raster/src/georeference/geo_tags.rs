//! GeoTIFF's tags and keys.

use std::io::{Read, Seek, Write};

use tiff::TiffResult;
use tiff::decoder::Decoder;
use tiff::decoder::ifd::Value;
use tiff::encoder::{DirectoryEncoder, TiffKind};
use tiff::tags::Tag;

use super::map_info::authority;
use super::{Georeference, Original, System};

const MODEL_TYPE: u16 = 1024;
const RASTER_TYPE: u16 = 1025;
const GEOGRAPHIC_CODE: u16 = 2048;
const PROJECTED_CODE: u16 = 3072;
const PROJECTED_CITATION: u16 = 3073;

const PROJECTED: u16 = 1;
const GEOGRAPHIC: u16 = 2;
const PIXEL_IS_AREA: u16 = 1;
const PIXEL_IS_POINT: u16 = 2;
const USER_DEFINED: u16 = 32767;

/// How GDAL and ArcGIS put well-known text in a citation.
const WKT_PREFIX: &str = "ESRI PE String = ";

/// The tags as they are in the file. An absent one is empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct GeoTags {
    pixel_scale: Vec<f64>,
    tie_points: Vec<f64>,
    matrix: Vec<f64>,
    keys: Vec<u16>,
    numbers: Vec<f64>,
    text: String,
}

impl GeoTags {
    pub fn read(tiff: &mut Decoder<impl Read + Seek>) -> TiffResult<Self> {
        let mut numbers = |tag| tiff.find_tag(tag)?.map_or(Ok(Vec::new()), Value::into_f64_vec);
        Ok(Self {
            pixel_scale: numbers(Tag::ModelPixelScaleTag)?,
            tie_points: numbers(Tag::ModelTiepointTag)?,
            matrix: numbers(Tag::ModelTransformationTag)?,
            numbers: numbers(Tag::GeoDoubleParamsTag)?,
            keys: tiff.find_tag_unsigned_vec(Tag::GeoKeyDirectoryTag)?.unwrap_or_default(),
            text: tiff
                .find_tag(Tag::GeoAsciiParamsTag)?
                .map_or(Ok(String::new()), Value::into_string)?,
        })
    }

    pub fn write<K: TiffKind>(
        &self,
        tags: &mut DirectoryEncoder<impl Write + Seek, K>,
    ) -> TiffResult<()> {
        for (tag, numbers) in [
            (Tag::ModelPixelScaleTag, &self.pixel_scale),
            (Tag::ModelTiepointTag, &self.tie_points),
            (Tag::ModelTransformationTag, &self.matrix),
            (Tag::GeoDoubleParamsTag, &self.numbers),
        ] {
            if !numbers.is_empty() {
                tags.write_tag(tag, &numbers[..])?;
            }
        }
        if !self.keys.is_empty() {
            tags.write_tag(Tag::GeoKeyDirectoryTag, &self.keys[..])?;
        }
        if !self.text.is_empty() {
            // The tag is ASCII, and keys point into it by byte.
            let ascii = |byte: u8| if (1..128).contains(&byte) { char::from(byte) } else { '_' };
            tags.write_tag(
                Tag::GeoAsciiParamsTag,
                &*self.text.bytes().map(ascii).collect::<String>(),
            )?;
        }
        Ok(())
    }

    fn code(&self, key: u16) -> Option<u16> {
        let mut entries = self.keys.as_chunks::<4>().0.iter().skip(1);
        entries.find(|entry| entry[..2] == [key, 0]).map(|entry| entry[3])
    }

    fn system(&self) -> System {
        let listed = |key| self.code(key).filter(|code| (1..USER_DEFINED).contains(code));
        let code = match self.code(MODEL_TYPE) {
            Some(GEOGRAPHIC) => listed(GEOGRAPHIC_CODE),
            _ => listed(PROJECTED_CODE),
        };
        let wkt = self.text.split('|').find_map(|citation| citation.strip_prefix(WKT_PREFIX));
        match (code, wkt, self.code(MODEL_TYPE)) {
            (Some(code), ..) => System::Epsg(code),
            (None, Some(wkt), _) => System::Wkt(wkt.into()),
            (None, None, Some(PROJECTED | GEOGRAPHIC)) => System::Untranslatable,
            _ => System::Arbitrary,
        }
    }
}

impl Georeference {
    fn from_tiff(tags: GeoTags) -> Option<Self> {
        let transform = match (&tags.pixel_scale[..], &tags.tie_points[..], &tags.matrix[..]) {
            (&[dx, dy, ..], &[column, row, _, x, y, ..], _) if dx != 0.0 && dy != 0.0 => {
                // GDAL takes a negative height to be a writer's slip, and the image to be north-up.
                [x - column * dx, dx, 0.0, y + row * dy.abs(), 0.0, -dy.abs()]
            }
            (.., &[a, b, _, x, d, e, _, y, ..]) => [x, a, b, y, d, e],
            _ => return None,
        };
        let mut place = Self { transform, system: tags.system(), original: Original::None };
        if tags.code(RASTER_TYPE) == Some(PIXEL_IS_POINT) {
            [place.transform[0], place.transform[3]] = place.to_map(-0.5, -0.5);
        }
        Some(Self { original: Original::Tiff(tags), ..place })
    }

    /// As GDAL has it: an `.aux.xml` file overrules the tags, and a world file stands in for them.
    pub(crate) fn from_tiff_and_sidecars(
        tags: GeoTags,
        transform: Option<[f64; 6]>,
        wkt: Option<&str>,
        world: impl FnOnce() -> crate::Result<Option<[f64; 6]>>,
    ) -> crate::Result<Option<Self>> {
        let stated =
            |wkt: &str| authority(wkt).map_or_else(|| System::Wkt(wkt.into()), System::Epsg);
        let system = wkt.map_or_else(|| tags.system(), stated);
        let transform = match (transform, Self::from_tiff(tags)) {
            (None, Some(place)) if place.system == system => return Ok(Some(place)),
            (None, Some(place)) => Some(place.transform),
            (None, None) => world()?,
            (transform, _) => transform,
        };
        Ok(transform.map(|transform| Self { transform, system, original: Original::None }))
    }

    pub(crate) fn to_tiff(&self) -> Result<GeoTags, String> {
        if let Original::Tiff(tags) = &self.original {
            return Ok(tags.clone());
        }
        let mut tags = GeoTags::default();
        let [x, a, b, y, d, e] = self.transform;
        if self.is_axis_aligned() && a > 0.0 && e < 0.0 {
            tags.pixel_scale = vec![a, -e, 0.0];
            tags.tie_points = vec![0.0, 0.0, 0.0, x, y, 0.0];
        } else {
            tags.matrix = [[a, b, 0.0, x], [d, e, 0.0, y], [0.0; 4], [0.0, 0.0, 0.0, 1.0]].concat();
        }
        let code = |key, value| [key, 0, 1, value];
        let untranslatable = "the input's projection has no usable `coordinate system string`, \
                              which GeoTIFF would need; write ENVI (.img) instead";
        let (model, system) = match &self.system {
            System::Arbitrary => return Ok(tags),
            System::Untranslatable => return Err(untranslatable.into()),
            &System::Epsg(epsg) if self.system.is_geographic() => {
                (GEOGRAPHIC, code(GEOGRAPHIC_CODE, epsg))
            }
            &System::Epsg(epsg) => (PROJECTED, code(PROJECTED_CODE, epsg)),
            System::Wkt(wkt) => {
                tags.text = format!("{WKT_PREFIX}{wkt}|");
                let length = u16::try_from(tags.text.len()).map_err(|_| untranslatable)?;
                (USER_DEFINED, [PROJECTED_CITATION, Tag::GeoAsciiParamsTag.to_u16(), length, 0])
            }
        };
        let version_and_count = [1, 1, 0, 3];
        tags.keys =
            [version_and_count, code(MODEL_TYPE, model), code(RASTER_TYPE, PIXEL_IS_AREA), system]
                .concat();
        Ok(tags)
    }
}
