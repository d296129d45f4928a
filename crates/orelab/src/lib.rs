//! From spectra and drillholes to mineral proportions, ore domains and block grades.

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
