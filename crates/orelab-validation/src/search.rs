use std::fmt::Debug;

use ndarray::{Array2, ArrayView2};
use orelab_core::{Classifier, Error, FittedClassifier, FittedRegressor, Labels, Monitor};
use orelab_core::{Prediction, Regressor, Result, Training};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::cross_validation::{held_out_classes, held_out_values};
use crate::statistics::mean;
use crate::{CrossValidation, Splitter};

/// An estimator that tunes itself: it cross-validates each candidate on the training data alone,
/// then fits the best on all of them.
///
/// Regressors are scored by R², averaged over the targets, with the mean standing in for any row
/// that they leave unestimated. Classifiers are scored by accuracy. The earlier candidate wins a
/// tie, and one that fails is recorded and passed over.
///
/// The winner's own score is optimistic, since it was picked for it. To learn what new samples will
/// see, [`cross_validate`](crate::cross_validate) the whole search.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Search<E> {
    candidates: Vec<E>,
    splitter: Splitter,
}

/// How one candidate of a [`Search`] did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Trial {
    /// The candidate, as `Debug` prints it.
    pub parameters: String,
    /// Its score, of which higher is better, or why it has none.
    pub score: Result<f64, String>,
}

/// The winner of a [`Search`], fitted on all the training data. `M` is a boxed model.
#[derive(Debug, Serialize, Deserialize)]
pub struct SearchModel<M> {
    splitter: Splitter,
    trials: Vec<Trial>,
    best: usize,
    model: M,
}

impl<E: Debug + Sync> Search<E> {
    /// A search among `candidates`, such as a [`Grid`](crate::Grid) lists, on up to five folds.
    pub fn new(candidates: Vec<E>) -> Self {
        Self { candidates, splitter: Splitter::up_to_k_folds(5) }
    }

    /// How to split the training data. All candidates get the same folds.
    pub fn splitter(self, splitter: Splitter) -> Self {
        Self { splitter, ..self }
    }

    /// The candidates, in order.
    pub fn candidates(&self) -> &[E] {
        &self.candidates
    }

    /// `score` also gives its evidence, of which only the winner's is kept.
    fn run<M, T: Send>(
        &self,
        monitor: Monitor<'_>,
        score: impl Fn(&E) -> Result<(f64, T)> + Sync,
        fit: impl FnOnce(&E) -> Result<M>,
    ) -> Result<(SearchModel<M>, T)> {
        let task = monitor.task("candidates", self.candidates.len());
        let attempt = |(place, candidate)| {
            let outcome = match score(candidate) {
                Ok((score, evidence)) => (vec![Ok(score)], Some((place, score, evidence))),
                Err(error) => (vec![Err(error)], None),
            };
            task.advance(1).map(|()| outcome)
        };
        let attempts = self.candidates.par_iter().enumerate().with_max_len(1).map(attempt);
        let (scores, winner) = attempts.try_reduce(Default::default, |mut earlier, later| {
            earlier.0.extend(later.0);
            let leaders = earlier.1.into_iter().chain(later.1);
            Ok((earlier.0, leaders.reduce(|a, b| if b.1 > a.1 || a.1.is_nan() { b } else { a })))
        })?;
        let Some((best, _, evidence)) = winner else {
            let first_failure = scores.into_iter().find_map(Result::err);
            return Err(first_failure.unwrap_or(Error::Empty { what: "candidates" }));
        };
        let trial = |(candidate, score): (&E, Result<f64>)| Trial {
            parameters: format!("{candidate:?}"),
            score: score.map_err(|error| error.to_string()),
        };
        let trials = self.candidates.iter().zip(scores).map(trial).collect();
        let model = fit(&self.candidates[best])?;
        Ok((SearchModel { splitter: self.splitter.clone(), trials, best, model }, evidence))
    }
}

impl<M> SearchModel<M> {
    /// Every candidate's result, in order.
    pub fn trials(&self) -> &[Trial] {
        &self.trials
    }

    /// The winner's place among the candidates.
    pub fn best(&self) -> usize {
        self.best
    }

    /// The winner's model.
    pub fn model(&self) -> &M {
        &self.model
    }

    /// How the training data were split.
    pub fn splitter(&self) -> &Splitter {
        &self.splitter
    }
}

fn mean_r2(held_out: &CrossValidation) -> f64 {
    let targets = held_out.observed.columns().into_iter().zip(held_out.predicted.values.columns());
    mean(targets.map(|(observed, predicted)| {
        let centre = mean(observed.iter().copied());
        let filled = predicted.mapv(|value| if value.is_nan() { centre } else { value });
        let total = (&observed - centre).pow2().sum();
        1.0 - (filled - observed).pow2().sum() / if total > 0.0 { total } else { 1.0 }
    }))
}

impl<E: Regressor> Search<E> {
    /// [`train`](Regressor::train), which also gives the winner's predictions on the search's folds.
    ///
    /// # Errors
    /// Folds that cannot be made, cancellation, or the failure of every candidate.
    pub fn train_with_held_out(
        &self,
        training: &Training<'_>,
    ) -> Result<(SearchModel<Box<dyn FittedRegressor>>, CrossValidation)> {
        let folds = self.splitter.split(training)?;
        let score = |candidate: &E| {
            let held_out = held_out_values(candidate, training, &folds, Monitor::default())?;
            Ok((mean_r2(&held_out), held_out))
        };
        self.run(training.monitor(), score, |best| best.train(training).map(Into::into))
    }
}

impl<E: Regressor> Regressor for Search<E> {
    type Model = SearchModel<Box<dyn FittedRegressor>>;

    fn train(&self, training: &Training<'_>) -> Result<Self::Model> {
        Ok(self.train_with_held_out(training)?.0)
    }
}

#[typetag::serde(name = "search")]
impl FittedRegressor for SearchModel<Box<dyn FittedRegressor>> {
    fn feature_count(&self) -> usize {
        self.model.feature_count()
    }

    fn target_count(&self) -> usize {
        self.model.target_count()
    }

    fn predict_checked(&self, rows: ArrayView2<'_, f64>) -> Result<Prediction> {
        self.model.predict_checked(rows)
    }

    fn warnings(&self) -> Vec<String> {
        self.model.warnings()
    }

    fn validate(&self) -> Result<()> {
        self.model.validate()
    }
}

impl<E: Classifier> Classifier for Search<E> {
    type Model = SearchModel<Box<dyn FittedClassifier>>;

    fn train(&self, training: &Training<'_, Labels<'_>>) -> Result<Self::Model> {
        let folds = self.splitter.split(training)?;
        let held_out =
            |candidate: &E| held_out_classes(candidate, training, &folds, Monitor::default());
        let score = |candidate: &E| Ok((held_out(candidate)?.confusion()?.accuracy(), ()));
        Ok(self.run(training.monitor(), score, |best| best.train(training).map(Into::into))?.0)
    }
}

#[typetag::serde(name = "search")]
impl FittedClassifier for SearchModel<Box<dyn FittedClassifier>> {
    fn feature_count(&self) -> usize {
        self.model.feature_count()
    }

    fn class_count(&self) -> usize {
        self.model.class_count()
    }

    fn probabilities_checked(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>> {
        self.model.probabilities_checked(rows)
    }

    fn warnings(&self) -> Vec<String> {
        self.model.warnings()
    }

    fn validate(&self) -> Result<()> {
        self.model.validate()
    }
}
