//! The copper-mapping paper's comparison of four networks.

use orelab_core::{BoxedRegressor, Regressor, Result, Training};
use orelab_learn::{Elm, RbfNetwork};
use orelab_validation::metrics::Scores;
use orelab_validation::{Splitter, cross_validate};
use serde::{Deserialize, Serialize};

use super::learner::back_propagation;

pub(super) const FOLDS: usize = 5;
pub(super) const REPEATS: usize = 10;
pub(super) const HIDDEN: usize = 20;

/// How one network did over repeated folds. Every repeat has new folds and new random weights.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct NetworkScores {
    /// The network.
    pub name: String,
    /// The pooled held-out scores of each repeat.
    pub repeats: Vec<Scores>,
}

type Build = fn(u64) -> BoxedRegressor;

const NETWORKS: [(&str, Build); 5] = [
    ("BN-ELM, with a ridge", |seed| Elm::batch_normalised().hidden(HIDDEN).seed(seed).boxed()),
    ("BN-ELM", |seed| Elm::paper().hidden(HIDDEN).seed(seed).boxed()),
    ("ELM", |seed| Elm::paper().batch_norm(false).hidden(HIDDEN).seed(seed).boxed()),
    ("Back-propagation", |seed| back_propagation(seed).hidden(HIDDEN).boxed()),
    ("RBF", |seed| RbfNetwork::new().hidden(HIDDEN).seed(seed).boxed()),
];

/// Scores every network on the same folds.
pub(super) fn compare(training: &Training<'_>, seed: u64) -> Result<Vec<NetworkScores>> {
    let mut all =
        NETWORKS.map(|(name, _)| NetworkScores { name: name.into(), repeats: Vec::new() });
    for seed in (0..REPEATS as u64).map(|repeat| seed.wrapping_add(repeat)) {
        let folds = Splitter::up_to_k_folds(FOLDS).seed(seed).split(training)?;
        for (scores, (_, build)) in all.iter_mut().zip(NETWORKS) {
            scores.repeats.push(cross_validate(&build(seed), training, &folds)?.scores(0)?);
        }
    }
    Ok(all.into())
}
