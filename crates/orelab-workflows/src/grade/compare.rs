//! Models tuned and scored on the same folds.

use std::fmt;

use ndarray::{Array1, Axis, s};
use orelab_core::{Error, FittedRegressor, Monitor, Prediction, Result, Task, Training};
use orelab_geostat::kriging::KrigingModel;
use orelab_validation::metrics::{Scores, interval_coverage};
use orelab_validation::{Comparison, CrossValidation, Entry, Fold, Splitter, on_each_fold};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::folds::several_holes;
use super::paper::{Tables, search_space};
use super::{Contender, Covariates, Folds, Holding};
use crate::samples::Samples;

const PAPER_MODELS: [&str; 5] = ["kriging", "forest", "boosting", "knn", "svr"];
const MIN_SAMPLES: usize = 20;
/// Past this, SVR's search would take longer than all the others together many times over.
const MAX_SVR_SAMPLES: usize = 20_000;

/// The protocol of a [`Compare`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Method {
    /// Folds of whole holes, or of squares of ground where there are no holes, with random folds
    /// beside them. Each search tries 20 candidates on three inner folds.
    #[default]
    HeldOutHoles,
    /// As published: one random split of 85 to 15, searches over 95% of all settings on five random
    /// folds, and `kriging` with an omnidirectional variogram. Its scores flatter every model.
    Paper,
}

/// Tunes and scores grade models on the same folds. See [the module](super) for an example.
///
/// A held-out sample supplies its coordinates and nothing else.
#[derive(Clone, Debug)]
pub struct Compare {
    method: Method,
    names: Option<Vec<String>>,
    others: Vec<Contender>,
    folds: usize,
    given: Option<Vec<usize>>,
    random_folds: Option<bool>,
    candidates: Option<usize>,
    seed: u64,
}

/// One model's 90% intervals, in the order of its held-out rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PredictionIntervals {
    /// The lower ends.
    pub lower: Array1<f64>,
    /// The upper ends.
    pub upper: Array1<f64>,
    /// The share of the held-out samples that lie inside.
    pub coverage: f64,
}

/// Every model on one kind of folds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Run {
    /// What was held out.
    pub folds: Folds,
    /// Each model's scores and predictions.
    pub comparison: Comparison,
    /// Each model's intervals.
    pub intervals: Vec<PredictionIntervals>,
    /// For each model, what its tuning chose in each fold.
    pub choices: Vec<Vec<String>>,
}

/// The result of a [`Compare`]. `Display` prints its scores, or the paper's tables.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Compared {
    /// The folds that decide, and then any random ones.
    pub runs: Vec<Run>,
    /// Under [`Method::Paper`], its tables.
    pub tables: Option<Tables>,
    /// What the user should hear of, a line each.
    pub notes: Vec<String>,
}

impl Run {
    /// The model with the lowest RMSE.
    pub fn best(&self) -> &Entry {
        &self.comparison.entries[self.comparison.best]
    }
}

impl Default for Compare {
    fn default() -> Self {
        Self {
            method: Method::default(),
            names: None,
            others: Vec::new(),
            folds: 5,
            given: None,
            random_folds: None,
            candidates: None,
            seed: 0,
        }
    }
}

impl Compare {
    /// The paper's five models and `auto`, on five folds.
    pub fn new() -> Self {
        Self::default()
    }

    /// Chooses the protocol. The paper's leaves `auto` out unless it is named.
    pub fn method(self, method: Method) -> Self {
        Self { method, ..self }
    }

    /// Replaces the models by those of [these names](Contender::named).
    pub fn models(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { names: Some(names.into_iter().map(Into::into).collect()), ..self }
    }

    /// Adds a model of your own.
    pub fn contender(mut self, contender: Contender) -> Self {
        self.others.push(contender);
        self
    }

    /// The number of folds, at least 2. There are fewer if there are fewer holes.
    pub fn folds(self, folds: usize) -> Self {
        Self { folds, ..self }
    }

    /// Uses your own folds: a number for each sample.
    pub fn given_folds(self, fold_of_sample: impl Into<Vec<usize>>) -> Self {
        Self { given: Some(fold_of_sample.into()), ..self }
    }

    /// Whether random folds are scored beside the others, which doubles the time. By default they
    /// are, unless the folds are given.
    pub fn random_folds(self, random_folds: bool) -> Self {
        Self { random_folds: Some(random_folds), ..self }
    }

    /// The settings that each search tries.
    pub fn candidates(self, candidates: usize) -> Self {
        Self { candidates: Some(candidates), ..self }
    }

    /// The seed of the folds, the searches and the models.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    pub(super) fn is_paper(&self) -> bool {
        self.method == Method::Paper
    }

    /// The models that would be compared on so many samples.
    ///
    /// # Errors
    /// An unknown or repeated name, no model, or no candidates.
    pub fn contenders(&self, samples: usize) -> Result<Vec<Contender>> {
        let usual = PAPER_MODELS.into_iter().chain((!self.is_paper()).then_some("auto"));
        let usual = usual.filter(|&name| name != "svr" || samples <= MAX_SVR_SAMPLES);
        let names = self.names.clone().unwrap_or_else(|| usual.map(str::to_owned).collect());
        let named = |name: &String| {
            if !self.is_paper() {
                let candidates = self.candidates.unwrap_or(Contender::CANDIDATES);
                return Contender::named(name, candidates, self.seed);
            }
            let name = name.trim().to_ascii_lowercase();
            let most =
                search_space(&name, 0).map_or(Contender::CANDIDATES, |it| it.len() * 95 / 100);
            let own = if name == "kriging" { "paper-kriging" } else { &name };
            let contender = Contender::named(own, self.candidates.unwrap_or(most), self.seed)?;
            Ok(contender.renamed(&name).inner_folds(5).unbounded())
        };
        let mut all = names.iter().map(named).collect::<Result<Vec<_>>>()?;
        all.extend(self.others.iter().cloned());
        Error::require(!all.is_empty(), "the number of models", 0, "at least 1")?;
        for (at, name) in all.iter().map(Contender::name).enumerate() {
            let is_new = all[..at].iter().all(|earlier| earlier.name() != name);
            Error::require(is_new, "a model's name", name, "given only once")?;
        }
        Ok(all)
    }

    /// Runs the comparison on the samples' one variable.
    ///
    /// # Errors
    /// Fewer than 20 samples, a constant grade, folds that cannot be made, those of
    /// [`contenders`](Self::contenders), cancellation, or a model's failure, under its name.
    pub fn run(
        &self,
        samples: &Samples,
        covariates: &Covariates,
        monitor: Monitor<'_>,
    ) -> Result<Compared> {
        let training = samples.training()?;
        let (grades, found) = (training.single_target()?, training.row_count());
        covariates.check(found)?;
        if found < MIN_SAMPLES {
            return Err(Error::TooFewRows { what: "a comparison", needed: MIN_SAMPLES, found });
        }
        if grades.iter().all(|&grade| grade == grades[0]) {
            return Err(Error::other(format!("every value is {}: nothing to estimate", grades[0])));
        }
        let (contenders, plans) = (self.contenders(found)?, self.plans(&training)?);
        let fits = contenders.len() * plans.iter().map(|plan| plan.folds.len()).sum::<usize>();
        let task = monitor.task("models fitted", fits);
        let scores_training = self.is_paper() && self.given.is_none();
        let job = Job { training: &training, covariates, task, scores_training };
        let (mut runs, mut tables) = (Vec::new(), None);
        for plan in &plans {
            let (run, fitted) = job.run(&contenders, plan)?;
            if scores_training {
                tables = Some(Tables::new(samples, &plan.folds[0], &run, &fitted)?);
            }
            runs.push(run);
        }
        Ok(Compared { notes: self.notes(&training, &plans[0]), runs, tables })
    }

    fn plans(&self, training: &Training<'_>) -> Result<Vec<Plan>> {
        let plan = |kind, holding, splitter: Splitter| {
            let folds = splitter.seed(self.seed).split(training)?;
            let fewest = folds.iter().map(|fold| fold.train.len()).min().unwrap_or(0);
            Error::require_enough(
                "learning from what is left when a fold or a hole is held out",
                2,
                fewest,
            )?;
            Ok(Plan { kind, holding, folds })
        };
        let random =
            |splitter: Splitter| plan(Folds::Random, Holding::Samples, splitter.ignore_groups());
        let k_folds = Splitter::up_to_k_folds(self.folds);
        if let Some(given) = &self.given {
            let holding = Holding::like(training, given);
            let own = plan(Folds::Given, holding, Splitter::given(given.clone()));
            let beside = self.random_folds == Some(true) && !self.is_paper();
            return [own].into_iter().chain(beside.then(|| random(k_folds))).collect();
        }
        if self.is_paper() {
            return Ok(vec![random(Splitter::hold_out(0.15))?]);
        }
        let holding = Holding::strictest(training);
        let strict = match holding {
            Holding::Holes => Some(plan(Folds::Holes, holding, k_folds.clone())),
            Holding::Squares(side) => {
                let squares = Splitter::spatial_blocks(self.folds, side, 0.0).ignore_groups();
                Some(plan(Folds::Blocks, holding, squares))
            }
            Holding::Samples => None,
        };
        let beside =
            (self.random_folds != Some(false) || strict.is_none()).then(|| random(k_folds));
        strict.into_iter().chain(beside).collect()
    }

    fn notes(&self, training: &Training<'_>, first: &Plan) -> Vec<String> {
        let mut notes = Vec::new();
        match first.holding {
            Holding::Squares(side) => notes.push(format!(
                "there are no holes to hold out, so squares of side {} are",
                orelab_report::format_number(side)
            )),
            Holding::Samples if training.groups().is_some() => notes.push(
                "held-out samples have neighbours of their own hole in training, so these scores \
                 are better than a new hole would see"
                    .to_owned(),
            ),
            Holding::Samples if !self.is_paper() => notes.push(
                "the samples lie at too few places to hold out squares of ground, so these scores \
                 are better than new ground would see"
                    .to_owned(),
            ),
            _ => {}
        }
        if self.names.is_none() && training.row_count() > MAX_SVR_SAMPLES {
            notes.push(format!("above {MAX_SVR_SAMPLES} samples, svr runs only if it is named"));
        }
        notes
    }
}

struct Plan {
    kind: Folds,
    holding: Holding,
    folds: Vec<Fold>,
}

struct Job<'a> {
    training: &'a Training<'a>,
    covariates: &'a Covariates,
    task: Task<'a>,
    scores_training: bool,
}

/// One model on one fold.
struct Attempt {
    prediction: Prediction,
    choice: String,
    fitted: Option<Scores>,
}

impl Job<'_> {
    fn attempt(&self, contender: &Contender, fold: &Fold) -> Result<Attempt> {
        let seen = self.training.select(&fold.train)?;
        let model = contender.train_with(&seen, &self.covariates.select(&fold.train))?;
        let prediction = model.predict(&self.training.features().select(Axis(0), &fold.test))?;
        let fitted =
            || Scores::new(&seen.single_target()?, &model.predict(&seen.features())?.estimates());
        let fitted = self.scores_training.then(fitted).transpose()?;
        let kriging = model.model().downcast_ref::<KrigingModel>();
        let choice = kriging.map_or(model.choice().to_owned(), |it| it.variograms()[0].to_string());
        self.task.advance(1)?;
        Ok(Attempt { prediction, choice, fitted })
    }

    /// Also gives any scores on the training samples.
    fn run(&self, contenders: &[Contender], plan: &Plan) -> Result<(Run, Vec<Scores>)> {
        let on_folds = |contender: &Contender| {
            let contender = contender.clone().holding(plan.holding);
            let attempt = |fold: &Fold| self.attempt(&contender, fold);
            match on_each_fold(&plan.folds, self.training.row_count(), Monitor::default(), attempt)
            {
                Err(Error::Cancelled(cancelled)) => Err(cancelled.into()),
                Err(error) => Err(Error::other(format!("{}: {error}", contender.name()))),
                attempts => attempts,
            }
        };
        let all: Vec<Result<Vec<Attempt>>> =
            contenders.par_iter().with_max_len(1).map(on_folds).collect();
        let (mut runs, mut intervals, mut choices, mut fitted) = (vec![], vec![], vec![], vec![]);
        for (contender, attempts) in contenders.iter().zip(all) {
            let attempts = attempts?;
            let join = |column: usize| -> Array1<f64> {
                attempts
                    .iter()
                    .flat_map(|it| it.prediction.values.column(column))
                    .copied()
                    .collect()
            };
            let estimates = |Attempt { prediction, .. }: &Attempt| {
                Prediction::new(prediction.values.slice(s![.., ..1]).to_owned())
                    .with_statuses(prediction.statuses.clone())
            };
            let parts: Vec<Prediction> = attempts.iter().map(estimates).collect();
            let held_out = CrossValidation::from_folds(self.training, &plan.folds, &parts)?;
            let (lower, upper) = (join(1), join(2));
            let coverage = interval_coverage(&held_out.observed.column(0), &lower, &upper)?;
            intervals.push(PredictionIntervals { lower, upper, coverage });
            runs.push((contender.name().to_owned(), held_out));
            fitted.extend(attempts.iter().filter_map(|attempt| attempt.fitted));
            choices.push(attempts.into_iter().map(|attempt| attempt.choice).collect());
        }
        let comparison = Comparison::new(runs, several_holes(self.training))?;
        Ok((Run { folds: plan.kind, comparison, intervals, choices }, fitted))
    }
}

impl fmt::Display for Compared {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(tables) = &self.tables {
            return tables.fmt(f);
        }
        let run = |run: &Run| format!("{}\n{}", run.folds.title(), run.comparison);
        f.write_str(&self.runs.iter().map(run).collect::<Vec<_>>().join("\n"))
    }
}
