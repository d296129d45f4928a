use orelab_core::{Error, Result};
use serde::{Deserialize, Serialize};

use super::bins::BINS;

/// Trees grow by recursion, with a histogram held at each level.
const MAX_DEPTH: usize = 32;

/// How each new tree joins the earlier ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Booster {
    /// It corrects them all.
    #[default]
    Gbtree,
    /// It corrects them with some dropped at random, then shares the dropped trees' weight
    /// (Rashmi and Gilad-Bachrach 2015, with XGBoost's `tree` normalisation).
    Dart,
}

/// Gradient-boosted regression trees with XGBoost's objective (Chen and Guestrin 2016).
///
/// Starting from the mean, each tree lowers half the squared error, plus `lambda / 2` times each
/// leaf's squared value, plus `alpha` times its absolute value. Splits are sought between up to 256
/// bins of equal count, whose edges keep full precision. Each target gets its own trees.
///
/// Parameters are checked when fitting, and serialised under the names of their methods.
///
/// ```
/// use orelab_core::ndarray::{Array2, array};
/// use orelab_core::{FittedRegressor, Regressor};
/// use orelab_learn::GradientBoosting;
///
/// let depth = Array2::from_shape_fn((100, 1), |(row, _)| row as f64);
/// let grade = depth.column(0).mapv(|depth| 62.0 - 0.2 * depth);
/// let model = GradientBoosting::new().trees(200).max_depth(4).fit(&depth, &grade)?;
/// assert!((model.predict(&array![[50.0]])?.estimates()[0] - 52.0).abs() < 0.1);
/// # Ok::<(), orelab_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[must_use]
pub struct GradientBoosting {
    pub(super) trees: usize,
    pub(super) learning_rate: f64,
    pub(super) max_depth: usize,
    pub(super) min_child_weight: f64,
    pub(super) lambda: f64,
    pub(super) alpha: f64,
    pub(super) gamma: f64,
    pub(super) subsample: f64,
    pub(super) column_subsample: f64,
    pub(super) max_bins: usize,
    pub(super) booster: Booster,
    pub(super) drop_rate: f64,
    pub(super) skip_drop: f64,
    pub(super) early_stopping: Option<usize>,
    pub(super) validation_share: f64,
    pub(super) seed: u64,
}

impl Default for GradientBoosting {
    fn default() -> Self {
        Self {
            trees: 100,
            learning_rate: 0.1,
            max_depth: 6,
            min_child_weight: 1.0,
            lambda: 1.0,
            alpha: 0.0,
            gamma: 0.0,
            subsample: 1.0,
            column_subsample: 1.0,
            max_bins: BINS,
            booster: Booster::Gbtree,
            drop_rate: 0.1,
            skip_drop: 0.0,
            early_stopping: None,
            validation_share: 0.2,
            seed: 0,
        }
    }
}

impl GradientBoosting {
    /// 100 trees of depth 6, at a learning rate of 0.1.
    pub fn new() -> Self {
        Self::default()
    }

    /// The number of trees per target, from 1 to a million; with early stopping, the most.
    /// Default 100.
    pub fn trees(self, trees: usize) -> Self {
        Self { trees, ..self }
    }

    /// The share of each tree's correction that is applied, above 0 and at most 1. Default 0.1.
    pub fn learning_rate(self, learning_rate: f64) -> Self {
        Self { learning_rate, ..self }
    }

    /// The most splits between the root and a leaf, from 1 to 32. Default 6.
    pub fn max_depth(self, max_depth: usize) -> Self {
        Self { max_depth, ..self }
    }

    /// The least weight in a leaf. Under squared error each sample weighs 1. Default 1.
    pub fn min_child_weight(self, min_child_weight: f64) -> Self {
        Self { min_child_weight, ..self }
    }

    /// The L2 penalty: a leaf is shrunk as if it held this many more residuals of 0. Default 1.
    pub fn lambda(self, lambda: f64) -> Self {
        Self { lambda, ..self }
    }

    /// The L1 penalty, in the target's unit: a leaf's summed residual is brought this much nearer
    /// to 0. Default 0.
    pub fn alpha(self, alpha: f64) -> Self {
        Self { alpha, ..self }
    }

    /// The least fall in penalised squared error that earns a split, in the target's unit squared.
    /// Default 0.
    pub fn gamma(self, gamma: f64) -> Self {
        Self { gamma, ..self }
    }

    /// The chance that a sample takes part in each tree, above 0 and at most 1. Default 1.
    pub fn subsample(self, subsample: f64) -> Self {
        Self { subsample, ..self }
    }

    /// The share of the features drawn for each tree, above 0 and at most 1. It is rounded down, to
    /// no fewer than one. Default 1.
    pub fn column_subsample(self, column_subsample: f64) -> Self {
        Self { column_subsample, ..self }
    }

    /// The most bins per feature, from 2 to 256. Default 256.
    pub fn max_bins(self, max_bins: usize) -> Self {
        Self { max_bins, ..self }
    }

    /// Plain boosting, which is the default, or DART.
    pub fn booster(self, booster: Booster) -> Self {
        Self { booster, ..self }
    }

    /// In DART, the chance that each earlier tree is dropped in a round. Default 0.1.
    pub fn drop_rate(self, drop_rate: f64) -> Self {
        Self { drop_rate, ..self }
    }

    /// In DART, the chance that a round drops nothing. Default 0.
    pub fn skip_drop(self, skip_drop: f64) -> Self {
        Self { skip_drop, ..self }
    }

    /// Chooses the number of trees on held-out samples, giving up after `patience` rounds that do
    /// not lower their error, then fits that many on all the samples. If the training data have
    /// groups, whole groups are held out. Off by default.
    pub fn early_stopping(self, patience: usize) -> Self {
        Self { early_stopping: Some(patience), ..self }
    }

    /// The share that early stopping holds out, between 0 and 1. Default 0.2.
    pub fn validation_share(self, validation_share: f64) -> Self {
        Self { validation_share, ..self }
    }

    /// The seed of subsampling, dropping, holding out and ties between features. Default 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    pub(super) fn check(&self) -> Result<()> {
        for (name, value, least, most) in
            [("max_depth", self.max_depth, 1, MAX_DEPTH), ("max_bins", self.max_bins, 2, BINS)]
        {
            let allowed = format_args!("from {least} to {most}");
            Error::require((least..=most).contains(&value), name, value, allowed)?;
        }
        for (name, value) in [
            ("learning_rate", self.learning_rate),
            ("subsample", self.subsample),
            ("column_subsample", self.column_subsample),
        ] {
            Error::require(value > 0.0 && value <= 1.0, name, value, "above 0 and at most 1")?;
        }
        for (name, value) in [
            ("min_child_weight", self.min_child_weight),
            ("lambda", self.lambda),
            ("alpha", self.alpha),
            ("gamma", self.gamma),
        ] {
            Error::require(
                value.is_finite() && value >= 0.0,
                name,
                value,
                "finite, and 0 or more",
            )?;
        }
        for (name, value) in [("drop_rate", self.drop_rate), ("skip_drop", self.skip_drop)] {
            Error::require((0.0..=1.0).contains(&value), name, value, "from 0 to 1")?;
        }
        let share = self.validation_share;
        Error::require(share > 0.0 && share < 1.0, "validation_share", share, "between 0 and 1")?;
        Error::require(self.early_stopping != Some(0), "early_stopping", 0, "at least 1")
    }
}
