use ndarray::{Array1, Array2, ArrayRef2};
use orelab_core::{Error, Result};
use orelab_numeric::linalg::matmul_into;
use orelab_numeric::{ZScores, failed};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// Fewer rows than this are not worth another thread.
pub(super) const SHARED_ROWS: usize = 2048;

/// `rows × weights + intercepts`: a linear model, or one layer of a network.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Affine {
    /// A row per input and a column per output.
    pub weights: Array2<f64>,
    pub intercepts: Array1<f64>,
}

impl Affine {
    pub fn inputs(&self) -> usize {
        self.weights.nrows()
    }

    pub fn outputs(&self) -> usize {
        self.weights.ncols()
    }

    pub fn apply(&self, rows: &ArrayRef2<f64>) -> Result<Array2<f64>> {
        let mut outputs = orelab_memory::matrix(rows.nrows(), self.outputs());
        matmul_into(&mut outputs, rows, &self.weights).map_err(failed("prediction"))?;
        let rows = outputs.outer_iter_mut().into_par_iter().with_min_len(SHARED_ROWS);
        rows.for_each(|mut row| row += &self.intercepts);
        Ok(outputs)
    }

    /// The same map for raw inputs, where this one takes their z-scores.
    pub fn on_raw_inputs(self, scores: &ZScores) -> Self {
        let weights = self.weights / scores.scales().insert_axis(ndarray::Axis(1));
        Self { intercepts: self.intercepts - scores.means().dot(&weights), weights }
    }

    /// The same map giving raw outputs, where this one gives their z-scores.
    pub fn with_raw_outputs(self, scores: &ZScores) -> Self {
        Self {
            weights: self.weights * scores.scales(),
            intercepts: self.intercepts * scores.scales() + scores.means(),
        }
    }

    pub fn validate(&self) -> Result<()> {
        let intact = !self.weights.is_empty() && self.intercepts.len() == self.outputs();
        Error::require_intact(intact, "its weights and intercepts disagree")
    }
}
