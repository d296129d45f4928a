//! The regressors that a calibration can draw on.

use std::fmt;
use std::str::FromStr;

use orelab_core::{BoxedRegressor, Error, Regressor, Transform};
use orelab_learn::{Elm, KernelRidge, MaxFeatures, NeuralNetwork, Pipeline, Pls, RandomForest};
use orelab_learn::{RbfNetwork, ScaledTargets, StandardScaler, Svr};
use serde::{Deserialize, Serialize};

/// A family of models. Each sees its features as z-scores. It parses from the name that it prints.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Learner {
    /// `kernel-ridge`, with a Matérn-3/2 kernel.
    KernelRidge,
    /// `pls`: partial least squares, of up to 20 components.
    Pls,
    /// `forest`: 50 trees.
    Forest,
    /// `svr`: support vector regression.
    Svr,
    /// `bn-elm`: the batch-normalised extreme learning machine, with a ridge.
    BnElm,
    /// `elm`: the plain one, with a ridge.
    Elm,
    /// `network`: a back-propagation network.
    Network,
    /// `rbf-network`: a radial basis function network.
    RbfNetwork,
}

const NAMES: [(Learner, &str); 8] = [
    (Learner::KernelRidge, "kernel-ridge"),
    (Learner::Pls, "pls"),
    (Learner::Forest, "forest"),
    (Learner::Svr, "svr"),
    (Learner::BnElm, "bn-elm"),
    (Learner::Elm, "elm"),
    (Learner::Network, "network"),
    (Learner::RbfNetwork, "rbf-network"),
];

impl Learner {
    /// Those that a calibration tries unless it is given others.
    pub const DEFAULT: [Self; 5] =
        [Self::KernelRidge, Self::Pls, Self::Forest, Self::Svr, Self::BnElm];

    /// The regressor for so many features.
    pub(super) fn regressor(self, features: usize, seed: u64) -> BoxedRegressor {
        match self {
            Self::KernelRidge => on_z_scores(kernel_ridge(features)),
            Self::Pls => on_z_scores(Pls::new().folds(5).seed(seed)),
            Self::Forest => {
                let forest = RandomForest::new().trees(50).min_samples_leaf(3);
                forest.max_features(MaxFeatures::Sqrt).seed(seed).boxed()
            }
            Self::Svr => {
                on_z_scores(ScaledTargets::new(Svr::new().c(10.0).gamma(0.25 / features as f64)))
            }
            Self::BnElm => on_z_scores(Elm::batch_normalised().hidden(60).seed(seed)),
            Self::Elm => on_z_scores(Elm::new().hidden(60).seed(seed)),
            Self::Network => on_z_scores(back_propagation(seed)),
            Self::RbfNetwork => on_z_scores(RbfNetwork::new().hidden(60).seed(seed)),
        }
    }
}

/// Its length is three times the root mean square distance between so many z-scores.
pub(super) fn kernel_ridge(features: usize) -> KernelRidge {
    KernelRidge::new().length(3.0 * (2.0 * features as f64).sqrt())
}

/// With few samples an epoch is few steps, so they are longer than usual.
pub(super) fn back_propagation(seed: u64) -> NeuralNetwork {
    NeuralNetwork::new().hidden(20).learning_rate(0.01).seed(seed)
}

pub(super) fn on_z_scores(regressor: impl Regressor + 'static) -> BoxedRegressor {
    Pipeline::new([StandardScaler.boxed()], regressor).boxed()
}

impl fmt::Display for Learner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(NAMES[*self as usize].1)
    }
}

impl FromStr for Learner {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let found = NAMES.iter().find(|(_, name)| name.eq_ignore_ascii_case(text.trim()));
        found.map(|(learner, _)| *learner).ok_or_else(|| Error::Parameter {
            name: "the model",
            value: text.to_owned(),
            requirement: format!("one of {}", NAMES.map(|(_, name)| name).join(", ")),
        })
    }
}
