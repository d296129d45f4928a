//! The tailings paper's protocol, in which one split both chooses the model and scores it.

use ndarray::{Array2, ArrayView1, Axis};
use orelab_core::{Classifier, Error, FittedClassifier, Regressor, Result, Training, Transform};
use orelab_learn::{Pipeline, Pls, RandomForest, StandardScaler};
use orelab_validation::{Fold, Splitter, cross_validate};

use super::average::{Average, Member, Warp, floor_of};
use super::classes::{Divider, classifiers, split_at_median};
use super::view::View;
use super::{HighOrLow, Learner, Regression};

const TEST_SHARE: f64 = 0.2;
const AIRBORNE_FOLDS: usize = 10;
const OUTLIER_DEVIATIONS: f64 = 3.0;

/// One target, on a mean spectrum per sample.
pub(super) struct Protocol<'a> {
    pub views: &'a [View],
    pub features: Vec<Array2<f64>>,
    pub assays: ArrayView1<'a, f64>,
    pub seed: u64,
}

/// Whether each value is more than three standard deviations from their mean.
pub(super) fn are_outliers(values: ArrayView1<'_, f64>) -> Vec<bool> {
    let (mean, deviation) = (values.mean().unwrap_or(0.0), values.std(0.0));
    values.iter().map(|value| (value - mean).abs() > OUTLIER_DEVIATIONS * deviation).collect()
}

impl Protocol<'_> {
    /// The better of PLSR and a forest on either view, refitted on every sample; and that view.
    pub fn regress(&self, is_airborne: bool) -> Result<(Average, Regression, usize)> {
        let splitter = match is_airborne {
            true => Splitter::up_to_k_folds(AIRBORNE_FOLDS),
            false => Splitter::hold_out(TEST_SHARE),
        };
        let training = |view: usize| Training::new(&self.features[view], &self.assays);
        let folds = splitter.seed(self.seed).split(&training(0)?)?;
        let mut runs = Vec::new();
        for view in 0..self.views.len() {
            for (learner, regressor) in [
                (Learner::Pls, Pls::new().seed(self.seed).boxed()),
                (Learner::Forest, RandomForest::new().seed(self.seed).boxed()),
            ] {
                let run = cross_validate(&regressor, &training(view)?, &folds)?;
                runs.push((run.scores(0)?.rmse, run, learner, regressor, view));
            }
        }
        let best = runs.into_iter().min_by(|a, b| a.0.total_cmp(&b.0));
        let (_, run, learner, regressor, at) = best.ok_or(Error::Empty { what: "views" })?;

        let (view, model) = (self.views[at].clone(), regressor.train(&training(at)?)?);
        let member = Member { learner, view, warp: Warp::Plain, weight: 1.0, model };
        let (observed, predicted) = (run.observed.column(0), run.predicted.estimates());
        let model = Average::new(vec![member], floor_of(self.assays), observed, predicted)?;
        let held_out =
            Regression::new(&model, run.rows.clone(), observed.to_owned(), predicted.to_owned())?;
        Ok((model, held_out, at))
    }

    /// The most precise of the five classifiers. All that tie are named, and the first is refitted.
    pub fn classify(&self, view: usize) -> Result<(Divider, HighOrLow)> {
        let (cut, classes) = split_at_median(self.assays);
        let all = Training::labelled(&self.features[view], &classes)?;
        let Fold { train, test } =
            Splitter::hold_out(TEST_SHARE).seed(self.seed).split(&all)?.swap_remove(0);
        let (seen, unseen) = (all.select_labelled(&train)?, all.features().select(Axis(0), &test));
        let observed: Vec<usize> = test.iter().map(|&row| classes[row]).collect();

        let mut runs = Vec::new();
        for (name, classifier) in classifiers(train.len(), self.seed) {
            let pipeline = Pipeline::new([StandardScaler.boxed()], classifier);
            let found = Classifier::train(&pipeline, &seen)?.classify(&unseen)?;
            let predicted: Vec<usize> = found.classes.iter().map(|it| it.unwrap_or(0)).collect();
            runs.push((HighOrLow::new(name, cut, &observed, &predicted, &test)?, pipeline, found));
        }
        let highest = runs.iter().map(|run| run.0.precision).fold(0.0, f64::max);
        runs.retain(|run| run.0.precision > highest - 1e-9);
        let tied = Vec::from_iter(runs.iter().map(|run| run.0.model.as_str())).join("/");
        let (scores, pipeline, found) = runs.swap_remove(0);
        let held_out = found.probabilities.column(1).into_iter().copied().zip(observed);
        let model = Box::new(Classifier::train(&pipeline, &all)?);
        let divider = Divider::new(&scores.model, cut, &self.views[view], model, held_out);
        Ok((divider, HighOrLow { model: tied, ..scores }))
    }
}
