use ndarray::{Array2, ArrayView2, Axis};
use orelab_core::{Error, Result};
use orelab_numeric::ZScores;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::learners::affine::Affine;
use crate::learners::elementwise::{map_in_place, positive_part, sigmoid, tanh};

/// Rows that pass through the layers together, so that their outputs stay in cache.
const BLOCK_ROWS: usize = 256;

/// What a hidden unit does to its weighted sum `z`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Activation {
    /// `1 / (1 + exp(-z))`.
    Sigmoid,
    /// `tanh z`.
    Tanh,
    /// `max(z, 0)`.
    Relu,
    /// `sin z`.
    Sine,
}

/// Fewer sums than this are not worth another thread.
const SHARED_VALUES: usize = 1 << 17;

impl Activation {
    pub(super) fn apply(self, mut sums: Array2<f64>) -> Array2<f64> {
        let values = sums.as_slice_memory_order_mut().expect("a layer's sums are contiguous");
        values.par_chunks_mut(SHARED_VALUES).for_each(|values| match self {
            Self::Sigmoid => map_in_place(values, sigmoid),
            Self::Tanh => map_in_place(values, tanh),
            Self::Relu => map_in_place(values, positive_part),
            Self::Sine => values.iter_mut().for_each(|value| *value = value.sin()),
        });
        sums
    }

    /// Multiplies `gradient` by the slope where `sums` gave `outputs`.
    pub(super) fn chain(
        self,
        gradient: &mut Array2<f64>,
        sums: &Array2<f64>,
        outputs: &Array2<f64>,
    ) {
        match self {
            Self::Sigmoid => gradient.zip_mut_with(outputs, |g, a| *g *= a * (1.0 - a)),
            Self::Tanh => gradient.zip_mut_with(outputs, |g, a| *g *= 1.0 - a * a),
            Self::Relu => gradient.zip_mut_with(sums, |g, &z| *g = if z > 0.0 { *g } else { 0.0 }),
            Self::Sine => gradient.zip_mut_with(sums, |g, z| *g *= z.cos()),
        }
    }
}

/// A fitted network: z-scores, then hidden layers, then a linear output.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Layers {
    pub scores: ZScores,
    pub hidden: Vec<Affine>,
    pub activation: Activation,
    pub output: Affine,
}

impl Layers {
    pub fn apply(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>> {
        let mut outputs = Array2::zeros((rows.nrows(), self.output.outputs()));
        let blocks = outputs.axis_chunks_iter_mut(Axis(0), BLOCK_ROWS).into_par_iter();
        blocks.zip(rows.axis_chunks_iter(Axis(0), BLOCK_ROWS)).try_for_each(|(mut to, rows)| {
            let mut values = self.scores.apply(&rows)?;
            for layer in &self.hidden {
                values = self.activation.apply(layer.apply(&values)?);
            }
            self.output.apply(&values).map(|values| to.assign(&values))
        })?;
        Ok(outputs)
    }

    pub fn validate(&self) -> Result<()> {
        self.scores.validate()?;
        let mut width = self.scores.column_count();
        self.hidden.iter().chain([&self.output]).try_for_each(|layer| {
            let joined = std::mem::replace(&mut width, layer.outputs()) == layer.inputs();
            Error::require_intact(joined, "its layers do not join")?;
            layer.validate()
        })
    }
}
