//! Regressors, classifiers, transforms and pipelines for orelab.

mod compose;
mod learners;
mod trees;

pub use compose::*;
pub use learners::*;
pub use trees::*;
