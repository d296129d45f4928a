//! From a model to a map: any saved model over an image, and training spectra taken from one.
//!
//! A [`Ground`] is an image read as reflectance, with whatever hides the ground masked.
//! [`Ground::map`] streams it through a model, and [`Ground::spectra_at`] samples it.
//!
//! ```
//! use orelab_core::Monitor;
//! use orelab_raster::{Band, Georeference, Output};
//! use orelab_workflows::{iron::IronBoomerang, mapping::Ground, model_file::Model, simulate::IronOre};
//!
//! let (ore, folder) = (IronOre::new(), tempfile::tempdir()?);
//! let (cube, map) = (folder.path().join("cube.img"), folder.path().join("iron.tif"));
//! let (spectra, truth) = ore.mixtures(6)?;
//! let bands = spectra.wavelengths().iter().map(|&nm| Band::at(nm));
//! let place = Georeference::north_up([500_000.0, 7_000_000.0], 30.0, Some(32750));
//! Output::new(&cube, bands).write(&spectra.values().to_shape((2, 3, 531))?, Some(&place))?;
//!
//! let model = Model::Iron(IronBoomerang::new().fit(&ore.endmembers()?)?.into());
//! let ground = Ground::new(orelab_raster::open(&cube)?);
//! assert_eq!(ground.map(&model, &map, Monitor::default())?.statuses.count("ok"), 6);
//! let hematite = orelab_raster::open(&map)?.pixel(0, 0)?.values[[0, 0]];
//! assert!((hematite - truth[[0, 0]]).abs() < 0.1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cover;
mod error;
mod ground;
mod map;
mod pixel_model;
mod report;
mod sampling;
#[cfg(test)]
mod tests;

pub use cover::{Cover, Masking};
pub use error::{Error, Result};
pub use ground::Ground;
pub use map::{MapSummary, companions_of};
pub use sampling::Sampled;
