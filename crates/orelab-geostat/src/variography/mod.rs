//! Variogram models, experimental variograms, and the fit of one to the other.
//!
//! | To get | Use |
//! |---|---|
//! | A model in one call, anisotropy included | [`AutomaticFit`] |
//! | A model that you already know | [`Variogram`], from text or from [`Structure`]s |
//! | An experimental variogram: directional, downhole, cross, or a map | [`Lags`] |
//! | A model of your chosen shapes through it | [`LeastSquaresFit`] |
//!
//! x is east, y north and z up. Points are rows of two or three columns; with two, z is 0.
//! Angles are in degrees: see [`Orientation`].

mod automatic;
mod direction;
mod ellipsoid;
mod experimental;
mod fit;
mod leaves;
mod map;
mod model;
mod nelder_mead;
mod pairs;
mod shape;
mod sills;
mod spec;
#[cfg(test)]
mod tests;

pub use automatic::AutomaticFit;
pub use direction::{Direction, Tolerance};
pub use ellipsoid::{Ellipsoid, Orientation};
pub use experimental::{Bin, ExperimentalVariogram, GammaEstimator, Lags, MAX_LAGS};
pub use fit::{FittedVariogram, LagWeights, LeastSquaresFit, MAX_FITTED_STRUCTURES};
pub use map::{MAX_MAP_LAGS, Plane, VariogramMap};
pub use model::{MAX_STRUCTURES, Structure, Variogram};
pub use shape::Shape;
pub use spec::SpecError;
