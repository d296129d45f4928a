//! Proportions of hematite, ochreous goethite and vitreous goethite, from reflectance spectra.
//!
//! *Deconstructing the Iron Boomerang* mixes [`Endmembers`] in known proportions, reduces each
//! mixture to four [metrics](boomerang_metrics), and learns the way back. That is
//! [`Method::Paper`]; the default, [`Method::Unmixing`], is more accurate. Either model serves any
//! instrument's bands. Proportions are relative to total iron oxide.
//!
//! A [`CoreSample`] finds endmembers in the core itself, and an [`IronLog`] takes the proportions
//! on to metres, zones and a report.
//!
//! ```
//! use orelab_workflows::{iron::IronBoomerang, simulate::IronOre};
//!
//! let ore = IronOre::new();
//! let model = IronBoomerang::new().fit(&ore.endmembers()?)?;
//! let (spectra, truth) = ore.mixtures(50)?;
//! let found = model.predict(spectra.wavelengths(), spectra.values())?;
//! assert!((found.proportions - truth).abs().mean() < Some(0.02));
//! # Ok::<(), orelab_workflows::iron::Error>(())
//! ```

mod endmembers;
mod error;
mod flags;
mod leave_out;
mod log;
mod metrics;
mod model;
pub(crate) mod palette;
mod paper_test;
mod parameters;
mod picking;
mod prediction;
mod profile;
mod shape;
mod spectral;
mod table;
#[cfg(test)]
mod tests;
mod thinned;
mod training_set;

pub(crate) use endmembers::HYLOGGER_BANDS;
pub use endmembers::{Endmembers, Mineral, Origin};
pub use error::{Error, Result};
pub use flags::Flags;
pub use leave_out::HematiteCases;
pub use log::{HoleLog, Interval, IronLog, LogSummary, Zoning};
pub use metrics::{BoomerangMetrics, boomerang_metrics};
pub use model::IronModel;
pub use paper_test::FoldErrors;
pub use parameters::{IronBoomerang, Method};
pub use picking::CoreSample;
pub use prediction::{IronPrediction, IronStatus};
pub use table::ProportionTable;
