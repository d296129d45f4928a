//! High or low: what is left to say of a target that no regression predicts well enough.

use ndarray::{Array2, ArrayRef2, ArrayView1, Axis};
use orelab_core::{BoxedClassifier, Classifier, Error, FittedClassifier, FittedTransform, Labels};
use orelab_core::{Monitor, Result, Training, Transform};
use orelab_learn::{KnnClassifier, LogisticRegression, NeuralNetworkClassifier, Pca, Pipeline};
use orelab_learn::{RandomForestClassifier, StandardScaler, SvmClassifier};
use orelab_numeric::order::{quantile, sorted};
use orelab_validation::metrics::ConfusionMatrix;
use orelab_validation::{Splitter, cross_validate_classifier, on_each_fold};
use serde::{Deserialize, Serialize};

use super::HighOrLow;
use super::search::Problem;
use super::view::View;

const INNER_FOLDS: usize = 3;
/// The classifiers see the leading principal components: at most this many, and one for every
/// [`ROWS_PER_COMPONENT`] spectra.
const MOST_COMPONENTS: usize = 15;
const ROWS_PER_COMPONENT: usize = 4;

/// The paper's five, each with its name, for about so many training rows.
pub(super) fn classifiers(rows: usize, seed: u64) -> [(&'static str, BoxedClassifier); 5] {
    let network = NeuralNetworkClassifier::new().hidden(20).learning_rate(0.01).epochs(60);
    [
        ("logistic", LogisticRegression::new().boxed()),
        ("svm", SvmClassifier::new().boxed()),
        ("knn", KnnClassifier::new().neighbours((rows / 2).isqrt() | 1).boxed()),
        ("forest", RandomForestClassifier::new().trees(50).seed(seed).boxed()),
        ("network", network.seed(seed).boxed()),
    ]
}

/// The median, or the value below it if none is above; and whether each value is above that.
pub(super) fn split_at_median(values: ArrayView1<'_, f64>) -> (f64, Vec<usize>) {
    let ascending = sorted(values.iter().copied());
    let highest = quantile(&ascending, 1.0);
    let next_highest = ascending.iter().rfind(|&&value| value < highest).unwrap_or(&highest);
    let median = quantile(&ascending, 0.5);
    let cut = if median < highest { median } else { *next_highest };
    (cut, values.iter().map(|&value| usize::from(value > cut)).collect())
}

/// A set with one class only is the end of classifying, but not of the calibration.
pub(super) fn unless_one_class<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(Error::SingleClass { .. }) => Ok(None),
        result => result.map(Some),
    }
}

/// The delivered classifier.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Divider {
    pub name: String,
    /// High is above this.
    pub cut: f64,
    view: View,
    model: Box<dyn FittedClassifier>,
    /// The share of its own confidence that held-out samples bore out.
    trust: f64,
}

impl Divider {
    /// `held_out` pairs a probability of high with the true class.
    pub fn new(
        name: &str,
        cut: f64,
        view: &View,
        model: Box<dyn FittedClassifier>,
        held_out: impl Iterator<Item = (f64, usize)>,
    ) -> Self {
        let (mut borne_out, mut claimed) = (0.0, f64::MIN_POSITIVE);
        for (probability, class) in held_out {
            borne_out += (probability - 0.5) * (class as f64 - 0.5);
            claimed += (probability - 0.5).powi(2);
        }
        let trust = (borne_out / claimed).clamp(0.0, 1.0);
        Self { name: name.to_owned(), cut, view: view.clone(), model, trust }
    }

    /// For each spectrum, 1 if high or 0 if low, and the probability that this is right.
    pub fn classify(&self, spectra: &ArrayRef2<f64>) -> Result<Vec<[f64; 2]>> {
        let found = self.model.classify(&self.view.apply(spectra)?)?;
        let answer = |&high: &f64| [f64::from(high > 0.5), 0.5 + self.trust * (high - 0.5).abs()];
        Ok(found.probabilities.column(1).iter().map(answer).collect())
    }

    pub fn validate(&self, bands: usize) -> Result<()> {
        self.model.validate()?;
        let intact = self.model.class_count() == 2 && (0.0..=1.0).contains(&self.trust);
        Error::require_intact(intact, "it is no classifier of high and low")?;
        self.view.validate(bands, self.model.feature_count())
    }
}

/// The best of the five on one view, chosen afresh inside every fold.
pub(super) fn search(
    problem: &Problem<'_>,
    target: usize,
    view: usize,
    monitor: Monitor<'_>,
) -> Result<(Divider, HighOrLow)> {
    let (cut, classes) = split_at_median(problem.assays.column(target));
    let features = &problem.features[view];
    let all = Training::labelled(features, &classes)?.with_groups(problem.samples)?;
    let parts = on_each_fold(problem.folds, all.row_count(), monitor, |fold| {
        let (_, model) = best_of_five(&all.select_labelled(&fold.train)?, problem.seed)?;
        Ok(model.classify(&features.select(Axis(0), &fold.test))?.probabilities.column(1).to_vec())
    })?;
    let mut probabilities = vec![0.0; classes.len()];
    let rows = problem.folds.iter().flat_map(|fold| &fold.test);
    rows.zip(parts.concat()).for_each(|(&row, high)| probabilities[row] = high);

    let (name, model) = best_of_five(&all, problem.seed)?;
    let predicted: Vec<usize> = probabilities.iter().map(|&it| usize::from(it > 0.5)).collect();
    let scores = HighOrLow::new(name, cut, &classes, &predicted, problem.samples)?;
    let held_out = probabilities.into_iter().zip(classes.iter().copied());
    Ok((Divider::new(name, cut, &problem.views[view], model, held_out), scores))
}

fn best_of_five(
    training: &Training<'_, Labels<'_>>,
    seed: u64,
) -> Result<(&'static str, Box<dyn FittedClassifier>)> {
    let (rows, columns) = training.features().dim();
    let pca = Pca::new((rows / ROWS_PER_COMPONENT).clamp(1, MOST_COMPONENTS).min(columns));
    let scaled: Array2<f64> =
        StandardScaler.fit(&training.features())?.transform(&training.features())?;
    let reduced = training.clone().with_features(pca.fit(&scaled)?.transform(&scaled)?)?;
    let folds = Splitter::stratified(INNER_FOLDS).seed(seed).split(&reduced)?;

    let (five, mut best) = (classifiers(rows, seed), (0, f64::NEG_INFINITY));
    for (at, (_, classifier)) in five.iter().enumerate() {
        let confusion = cross_validate_classifier(classifier, &reduced, &folds)?.confusion()?;
        let score = confusion.macro_average(ConfusionMatrix::recall);
        best = if score > best.1 { (at, score) } else { best };
    }
    let (name, classifier) = &five[best.0];
    let pipeline = Pipeline::new([StandardScaler.boxed(), pca.boxed()], classifier.clone());
    Ok((name, Box::new(Classifier::train(&pipeline, training)?)))
}
