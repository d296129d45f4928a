//! Block support for estimators that know only points.

use ndarray::{Array1, Array2, ArrayView2};
use orelab_core::{Error, FittedRegressor, Prediction, Result};
use orelab_geostat::kriging::Block;
use serde::{Deserialize, Serialize};

/// A model's mean over the points that stand for a block, centred on each target.
///
/// A block is unestimated if any of its points is. It has no variance.
#[derive(Debug, Serialize, Deserialize)]
pub struct BlockAverage {
    model: Box<dyn FittedRegressor>,
    block: Block,
}

impl BlockAverage {
    /// Averages `model`, whose features must be two or three coordinates.
    ///
    /// # Errors
    /// If they are not, or the block is invalid.
    pub fn new(model: impl Into<Box<dyn FittedRegressor>>, block: Block) -> Result<Self> {
        let average = Self { model: model.into(), block };
        average.check().map(|()| average)
    }

    fn check(&self) -> Result<()> {
        let axes = self.feature_count();
        Error::require((2..=3).contains(&axes), "the number of coordinates", axes, "2 or 3")?;
        self.block.check()
    }
}

#[typetag::serde(name = "block_average")]
impl FittedRegressor for BlockAverage {
    fn feature_count(&self) -> usize {
        self.model.feature_count()
    }

    fn target_count(&self) -> usize {
        self.model.target_count()
    }

    fn predict_checked(&self, rows: ArrayView2<'_, f64>) -> Result<Prediction> {
        let offsets = self.block.offsets(rows.ncols());
        let mut mean = Prediction::new(Array2::zeros((rows.nrows(), self.target_count())));
        for offset in &offsets {
            let part =
                self.model.predict(&(&rows + &Array1::from(offset[..rows.ncols()].to_vec())))?;
            mean.values.scaled_add((offsets.len() as f64).recip(), &part.values);
            mean.statuses.iter_mut().zip(part.statuses).for_each(|(a, b)| *a = b.max(*a));
        }
        Ok(mean)
    }

    fn warnings(&self) -> Vec<String> {
        self.model.warnings()
    }

    fn validate(&self) -> Result<()> {
        self.model.validate()?;
        self.check()
    }
}
