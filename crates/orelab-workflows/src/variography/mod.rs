//! Variograms of a table's samples, as tables and saved models.

mod file;
mod study;

pub use file::{Error, load, save};
pub use study::{Findings, Fitting, Study, write_map};
