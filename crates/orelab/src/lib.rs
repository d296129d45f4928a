//! From spectra and drillholes to mineral proportions, ore domains and block grades.
//!
//! This crate only re-exports. The estimator traits are at its root, and each area is a module
//! behind the Cargo feature of its name; all are on by default.
//!
//! | Module | For |
//! |---|---|
//! | `table`, `spectra`, `drillhole`, `raster` | Reading and writing data |
//! | `features`, `mixing` | Preparing, measuring and unmixing spectra |
//! | `geostat` | Variograms, kriging, block models and domaining |
//! | `learn`, `validation` | Estimators, and judging them fairly |
//! | `workflows`, `report` | Whole jobs, model files, simulated data and figures |
//! | [`numeric`] | Dense algebra, neighbour search, k-means |
//!
//! Linear algebra runs on faer, with no system library. The feature `openblas-system` moves it to
//! the system's OpenBLAS, and `lapack` to whichever LAPACK the program links.

pub use orelab_core::*;
#[cfg(feature = "drillhole")]
pub use orelab_drillhole as drillhole;
#[cfg(feature = "features")]
pub use orelab_features as features;
#[cfg(feature = "geostat")]
pub use orelab_geostat as geostat;
#[cfg(feature = "learn")]
pub use orelab_learn as learn;
#[cfg(feature = "mixing")]
pub use orelab_mixing as mixing;
pub use orelab_numeric as numeric;
#[cfg(feature = "raster")]
pub use orelab_raster as raster;
#[cfg(feature = "report")]
pub use orelab_report as report;
#[cfg(feature = "spectra")]
pub use orelab_spectra as spectra;
#[cfg(feature = "table")]
pub use orelab_table as table;
#[cfg(feature = "validation")]
pub use orelab_validation as validation;
#[cfg(feature = "workflows")]
pub use orelab_workflows as workflows;

/// The traits whose methods fit and predict.
pub mod prelude {
    pub use orelab_core::{Classifier, Regressor, Transform};
    pub use orelab_core::{FittedClassifier, FittedRegressor, FittedTransform};
}
