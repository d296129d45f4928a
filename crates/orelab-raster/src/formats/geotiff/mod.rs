//! GeoTIFF, as GDAL writes it.

mod metadata;
mod read;
mod sidecars;
mod write;

pub use read::open;
pub use write::directory;

const GDAL_METADATA: tiff::tags::Tag = tiff::tags::Tag::Unknown(42112);
