use ndarray::{Array2, ArrayRef2, ArrayView2, Axis};
use orelab_core::{Error, FittedTransform, Result, Training, Transform};
use orelab_numeric::{NormalScores, ZScores};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// Scales each column to mean 0 and standard deviation 1, as [`ZScores`] defines them.
///
/// ```
/// use ndarray::array;
/// use orelab_core::{FittedTransform, Transform};
///
/// let scaler = orelab_learn::StandardScaler.fit(&array![[10.0], [30.0]])?;
/// assert_eq!(scaler.transform(&array![[40.0]])?, array![[2.0]]);
/// assert_eq!(scaler.invert(&array![[2.0]])?, array![[40.0]]);
/// # Ok::<(), orelab_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct StandardScaler;

/// A fitted [`StandardScaler`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StandardScalerModel {
    scores: ZScores,
}

impl Transform for StandardScaler {
    type Model = StandardScalerModel;

    fn train(&self, training: &Training<'_, ()>) -> Result<StandardScalerModel> {
        Ok(StandardScalerModel { scores: ZScores::fit(&training.features())? })
    }
}

impl StandardScalerModel {
    /// The columns' means and scales.
    pub fn scores(&self) -> &ZScores {
        &self.scores
    }

    /// Turns z-scores back into values.
    ///
    /// # Errors
    /// [`Error::ColumnCount`] for another number of columns.
    pub fn invert(&self, scores: &ArrayRef2<f64>) -> Result<Array2<f64>> {
        self.scores.invert(scores)
    }
}

#[typetag::serde(name = "standard_scaler")]
impl FittedTransform for StandardScalerModel {
    fn feature_count(&self) -> usize {
        self.scores.column_count()
    }

    fn transform_checked(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>> {
        self.scores.apply(&rows)
    }

    fn validate(&self) -> Result<()> {
        self.scores.validate()
    }
}

/// Replaces each column by its [`NormalScores`], which tames skewed grades.
///
/// ```
/// use ndarray::array;
/// use orelab_core::{FittedTransform, Transform};
///
/// let scaler = orelab_learn::NormalScoreScaler.fit(&array![[0.1], [0.2], [90.0]])?;
/// assert_eq!(scaler.transform(&array![[0.2]])?, array![[0.0]]);
/// assert_eq!(scaler.invert(&array![[0.0]])?, array![[0.2]]);
/// # Ok::<(), orelab_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct NormalScoreScaler;

/// A fitted [`NormalScoreScaler`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NormalScoreScalerModel {
    columns: Vec<NormalScores>,
}

impl Transform for NormalScoreScaler {
    type Model = NormalScoreScalerModel;

    fn train(&self, training: &Training<'_, ()>) -> Result<NormalScoreScalerModel> {
        let features = training.features();
        let columns = features.axis_iter(Axis(1)).into_par_iter();
        let columns = columns.map(|column| NormalScores::fit(column.iter().copied()));
        Ok(NormalScoreScalerModel { columns: columns.collect::<Result<_>>()? })
    }
}

impl NormalScoreScalerModel {
    /// Turns normal scores back into values, within the range of the training data.
    ///
    /// # Errors
    /// [`Error::ColumnCount`] for another number of columns.
    pub fn invert(&self, scores: &ArrayRef2<f64>) -> Result<Array2<f64>> {
        Error::require_columns("scores", self.columns.len(), scores.ncols())?;
        Ok(self.map(scores, NormalScores::value))
    }

    fn map(&self, from: &ArrayRef2<f64>, convert: fn(&NormalScores, f64) -> f64) -> Array2<f64> {
        let mut to = from.to_owned();
        to.outer_iter_mut().into_par_iter().with_min_len(256).for_each(|mut row| {
            row.iter_mut().zip(&self.columns).for_each(|(x, column)| *x = convert(column, *x));
        });
        to
    }
}

#[typetag::serde(name = "normal_score_scaler")]
impl FittedTransform for NormalScoreScalerModel {
    fn feature_count(&self) -> usize {
        self.columns.len()
    }

    fn transform_checked(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>> {
        Ok(self.map(&rows, NormalScores::score))
    }
}
