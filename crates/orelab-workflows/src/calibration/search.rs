//! The default regression: an average of candidates, chosen afresh inside every fold.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};
use orelab_core::{BoxedRegressor, Monitor, Regressor, Result, Training};
use orelab_validation::{Fold, Splitter, cross_validate};
use rayon::prelude::*;

use super::average::{Average, Member, Warp, floor_of, greedy_weights};
use super::learner::{kernel_ridge, on_z_scores};
use super::nested::{self, Trials};
use super::view::View;
use super::{Learner, Regression, outliers};

/// The folds within a training set, for learners that have no closed form for leaving out.
const INNER_FOLDS: usize = 3;
/// The views that such a learner tries, unless kernel ridge is there to try them all.
const VIEWS_WITHOUT_KERNEL: usize = 4;

/// Targets that are known for the same spectra, and so can share their work.
pub(super) struct Problem<'a> {
    pub views: &'a [View],
    /// Each view of the spectra.
    pub features: &'a [Array2<f64>],
    /// A column per target.
    pub assays: ArrayView2<'a, f64>,
    pub samples: &'a [usize],
    pub folds: &'a [Fold],
    pub learners: &'a [Learner],
    /// The most members of an average.
    pub most_members: usize,
    pub seed: u64,
}

/// One choice of a model for one target: in a fold or, with no test rows, for delivery.
pub(super) struct Round {
    pub target: usize,
    pub fold: usize,
    pub train: Vec<usize>,
    pub test: Vec<usize>,
    /// Taken out of `train`.
    pub outliers: Vec<usize>,
}

/// The outcome for one target. Rows count within the problem.
pub(super) struct Searched {
    pub model: Average,
    pub held_out: Regression,
    /// Those left out of the delivered model.
    pub outliers: Vec<usize>,
}

struct Candidate {
    learner: Learner,
    view: usize,
    warp: Warp,
    regressor: BoxedRegressor,
    /// For each training row, from a fit without its sample.
    left_out: Array1<f64>,
    /// For each test row, where that came free.
    held_out: Option<Array1<f64>>,
}

enum Answer {
    HeldOut(Array1<f64>),
    Delivered(Vec<Member>),
}

impl Problem<'_> {
    /// Searches for each target.
    pub fn search(&self, monitor: Monitor<'_>) -> Result<Vec<Searched>> {
        let has_kernel = self.learners.contains(&Learner::KernelRidge);
        let kernel_views = &self.features[..if has_kernel { self.features.len() } else { 0 }];
        let task = monitor.task("views", 2 * (1 + kernel_views.len()));
        let mut rounds = self.rounds();
        let pilot = nested::trials(self, &self.features[..1], &rounds, &task)?.concat();
        for (round, trials) in rounds.iter_mut().zip(pilot) {
            let observed = self.assays.column(round.target);
            let Some((warp, trial)) = Warp::candidates(observed).iter().zip(trials).next_back()
            else {
                continue;
            };
            let predicted = trial.predictions.mapv(|value| warp.undo(value));
            round.outliers = outliers::among(&round.train, observed, predicted.view());
            round.train.retain(|row| !round.outliers.contains(row));
        }
        let trials = nested::trials(self, kernel_views, &rounds, &task)?;

        let task = monitor.task("folds", rounds.len());
        let answer = |(at, round)| {
            let mut candidates = self.kernel_candidates(round, &trials, at);
            candidates.extend(self.other_candidates(round, has_kernel)?);
            let answer = self.answer(round, candidates)?;
            task.advance(1)?;
            Ok(answer)
        };
        let answers: Vec<Result<Answer>> =
            rounds.par_iter().enumerate().with_max_len(1).map(answer).collect();

        let (mut searched, mut predicted) = (Vec::new(), Array1::zeros(self.assays.nrows()));
        for (round, answer) in rounds.into_iter().zip(answers) {
            match answer? {
                Answer::HeldOut(values) => {
                    round.test.iter().zip(values).for_each(|(&row, value)| predicted[row] = value);
                }
                // A target's last round.
                Answer::Delivered(members) => {
                    let observed = self.assays.column(round.target);
                    let model =
                        Average::new(members, floor_of(observed), observed, predicted.view())?;
                    let rows = (0..observed.len()).collect();
                    let held_out =
                        Regression::new(&model, rows, observed.to_owned(), predicted.clone())?;
                    searched.push(Searched { model, held_out, outliers: round.outliers });
                }
            }
        }
        Ok(searched)
    }

    fn rounds(&self) -> Vec<Round> {
        let everything = Fold { train: (0..self.assays.nrows()).collect(), test: Vec::new() };
        let mut rounds = Vec::new();
        for target in 0..self.assays.ncols() {
            for (fold, Fold { train, test }) in
                self.folds.iter().chain([&everything]).cloned().enumerate()
            {
                rounds.push(Round { target, fold, train, test, outliers: Vec::new() });
            }
        }
        rounds
    }

    fn kernel_candidates(&self, round: &Round, trials: &[Trials], at: usize) -> Vec<Candidate> {
        let warps = Warp::candidates(self.assays.column(round.target));
        let mut candidates = Vec::new();
        for (view, trials) in trials.iter().enumerate() {
            for (&warp, trial) in warps.iter().zip(&trials[at]) {
                let of = |rows: &[usize]| {
                    rows.iter().map(|&row| warp.undo(trial.predictions[row])).collect()
                };
                candidates.push(Candidate {
                    learner: Learner::KernelRidge,
                    view,
                    warp,
                    regressor: on_z_scores(
                        kernel_ridge(self.features[view].ncols()).ridge(trial.ridge),
                    ),
                    left_out: of(&round.train),
                    held_out: Some(of(&round.test)),
                });
            }
        }
        candidates
    }

    fn other_candidates(&self, round: &Round, has_kernel: bool) -> Result<Vec<Candidate>> {
        let (views, warps) = match has_kernel {
            true => (1, &[Warp::Plain][..]),
            false => (VIEWS_WITHOUT_KERNEL, Warp::candidates(self.assays.column(round.target))),
        };
        let mut candidates = Vec::new();
        for (view, features) in self.features.iter().enumerate().take(views) {
            for &warp in warps {
                for &learner in self.learners.iter().filter(|&&it| it != Learner::KernelRidge) {
                    let regressor = learner.regressor(features.ncols(), self.seed);
                    let inner = self.with_training(round, view, warp, |training| {
                        let folds =
                            Splitter::up_to_k_folds(INNER_FOLDS).seed(self.seed).split(training)?;
                        cross_validate(&regressor, training, &folds)
                    })?;
                    let mut left_out = Array1::zeros(round.train.len());
                    for (&row, &value) in inner.rows.iter().zip(inner.predicted.estimates()) {
                        left_out[row] = warp.undo(value);
                    }
                    candidates.push(Candidate {
                        learner,
                        view,
                        warp,
                        regressor,
                        left_out,
                        held_out: None,
                    });
                }
            }
        }
        Ok(candidates)
    }

    fn answer(&self, round: &Round, candidates: Vec<Candidate>) -> Result<Answer> {
        let observed = self.assays.column(round.target);
        let weights = self.weights(&candidates, observed.select(Axis(0), &round.train).view());
        let picked = candidates.into_iter().zip(weights).filter(|&(_, weight)| weight > 0.0);
        let fit = |it: &Candidate| {
            self.with_training(round, it.view, it.warp, |training| it.regressor.train(training))
        };
        if round.test.is_empty() {
            let member = |(it, weight): (Candidate, f64)| {
                let (learner, view) = (it.learner, self.views[it.view].clone());
                Ok(Member { learner, view, warp: it.warp, weight, model: fit(&it)? })
            };
            return picked.map(member).collect::<Result<_>>().map(Answer::Delivered);
        }
        let mut sums = Array1::zeros(round.test.len());
        for (mut candidate, weight) in picked {
            let values = match candidate.held_out.take() {
                Some(values) => values,
                None => {
                    let test = self.features[candidate.view].select(Axis(0), &round.test);
                    fit(&candidate)?.predict(&test)?.estimates().mapv(|it| candidate.warp.undo(it))
                }
            };
            sums.scaled_add(weight, &values);
        }
        let floor = floor_of(observed);
        Ok(Answer::HeldOut(sums.mapv_into(|sum: f64| sum.max(floor))))
    }

    fn weights(&self, candidates: &[Candidate], observed: ArrayView1<'_, f64>) -> Vec<f64> {
        let shape = (candidates.len(), observed.len());
        let errors =
            Array2::from_shape_fn(shape, |(at, row)| candidates[at].left_out[row] - observed[row]);
        greedy_weights(&errors, self.most_members)
    }

    fn with_training<T>(
        &self,
        round: &Round,
        view: usize,
        warp: Warp,
        work: impl FnOnce(&Training<'_>) -> Result<T>,
    ) -> Result<T> {
        let values = self.assays.column(round.target).mapv(|value| warp.apply(value));
        let all = Training::new(&self.features[view], &values)?.with_groups(self.samples)?;
        work(&all.select(&round.train)?)
    }
}
