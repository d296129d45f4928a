//! Variograms of a table's samples, as tables and saved models.

mod file;
mod study;

pub use file::{FileError, load, save};
pub use study::{Fitting, Study, Variograms, write_map};
