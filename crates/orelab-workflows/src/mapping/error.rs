use std::path::PathBuf;

/// The result of mapping or sampling an image.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an image cannot be mapped or sampled. One bad pixel is masked instead.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages explain the fields")]
pub enum Error {
    /// The image does not say where its bands lie.
    #[error(
        "{path} gives no wavelengths: add them to its header, or name its satellite (--sensor)"
    )]
    NoWavelengths { path: PathBuf },
    /// The sensor that was named is not the image's.
    #[error("{path} has {found} bands, but that sensor has {expected}")]
    OtherSensor { path: PathBuf, found: usize, expected: usize },
    /// The unit that was stated is not one of reflectance.
    #[error(
        "an image must hold reflectance: its unit is fraction, percent or a scale such as 10000"
    )]
    NotReflectance,
    /// The values, in the unit that the file or the caller states, are not reflectance.
    #[error(
        "{path}: {count} of {pixels} pixels are too {excess} to be reflectance as a fraction; {advice}"
    )]
    Scale { path: PathBuf, count: usize, pixels: usize, excess: &'static str, advice: &'static str },
    /// A model of named columns needs a band that the image lacks.
    #[error("{path} has no band named {name:?}, which the model reads; its bands are {bands}")]
    NoBand { path: PathBuf, name: String, bands: String },
    /// Domains need the coordinates of samples or blocks.
    #[error("domains are assigned to a table of samples or blocks, not to an image")]
    Domains,
    /// The model cannot be applied to these bands or values.
    #[error("{path}: {cause}")]
    Model { path: PathBuf, cause: Box<dyn std::error::Error + Send + Sync> },
    /// A parameter is out of range.
    #[error(transparent)]
    Core(#[from] orelab_core::Error),
    /// The bands are not sound.
    #[error(transparent)]
    Spectra(#[from] orelab_spectra::Error),
    /// The image could not be read, or the map written.
    #[error(transparent)]
    Raster(#[from] orelab_raster::Error),
    /// The picture or the report could not be drawn.
    #[error(transparent)]
    Report(#[from] orelab_report::Error),
    /// The picture or the report could not be written.
    #[error(transparent)]
    Table(#[from] orelab_table::Error),
}
