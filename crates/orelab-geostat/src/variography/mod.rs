//! Variogram models, experimental variograms, and the fit of one to the other.
//!
//! x is east, y north and z up. Points are rows of two or three columns; with two, z is 0.
//! Angles are in degrees: see [`Orientation`].

mod ellipsoid;
mod model;
mod shape;
mod spec;

pub use ellipsoid::{Ellipsoid, Orientation};
pub use model::{MAX_STRUCTURES, Structure, Variogram};
pub use shape::Shape;
pub use spec::SpecError;
