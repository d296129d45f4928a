//! Whole jobs for orelab, its model files and its simulated data.

pub mod absorption;
mod band_map;
pub mod block_model;
pub mod calibration;
pub mod demo;
pub mod domaining;
mod error;
pub mod grade;
pub mod iron;
pub mod mapping;
pub mod model_file;
pub mod samples;
pub mod simulate;
mod status_table;
pub mod tabular;
pub mod tally;
pub mod variography;

pub use error::{Error, Result};
