//! The estimator traits of orelab, and what every estimator shares.
//!
//! Each family is a pair of traits. The first holds parameters and learns; the second is what it
//! learnt, and can be saved and sent between threads.
//!
//! | Parameters | Fitted | In a list |
//! |---|---|---|
//! | [`Regressor`] | [`FittedRegressor`] | [`BoxedRegressor`] |
//! | [`Classifier`] | [`FittedClassifier`] | [`BoxedClassifier`] |
//! | [`Transform`] | [`FittedTransform`] | [`BoxedTransform`] |
//!
//! Arrays have a row per sample, in any memory layout. [`Regressor`] shows how to write an
//! estimator, and [`conformance`] checks one.

mod classifier;
pub mod conformance;
pub mod encoding;
mod error;
mod length_unit;
mod monitor;
mod prediction;
pub mod random;
mod regressor;
mod rows;
mod training;
mod transform;

pub use classifier::{BoxedClassifier, Classifier, FittedClassifier};
pub use error::{Error, Result};
pub use length_unit::LengthUnit;
pub use monitor::{Cancelled, Monitor, Progress, Task};
pub use prediction::{Classification, Prediction, Status};
pub use regressor::{BoxedRegressor, FittedRegressor, Regressor};
pub use training::{Labels, MAX_CLASSES, Targets, Training};
pub use transform::{BoxedTransform, FittedTransform, Transform};
pub use {ndarray, serde, typetag};
