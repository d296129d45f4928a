//! The input that the rivals' script wrote for one job.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use orelab::ndarray::{Array, Array1, Array2, Dimension};
use tempfile::TempDir;

#[derive(Clone)]
pub struct Inputs {
    folder: PathBuf,
    _scratch: Arc<TempDir>,
}

impl Inputs {
    /// A folder in `keep`, or else one that is deleted with the last clone.
    pub fn new(keep: Option<&Path>, name: &str) -> Result<Self> {
        let scratch = Arc::new(tempfile::tempdir()?);
        Ok(Self { folder: keep.unwrap_or(scratch.path()).join(name), _scratch: scratch })
    }

    /// A file in the job's folder, to read or to write.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    pub fn array<D: Dimension>(&self, name: &str) -> Result<Array<f64, D>> {
        ndarray_npy::read_npy(self.path(&format!("{name}.npy"))).context(name.to_owned())
    }

    pub fn vector(&self, name: &str) -> Result<Array1<f64>> {
        self.array(name)
    }

    pub fn labels(&self, name: &str) -> Result<Vec<usize>> {
        Ok(self.vector(name)?.iter().map(|&label| label as usize).collect())
    }

    pub fn matrix(&self, name: &str) -> Result<Array2<f64>> {
        self.array(name)
    }
}
