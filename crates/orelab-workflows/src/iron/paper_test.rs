use ndarray::{Array1, Array2, Axis};
use orelab_core::{FittedRegressor, Monitor, Regressor, Training};
use orelab_validation::{Splitter, metrics::Scores, on_each_fold};
use serde::{Deserialize, Serialize};

use super::training_set::TrainingSet;
use super::{BoomerangMetrics, Endmembers, IronBoomerang, Method, Mineral, Result};

const FOLDS: usize = 4;
const REPEATS: usize = 5;

/// The errors of proportions in held-out mixtures.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FoldErrors {
    /// A row per fold or case, and a column for each of [`Mineral::ALL`].
    pub rmse: Array2<f64>,
}

impl FoldErrors {
    /// Each mineral's RMSE, averaged over the rows.
    pub fn mean(&self) -> Array1<f64> {
        self.rmse.sum_axis(Axis(0)) / self.rmse.nrows() as f64
    }

    /// Its standard deviation between rows.
    pub fn standard_deviation(&self) -> Array1<f64> {
        self.rmse.std_axis(Axis(0), 0.0)
    }
}

impl IronBoomerang {
    /// The paper's own test (its Table 3): the published method on clean mixtures, in four random
    /// folds, five times over.
    ///
    /// Every held-out mixture has near twins in training, so real errors are larger.
    ///
    /// # Errors
    /// As [`train`](Self::train).
    pub fn paper_test(&self, endmembers: &Endmembers, monitor: Monitor<'_>) -> Result<FoldErrors> {
        let set = TrainingSet::new(&self.method(Method::Paper), endmembers, monitor)?;
        let inputs = BoomerangMetrics::table(&set.metrics);
        let training = Training::new(&inputs, &set.proportions)?;
        let folds = Splitter::k_fold(FOLDS).repeats(REPEATS).seed(self.seed).split(&training)?;
        let rmse = on_each_fold(&folds, training.row_count(), monitor, |fold| {
            let (model, test) = (
                self.forest().train(&training.select(&fold.train)?)?,
                training.select(&fold.test)?,
            );
            let predicted = model.predict(&test.features())?.values;
            let mut rmse = Mineral::ALL.map(|_| 0.0);
            for (at, rmse) in rmse.iter_mut().enumerate() {
                *rmse = Scores::new(&test.targets().column(at), &predicted.column(at))?.rmse;
            }
            Ok(rmse)
        })?;
        Ok(FoldErrors { rmse: rmse.into() })
    }
}
