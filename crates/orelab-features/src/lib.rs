//! Spectral preprocessing, hulls and absorption metrics.
//!
//! Everything works on plain arrays: wavelengths in nanometres, a row per spectrum in any memory
//! layout, and NaN (or an infinity) for a masked band. Batches run on the caller's rayon pool, and
//! give exactly what one spectrum at a time does.
//!
//! | Job | One call | Workspace for loops |
//! |---|---|---|
//! | Hull removal | [`remove_hull`] | [`Hull`] |
//! | The deepest absorption in a window | [`Absorption::measure`] | [`FeatureFinder::deepest`] |
//! | Every absorption in a window | [`Absorption::measure_all`] | [`FeatureFinder::all`] |
//! | A chain of preprocessing steps | [`Preprocessing::apply`] | [`Preprocessor`] |
//!
//! ```
//! use orelab_features::{Absorption, Window, ndarray::array};
//!
//! let wavelengths = [2180.0, 2190.0, 2200.0, 2210.0, 2220.0];
//! let spectra = array![[0.50, 0.45, 0.40, 0.45, 0.50]];
//! let features = Absorption::new(Window::new(2180.0, 2220.0)).measure(&wavelengths, &spectra)?;
//! assert!((features[0].wavelength - 2200.0).abs() < 1e-9);
//! assert!((features[0].depth - 0.2).abs() < 1e-12);
//! # Ok::<(), orelab_features::Error>(())
//! ```

mod absorption;
mod bands;
mod batch;
mod error;
mod hull;
mod lanes;
mod polynomial;
mod preprocess;
#[cfg(test)]
mod tests;

pub use absorption::{Absorption, Continuum, Feature, FeatureFinder, FeatureStatus, Fit};
pub use bands::Window;
pub use error::{Error, Result};
pub use hull::{Hull, Removal, remove_hull};
pub use ndarray;
pub use preprocess::{Preprocessing, PreprocessingModel, Preprocessor, Step, average_replicates};
pub use preprocess::{SavitzkyGolay, Splice, SpliceCorrection, WhiteReference};
