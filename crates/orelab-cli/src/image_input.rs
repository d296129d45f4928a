//! How every command reads the ground in an image.

use std::path::Path;

use orelab::raster;
use orelab::spectra::Unit;
use orelab::workflows::mapping::{Cover, Ground, Masking};

#[derive(clap::Args)]
pub struct ImageOptions {
    /// Leave these unmasked: cloud, shadow, snow, water, vegetation
    #[arg(long, value_name = "COVER,...", value_delimiter = ',', help_heading = "Images")]
    keep: Vec<Cover>,
    /// The NDVI above which a pixel is vegetation [default: 0.3]
    #[arg(long, value_name = "NDVI", allow_negative_numbers = true, help_heading = "Images")]
    max_ndvi: Option<f64>,
}

impl ImageOptions {
    pub fn open(&self, path: impl AsRef<Path>, unit: Option<Unit>) -> anyhow::Result<Ground> {
        let masking = Masking::new().keep(self.keep.iter().copied());
        let masking = self.max_ndvi.into_iter().fold(masking, Masking::max_ndvi);
        Ok(Ground::new(raster::open(path)?).unit(unit).masking(masking))
    }
}
