//! Proportions of hematite, ochreous goethite and vitreous goethite, from reflectance spectra.
//!
//! The method is that of *Deconstructing the Iron Boomerang*: mix [`Endmembers`] in known
//! proportions, reduce each mixture to four [metrics](boomerang_metrics), and learn the way back.
//! The metrics can be taken on any instrument's bands, so one model serves them all. Proportions
//! are relative to total iron oxide.
//!
//! ```
//! use orelab_workflows::{iron::IronBoomerang, simulate::IronOre};
//!
//! let ore = IronOre::new();
//! let model = IronBoomerang::new().trees(10).fit(&ore.endmembers()?)?;
//! let (spectra, truth) = ore.mixtures(50)?;
//! let found = model.predict(spectra.wavelengths(), spectra.values())?;
//! assert!((found.proportions - truth).abs().mean() < Some(0.1));
//! # Ok::<(), orelab_workflows::iron::Error>(())
//! ```

mod endmembers;
mod error;
mod metrics;
mod model;
mod paper_test;
mod parameters;
mod prediction;
mod table;
#[cfg(test)]
mod tests;
mod training_set;

pub(crate) use endmembers::hylogger_bands;
pub use endmembers::{Endmembers, Mineral};
pub use error::{Error, Result};
pub use metrics::{BoomerangMetrics, boomerang_metrics};
pub use model::IronModel;
pub use paper_test::FoldErrors;
pub use parameters::{IronBoomerang, Method};
pub use prediction::{IronPrediction, IronStatus};
pub use table::ProportionTable;
