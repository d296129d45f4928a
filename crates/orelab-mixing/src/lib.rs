//! Mixing and unmixing of mineral spectra.
//!
//! Arrays have a row per spectrum and a column per band, in any memory layout. They hold
//! reflectance on one set of bands, with NaN for a masked band.
//!
//! | Job | Call |
//! |---|---|
//! | Mix given endmembers | [`MixingLaw::mix`] |
//! | Mix one member of each class, in every combination | [`EndmemberClasses`] |
//! | List proportions at even steps | [`simplex_grid`] |
//! | Find the proportions in spectra | [`Unmixer`] |
//! | Find endmembers among spectra | [`local_means`], [`corners`], [`most_different`] |
//! | Compare shapes | [`spectral_angles`] |

mod angle;
mod classes;
mod error;
mod law;
mod selection;
mod simplex;
#[cfg(test)]
mod tests;
mod unmix;

pub use angle::{spectral_angle, spectral_angles};
pub use classes::{EndmemberClasses, Mixtures};
pub use error::{Error, Result};
pub use law::MixingLaw;
pub use ndarray;
pub use orelab_numeric::least_squares::Constraint;
pub use selection::{corners, local_means, most_different};
pub use simplex::simplex_grid;
pub use unmix::{Unmixer, Unmixing};

/// The most values in an array that this crate makes from a count alone: 2 GB of them.
pub const MAX_VALUES: usize = 1 << 28;
