use fearless_simd::Level;
use ndarray::{Array2, ArrayView2, Zip};
use orelab_core::{Error, FittedRegressor, Prediction, Regressor, Result, Task, Training};
use orelab_validation::{Fold, Splitter};
use serde::{Deserialize, Serialize};

use super::GradientBoosting;
use super::bins::Binned;
use super::rounds::Rounds;
use crate::trees::ensemble::{check_size, normalise, sum_leaves, validate};
use crate::trees::tree::Tree;

/// A histogram takes 4 kB a feature, and each level of a growing tree holds one.
const MAX_FEATURES: usize = 50_000;

/// A fitted [`GradientBoosting`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GradientBoostingModel {
    parameters: GradientBoosting,
    importances: Vec<f64>,
    targets: Vec<Boosted>,
}

/// The model of one target.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Boosted {
    mean: f64,
    #[serde(with = "crate::trees::saved")]
    trees: Vec<Tree>,
}

impl GradientBoostingModel {
    /// The parameters that it was fitted with.
    pub fn parameters(&self) -> &GradientBoosting {
        &self.parameters
    }

    /// Each feature's share of the splits' total gain, averaged over the targets. They sum to 1, or
    /// are all 0 if no tree has a split.
    pub fn importances(&self) -> &[f64] {
        &self.importances
    }

    /// The number of trees for each target, which early stopping may have lowered.
    pub fn tree_counts(&self) -> Vec<usize> {
        self.targets.iter().map(|target| target.trees.len()).collect()
    }
}

impl Regressor for GradientBoosting {
    type Model = GradientBoostingModel;

    fn train(&self, training: &Training<'_>) -> Result<Self::Model> {
        self.check()?;
        check_size(self.trees, training.features())?;
        let (size, limit) = (training.features().ncols(), MAX_FEATURES);
        if size > limit {
            let advice = "resample the bands, or use a forest";
            return Err(Error::TooLarge { what: "the number of features", size, limit, advice });
        }
        // Entering the pool once saves waking it for every tree.
        rayon::scope(|_| self.boost(training, Level::new()))
    }
}

impl GradientBoosting {
    pub(super) fn boost(
        &self,
        training: &Training<'_>,
        level: Level,
    ) -> Result<GradientBoostingModel> {
        let hold_out = Splitter::hold_out(self.validation_share).seed(self.seed);
        let fold =
            if self.early_stopping.is_some() { hold_out.split(training)?.pop() } else { None };
        let binned = Binned::new(training.features(), self.max_bins);
        let all = Vec::from_iter(0..training.row_count());
        let (mut targets, mut importances) = (Vec::new(), vec![0.0; binned.edges.len()]);
        for target in training.targets().columns() {
            let mut count = self.trees;
            if let (Some(patience), Some(Fold { train, test })) = (self.early_stopping, &fold) {
                let trial = Rounds::new(self, &binned, target, [train, test], level);
                let task = training.monitor().task("early stopping", self.trees);
                count = self.best_count(trial, patience, &task)?;
            }
            let mut rounds = Rounds::new(self, &binned, target, [&all, &[]], level);
            let task = training.monitor().task("trees", count);
            for _ in 0..count {
                rounds.add_tree();
                task.advance(1)?;
            }
            let (mean, trees, gains) = rounds.finish()?;
            importances.iter_mut().zip(gains).for_each(|(total, gain)| *total += gain);
            targets.push(Boosted { mean, trees });
        }
        normalise(&mut importances);
        Ok(GradientBoostingModel { parameters: self.clone(), importances, targets })
    }

    fn best_count(&self, mut trial: Rounds<'_>, patience: usize, task: &Task<'_>) -> Result<usize> {
        let (mut best_count, mut least_error) = (1, f64::INFINITY);
        for count in 1..=self.trees {
            trial.add_tree();
            task.advance(1)?;
            let error = trial.held_out_error();
            if error < least_error {
                (best_count, least_error) = (count, error);
            } else if count - best_count >= patience {
                break;
            }
        }
        Ok(best_count)
    }
}

#[typetag::serde(name = "gradient_boosting")]
impl FittedRegressor for GradientBoostingModel {
    fn feature_count(&self) -> usize {
        self.importances.len()
    }

    fn target_count(&self) -> usize {
        self.targets.len()
    }

    fn predict_checked(&self, rows: ArrayView2<'_, f64>) -> Result<Prediction> {
        let mut values = Array2::zeros((rows.nrows(), self.targets.len()));
        for (column, Boosted { mean, trees }) in values.columns_mut().into_iter().zip(&self.targets)
        {
            let sums = sum_leaves(trees, rows, 1);
            Zip::from(column).and(sums.column(0)).for_each(|value, sum| *value = mean + sum);
        }
        Ok(Prediction::new(values))
    }

    fn validate(&self) -> Result<()> {
        Error::require_intact(!self.targets.is_empty(), "it has no targets")?;
        self.targets.iter().try_for_each(|target| validate(&target.trees, self.feature_count(), 1))
    }
}
