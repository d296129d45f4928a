use ndarray::{Array2, ArrayView2, Axis, concatenate};
use orelab_core::{Classifier, Error, FittedClassifier, FittedRegressor, Labels, Monitor};
use orelab_core::{Prediction, Regressor, Result, Training};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Fold;
use crate::metrics::{ConfusionMatrix, Scores};

/// The one cross-validation loop: runs `work` on every fold, in parallel, and keeps their order.
///
/// # Errors
/// If there are no folds; if a fold is empty, names a row that is not below `rows`, or both trains
/// and tests on a row; cancellation; or the first error of `work`.
pub fn on_each_fold<T: Send>(
    folds: &[Fold],
    rows: usize,
    monitor: Monitor<'_>,
    work: impl Fn(&Fold) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    Error::require(!folds.is_empty(), "the fold count", 0, "at least 1")?;
    folds.iter().try_for_each(|fold| fold.check(rows))?;
    let task = monitor.task("folds", folds.len());
    let run = |fold| {
        task.advance(0)?;
        let outcome = work(fold)?;
        task.advance(1)?;
        Ok(outcome)
    };
    // Gathering before `?` makes the error the first fold's, on any number of threads.
    folds.par_iter().with_max_len(1).map(run).collect::<Vec<_>>().into_iter().collect()
}

/// A regressor's predictions for held-out rows, fold after fold.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CrossValidation {
    /// The sample behind each prediction. With repeated folds, each appears once a repeat.
    pub rows: Vec<usize>,
    /// The fold of each prediction, as an index into the folds given.
    pub folds: Vec<usize>,
    /// The true values: a row per prediction and a column per target.
    pub observed: Array2<f64>,
    /// What the fold's model said.
    pub predicted: Prediction,
}

impl CrossValidation {
    /// Joins one prediction per fold, as [`on_each_fold`] returns them.
    ///
    /// # Errors
    /// If the predictions do not match the folds' held-out rows and the targets in shape.
    pub fn from_folds(
        training: &Training<'_>,
        folds: &[Fold],
        parts: &[Prediction],
    ) -> Result<Self> {
        let rows: Vec<usize> = folds.iter().flat_map(|fold| fold.test.iter().copied()).collect();
        let observed = training.select(&rows)?.targets().to_owned();
        let join =
            |views: Vec<ArrayView2<'_, f64>>| concatenate(Axis(0), &views).map_err(Error::other);
        let mut predicted = Prediction::new(join(parts.iter().map(|p| p.values.view()).collect())?)
            .with_statuses(parts.iter().flat_map(|part| part.statuses.iter().copied()).collect());
        let variances = parts.iter().map(|part| Some(part.variances.as_ref()?.view()));
        predicted.variances = variances.collect::<Option<_>>().map(join).transpose()?;
        Error::require_rows("predictions", rows.len(), predicted.values.nrows())?;
        Error::require_columns("predictions", observed.ncols(), predicted.values.ncols())?;
        let numbers =
            folds.iter().zip(0..).flat_map(|(fold, index)| fold.test.iter().map(move |_| index));
        Ok(Self { rows, folds: numbers.collect(), observed, predicted })
    }

    /// The scores of one target, counting from 0, pooled over all held-out rows.
    ///
    /// # Errors
    /// If there is no such target.
    pub fn scores(&self, target: usize) -> Result<Scores> {
        let targets = self.observed.ncols().min(self.predicted.values.ncols());
        Error::require(target < targets, "target", target, format_args!("below {targets}"))?;
        Scores::new(&self.observed.column(target), &self.predicted.values.column(target))
    }
}

/// Fits `regressor` on each fold's training rows, with their groups, and predicts the rest.
///
/// The model sees only the features of held-out rows. Given a [`Search`](crate::Search), this is
/// nested cross-validation.
///
/// # Errors
/// Those of [`on_each_fold`], and of fitting.
pub fn cross_validate(
    regressor: &impl Regressor,
    training: &Training<'_>,
    folds: &[Fold],
) -> Result<CrossValidation> {
    held_out_values(regressor, training, folds, training.monitor())
}

pub(crate) fn held_out_values(
    regressor: &impl Regressor,
    training: &Training<'_>,
    folds: &[Fold],
    monitor: Monitor<'_>,
) -> Result<CrossValidation> {
    let parts = on_each_fold(folds, training.row_count(), monitor, |fold| {
        let model: Box<dyn FittedRegressor> =
            regressor.train(&training.select(&fold.train)?)?.into();
        model.predict(&training.features().select(Axis(0), &fold.test))
    })?;
    CrossValidation::from_folds(training, folds, &parts)
}

/// A classifier's predictions for held-out rows, fold after fold.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct HeldOutClasses {
    /// The sample behind each prediction.
    pub rows: Vec<usize>,
    /// The true classes.
    pub observed: Vec<usize>,
    /// What the fold's model said.
    pub predicted: Vec<Option<usize>>,
}

impl HeldOutClasses {
    /// The confusion matrix, pooled over all held-out rows.
    ///
    /// # Errors
    /// As [`ConfusionMatrix::new`].
    pub fn confusion(&self) -> Result<ConfusionMatrix> {
        ConfusionMatrix::new(&self.observed, &self.predicted)
    }
}

/// [`cross_validate`] for a classifier.
///
/// # Errors
/// Those of [`on_each_fold`], and of fitting. Stratified folds avoid training on a single class.
pub fn cross_validate_classifier(
    classifier: &impl Classifier,
    training: &Training<'_, Labels<'_>>,
    folds: &[Fold],
) -> Result<HeldOutClasses> {
    held_out_classes(classifier, training, folds, training.monitor())
}

pub(crate) fn held_out_classes(
    classifier: &impl Classifier,
    training: &Training<'_, Labels<'_>>,
    folds: &[Fold],
    monitor: Monitor<'_>,
) -> Result<HeldOutClasses> {
    let parts = on_each_fold(folds, training.row_count(), monitor, |fold| {
        let seen = training.select_labelled(&fold.train)?;
        let model: Box<dyn FittedClassifier> = classifier.train(&seen)?.into();
        Ok(model.classify(&training.features().select(Axis(0), &fold.test))?.classes)
    })?;
    let rows: Vec<usize> = folds.iter().flat_map(|fold| fold.test.iter().copied()).collect();
    let observed = rows.iter().map(|&row| training.classes()[row]).collect();
    Ok(HeldOutClasses { rows, observed, predicted: parts.concat() })
}
