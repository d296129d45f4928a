//! The input that the rivals' script wrote for one job.

use std::path::PathBuf;

use anyhow::{Context, Result};
use orelab::ndarray::{Array, Array1, Array2, Dimension};

pub struct Inputs(PathBuf);

impl Inputs {
    pub fn new(folder: PathBuf) -> Self {
        Self(folder)
    }

    /// A file in the job's folder, to read or to write.
    pub fn path(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    pub fn array<D: Dimension>(&self, name: &str) -> Result<Array<f64, D>> {
        ndarray_npy::read_npy(self.path(&format!("{name}.npy"))).context(name.to_owned())
    }

    pub fn vector(&self, name: &str) -> Result<Array1<f64>> {
        self.array(name)
    }

    pub fn matrix(&self, name: &str) -> Result<Array2<f64>> {
        self.array(name)
    }
}
