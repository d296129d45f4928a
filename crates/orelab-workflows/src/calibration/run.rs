//! The way from measured samples to a verdict on each target.

use std::collections::BTreeMap;

use ndarray::{Array1, Array2, ArrayRef1, ArrayRef2, Axis};
use orelab_core::{Error as Core, Monitor, Regressor, Result, Training};
use orelab_features::average_replicates;
use orelab_learn::Pls;
use orelab_validation::Splitter;

use super::assayed::merge_alike;
use super::average::Average;
use super::bands::Measured;
use super::chance::{distinct, regression_beats_chance};
use super::classes::{self, Divider, unless_one_class};
use super::model::{Content, Estimator, Fitted};
use super::paper::{Protocol, are_outliers};
use super::search::{Problem, Searched};
use super::view::{View, are_broad};
use super::{Assayed, CalibratedModel, HighOrLow, MAX_FOLDS, MIN_SAMPLES, Method, Study};
use super::{Outcome, Regression, Scale, networks};

/// What the folds inside a training set need.
const MIN_TRAINING_SAMPLES: usize = 6;
/// The most members of an average, on fine bands and on the broad ones of a whole satellite scene.
const MOST_MEMBERS: (usize, usize) = (8, 2);

/// One run. Its rows are those of `measured`, until an outcome turns them into the caller's.
pub(super) struct Run<'a> {
    parameters: &'a Study,
    assayed: &'a Assayed,
    measured: &'a Measured,
    views: Vec<View>,
    samples: Vec<usize>,
    assays: Array2<f64>,
    monitor: Monitor<'a>,
}

/// A regression of one target, and what it was fitted to.
struct Attempt<'a> {
    target: usize,
    /// The row of the run behind each row of what follows.
    rows: &'a [usize],
    spectra: &'a ArrayRef2<f64>,
    assays: &'a ArrayRef1<f64>,
    samples: &'a [usize],
    model: Average,
    held_out: Regression,
    /// As rows of the run.
    outliers: Vec<usize>,
}

impl<'a> Run<'a> {
    pub fn new(
        parameters: &'a Study,
        assayed: &'a Assayed,
        measured: &'a Measured,
        monitor: Monitor<'a>,
    ) -> Result<Self> {
        let views = match parameters.method {
            Method::Nested => View::candidates(&measured.sensor.centres())?,
            Method::Paper => View::of_paper(&measured.sensor.centres())?,
        };
        let mut samples: Vec<usize> = (0..measured.rows.len()).collect();
        merge_alike(&mut samples, measured.rows.iter().map(|&row| Some(assayed.samples[row])));
        // Samples in one pixel share a spectrum, and so do copies of a file.
        merge_alike(
            &mut samples,
            measured.values.outer_iter().map(|it| Some(it.mapv(f64::to_bits))),
        );
        let assays = assayed.assays.select(Axis(0), &measured.rows);
        Ok(Self { parameters, assayed, measured, views, samples, assays, monitor })
    }

    /// The caller's rows that leave their given fold, to join an identical spectrum in another.
    pub fn moved(&self) -> Vec<usize> {
        let Some(given) = &self.assayed.folds else { return Vec::new() };
        let rows = self.measured.rows.iter().copied().enumerate();
        rows.filter(|&(at, row)| self.fold_of(at, given) != given[row]).map(|it| it.1).collect()
    }

    /// That of the sample's first spectrum.
    fn fold_of(&self, row: usize, given: &[usize]) -> usize {
        given[self.measured.rows[self.samples[row]]]
    }

    /// One per target, in their order.
    pub fn outcomes(&self) -> Result<Vec<Outcome>> {
        let mut outcomes = BTreeMap::new();
        let mut sharing: BTreeMap<Vec<usize>, Vec<usize>> = BTreeMap::new();
        for (target, values) in self.assays.columns().into_iter().enumerate() {
            let rows: Vec<usize> = (0..values.len()).filter(|&row| !values[row].is_nan()).collect();
            let samples = distinct(rows.iter().map(|&row| self.samples[row]));
            if samples < MIN_SAMPLES {
                let reason = format!("it needs {MIN_SAMPLES} samples, and has {samples}")
                    + if samples < rows.len() {
                        ", since replicates and copies count once"
                    } else {
                        ""
                    };
                outcomes.insert(target, self.refused(target, samples, reason));
            } else if rows.iter().all(|&row| values[row] == values[rows[0]]) {
                let reason = format!("every sample has the value {}", values[rows[0]]);
                outcomes.insert(target, self.refused(target, samples, reason));
            } else {
                sharing.entry(rows).or_default().push(target);
            }
        }
        for (rows, targets) in sharing {
            let found = match self.parameters.method {
                Method::Nested => self.nested(&rows, &targets)?,
                Method::Paper => {
                    let task = self.monitor.task("targets", targets.len());
                    let one = |&target| {
                        task.advance(1).map_err(Core::from).and_then(|()| self.paper(&rows, target))
                    };
                    targets.iter().map(one).collect::<Result<_, _>>()?
                }
            };
            outcomes.extend(targets.into_iter().zip(found));
        }
        Ok(outcomes.into_values().collect())
    }

    fn nested(&self, rows: &[usize], targets: &[usize]) -> Result<Vec<Outcome>> {
        let Study { learners, folds, seed, .. } = self.parameters;
        let spectra = self.measured.values.select(Axis(0), rows);
        let assays = self.assays.select(Axis(0), rows).select(Axis(1), targets);
        let samples: Vec<usize> = rows.iter().map(|&row| self.samples[row]).collect();
        let splitter = match &self.assayed.folds {
            Some(given) => {
                let given: Vec<usize> = rows.iter().map(|&row| self.fold_of(row, given)).collect();
                let (count, limit) =
                    (distinct(given.iter().copied()), format_args!("at most {MAX_FOLDS}"));
                Core::require(count <= MAX_FOLDS, "the number of given folds", count, limit)?;
                (count > 1).then(|| Splitter::given(given))
            }
            None => Some(Splitter::up_to_k_folds(*folds).seed(*seed)),
        };
        let all = Training::from_features(&spectra)?.with_groups(&samples)?;
        let folds = splitter.map(|it| it.split(&all)).transpose()?.unwrap_or_default();
        let fewest =
            folds.iter().map(|it| distinct(it.train.iter().map(|&row| samples[row]))).min();
        if fewest.is_none_or(|fewest| fewest < MIN_TRAINING_SAMPLES) {
            let reason =
                format!("a fold leaves it under {MIN_TRAINING_SAMPLES} samples to learn from");
            let refused =
                |&it: &usize| self.refused(it, distinct(samples.iter().copied()), reason.clone());
            return Ok(targets.iter().map(refused).collect());
        }

        let features = self.features(&spectra)?;
        let is_broad = are_broad(&self.measured.sensor.centres());
        let problem = Problem {
            views: &self.views,
            features: &features,
            assays: assays.view(),
            samples: &samples,
            folds: &folds,
            learners,
            most_members: if is_broad { MOST_MEMBERS.1 } else { MOST_MEMBERS.0 },
            seed: *seed,
        };
        let conclude = |(at, Searched { model, held_out, outliers }): (usize, Searched)| {
            let outliers = outliers.into_iter().map(|row| rows[row]).collect();
            let (target, assays, spectra, samples) =
                (targets[at], &assays.column(at), &spectra, &samples);
            let attempt =
                Attempt { target, rows, spectra, assays, samples, model, held_out, outliers };
            self.conclude(attempt, || classes::search(&problem, at, 0, self.monitor))
        };
        problem.search(self.monitor)?.into_iter().enumerate().map(conclude).collect()
    }

    fn paper(&self, rows: &[usize], target: usize) -> Result<Outcome> {
        let (mut numbers, mut firsts, mut seen) = (Vec::new(), Vec::new(), BTreeMap::new());
        for &row in rows {
            numbers.push(*seen.entry(self.samples[row]).or_insert_with(|| {
                firsts.push(row);
                firsts.len() - 1
            }));
        }
        let spectra = average_replicates(&self.measured.values.select(Axis(0), rows), &numbers)?;
        let assays = self.assays.select(Axis(0), rows).select(Axis(1), &[target]);
        let assays: Array1<f64> = average_replicates(&assays, &numbers)?.remove_axis(Axis(1));
        let is_outlier = are_outliers(assays.view());
        let (outliers, kept): (Vec<usize>, Vec<usize>) =
            (0..firsts.len()).partition(|&at| is_outlier[at]);
        let [outliers, rows] =
            [&outliers, &kept].map(|it| Vec::from_iter(it.iter().map(|&at| firsts[at])));
        let (spectra, assays) = (&spectra.select(Axis(0), &kept), &assays.select(Axis(0), &kept));
        if assays.iter().all(|&value| value == assays[0]) {
            let reason = format!("without outliers, every sample has the value {}", assays[0]);
            return Ok(Outcome {
                outliers: self.callers(&outliers),
                ..self.refused(target, kept.len(), reason)
            });
        }

        let (views, features, seed) = (&self.views, self.features(spectra)?, self.parameters.seed);
        let protocol = Protocol { views, features, assays: assays.view(), seed };
        let (model, held_out, view) = protocol.regress(self.parameters.scale == Scale::Airborne)?;
        let (rows, samples) = (&rows, &kept);
        let attempt = Attempt { target, rows, spectra, assays, samples, model, held_out, outliers };
        self.conclude(attempt, || protocol.classify(view))
    }

    fn features(&self, spectra: &ArrayRef2<f64>) -> Result<Vec<Array2<f64>>> {
        self.views.iter().map(|view| view.apply(spectra)).collect()
    }

    /// Keeps the regression or, if it falls short, tries to `classify`.
    fn conclude(
        &self,
        attempt: Attempt<'_>,
        classify: impl FnOnce() -> Result<(Divider, HighOrLow)>,
    ) -> Result<Outcome> {
        let Attempt { target, rows, spectra, assays, samples, model, mut held_out, outliers } =
            attempt;
        let (r2, threshold) = (held_out.scores.r2, self.parameters.r2_threshold());
        let scored = distinct(held_out.rows.iter().map(|&row| samples[row]));
        let (estimator, classes) = if r2 >= threshold && regression_beats_chance(r2, scored) {
            (Some(Estimator::Regression(model)), None)
        } else {
            let (divider, classes) = unless_one_class(classify())?.unzip();
            let is_useful = classes.as_ref().is_some_and(|it| it.beats_chance);
            (
                divider.filter(|_| is_useful).map(|it| Estimator::Classification(Box::new(it))),
                classes,
            )
        };
        let content = match estimator {
            Some(estimator) => Content::Fitted(Box::new(Fitted::new(estimator, spectra)?)),
            None if r2.is_nan() => {
                Content::Refused("its held-out samples all have one value".to_owned())
            }
            None if r2 >= threshold => Content::Refused(format!(
                "its held-out R² of {r2:.2} on only {scored} samples could be chance"
            )),
            None => Content::Refused(format!(
                "its held-out R² is {r2:.2}, and no classifier tells high from low better than chance"
            )),
        };

        let is_learnt = |&at: &usize| !outliers.contains(&rows[at]);
        let learnt: Vec<usize> = (0..rows.len()).filter(is_learnt).collect();
        let all = Training::new(spectra, assays)?.with_groups(samples)?;
        let importance = match content {
            Content::Fitted(_) => self.importance(all.select(&learnt)?)?,
            Content::Refused(_) => Vec::new(),
        };
        let networks = match self.parameters.networks {
            true => networks::compare(&all.with_monitor(self.monitor), self.parameters.seed)?,
            false => Vec::new(),
        };
        held_out.rows.iter_mut().for_each(|row| *row = self.measured.rows[rows[*row]]);
        Ok(Outcome {
            model: self.model(target, content),
            samples: distinct(samples.iter().copied()),
            regression: Some(held_out),
            classes,
            outliers: self.callers(&outliers),
            importance,
            networks,
        })
    }

    fn importance(&self, spectra: Training<'_>) -> Result<Vec<[f64; 2]>> {
        let view = &self.views[0];
        let features = view.apply(&spectra.features())?;
        let pls = Pls::new().scale(true).seed(self.parameters.seed);
        let model = pls.train(&spectra.with_features(features)?)?;
        Ok(view.wavelengths().into_iter().zip(model.vip()).map(|(nm, &vip)| [nm, vip]).collect())
    }

    fn callers(&self, rows: &[usize]) -> Vec<usize> {
        rows.iter().map(|&row| self.measured.rows[row]).collect()
    }

    fn model(&self, target: usize, content: Content) -> CalibratedModel {
        let target = self.assayed.targets[target].clone();
        CalibratedModel { target, sensor: self.measured.sensor.clone(), content }
    }

    fn refused(&self, target: usize, samples: usize, reason: String) -> Outcome {
        Outcome {
            model: self.model(target, Content::Refused(reason)),
            samples,
            regression: None,
            classes: None,
            outliers: Vec::new(),
            importance: Vec::new(),
            networks: Vec::new(),
        }
    }
}
