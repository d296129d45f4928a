//! Absorption features of spectra as a table, and of an image as a map.
//!
//! ```
//! use orelab_features::{Absorption, Window};
//! use orelab_workflows::absorption::{Detail, FeatureTable};
//!
//! let (spectra, _) = orelab_workflows::simulate::IronOre::new().mixtures(5)?;
//! let folder = tempfile::tempdir()?;
//! let absorption = Absorption::new(Window::IRON_OXIDE);
//! let mut table = FeatureTable::create(folder.path().join("iron.csv"), absorption, Detail::Basic)?;
//! table.add(spectra)?;
//! assert_eq!(table.finish()?.to_string(), "5 ok");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod map;
mod table;

use orelab_features::Feature;

pub use map::map_features;
pub use table::FeatureTable;

/// Why features could not be written. One bad spectrum or pixel gets a status instead.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An image does not say where its bands lie.
    #[error("{} gives no wavelengths for its bands: add them to its header", path.display())]
    NoWavelengths {
        /// The image.
        path: std::path::PathBuf,
    },
    /// An image that is said to hold hull quotients has values far above 1.
    #[error(
        "{} holds values far above 1, which are no hull quotients: give its header a \
         `reflectance scale factor`, or let the hull be removed",
        path.display()
    )]
    NotQuotients {
        /// The image.
        path: std::path::PathBuf,
    },
    /// A parameter is out of range, or the bands do not suit the window.
    #[error(transparent)]
    Features(#[from] orelab_features::Error),
    /// The spectra are not reflectance.
    #[error(transparent)]
    Spectra(#[from] orelab_spectra::Error),
    /// The table could not be written.
    #[error(transparent)]
    Table(#[from] orelab_table::Error),
    /// The image could not be read, or the map written.
    #[error(transparent)]
    Raster(#[from] orelab_raster::Error),
}

/// How much is written for each spectrum.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Detail {
    /// The wavelength, depth, FWHM and asymmetry of the deepest feature.
    #[default]
    Basic,
    /// Its area and shoulders too.
    Shape,
    /// All those for every feature, deepest first. A map has room only for the deepest.
    EveryFeature,
}

impl Detail {
    fn names(self) -> &'static [&'static str] {
        const NAMES: &[&str] = &[
            "wavelength",
            "depth",
            "fwhm",
            "asymmetry",
            "area",
            "left_shoulder",
            "right_shoulder",
        ];
        if self == Self::Basic { &NAMES[..4] } else { NAMES }
    }
}

/// In the order of [`Detail::names`].
fn metrics(feature: &Feature) -> [f64; 7] {
    let &Feature {
        wavelength, depth, fwhm, asymmetry, area, left_shoulder, right_shoulder, ..
    } = feature;
    [wavelength, depth, fwhm, asymmetry, area, left_shoulder, right_shoulder]
}
