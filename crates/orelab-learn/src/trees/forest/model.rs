use fearless_simd::Level;
use ndarray::{Array2, Array3, ArrayRef2, ArrayView2, Axis};
use orelab_core::{Classification, Classifier, FittedClassifier, FittedRegressor, Regressor};
use orelab_core::{Error, Labels, Prediction, Result, Training};
use orelab_validation::metrics::{ConfusionMatrix, Scores};
use serde::{Deserialize, Serialize};

use super::forest_kind::{self, Kind, Numeric};
use super::grow::grow_trees;
use super::out_of_bag::{self, OutOfBag};
use super::quantiles::KeptSamples;
use super::{Forest, RandomForestClassifier};
use crate::trees::ensemble::{check_size, sum_leaves, validate};
use crate::trees::tree::Tree;

/// Samples times classes. Each thread and each tree holds about this many numbers.
const MAX_CLASS_CELLS: usize = 1 << 28;

/// A fitted [`RandomForest`](super::RandomForest).
pub type RandomForestModel = ForestModel<forest_kind::Regression>;
/// Fitted [`ExtraTrees`](super::ExtraTrees).
pub type ExtraTreesModel = ForestModel<forest_kind::Randomised>;
/// A fitted [`RandomForestClassifier`].
pub type RandomForestClassifierModel = ForestModel<forest_kind::Classification>;

/// A fitted [`Forest`] of any kind.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound = "K: Kind")]
pub struct ForestModel<K> {
    parameters: Forest<K>,
    outputs: usize,
    importances: Vec<f64>,
    out_of_bag: Option<OutOfBag>,
    samples: Option<KeptSamples>,
    #[serde(with = "crate::trees::saved")]
    trees: Vec<Tree>,
}

impl<K: Kind> ForestModel<K> {
    /// The parameters that it was fitted with.
    pub fn parameters(&self) -> &Forest<K> {
        &self.parameters
    }

    /// Each feature's share of the fall in squared error or Gini impurity, averaged over the trees.
    /// They sum to 1, or are all 0 if no tree has a split.
    ///
    /// They come from the training data, and favour features with many distinct values.
    pub fn importances(&self) -> &[f64] {
        &self.importances
    }

    /// The score that [`Forest::out_of_bag`] asked for.
    pub fn out_of_bag(&self) -> Option<&OutOfBag> {
        self.out_of_bag.as_ref()
    }

    /// The number of leaves in all the trees, which sets the model's size.
    pub fn leaf_count(&self) -> usize {
        self.trees.iter().map(Tree::leaf_count).sum()
    }

    /// `score` is given the out-of-bag rows and their predictions.
    fn fit(
        parameters: &Forest<K>,
        training: &Training<'_, impl Sized>,
        targets: ArrayView2<'_, f64>,
        score: impl FnOnce(&[usize], Array2<f64>) -> Result<f64>,
    ) -> Result<Self> {
        let (features, outputs) = (training.features(), targets.ncols());
        parameters.check()?;
        check_size(parameters.trees, features)?;
        let (trees, importances) =
            grow_trees(parameters, features, targets, training.monitor(), Level::new())?;
        let out_of_bag = parameters.out_of_bag.then(|| -> Result<_> {
            let (rows, means) =
                out_of_bag::predictions(&trees, parameters.seed, features, outputs)?;
            Ok(OutOfBag {
                score: score(&rows, means)?,
                unscored: training.row_count() - rows.len(),
            })
        });
        let out_of_bag = out_of_bag.transpose()?;
        let samples = parameters.keep_samples.then(|| KeptSamples::new(features, targets));
        let parameters = parameters.clone();
        Ok(Self { parameters, outputs, importances, out_of_bag, samples, trees })
    }

    fn means(&self, rows: ArrayView2<'_, f64>) -> Array2<f64> {
        sum_leaves(&self.trees, rows, self.outputs) / self.trees.len() as f64
    }

    fn check_intact(&self) -> Result<()> {
        let (features, outputs) = (self.importances.len(), self.outputs);
        validate(&self.trees, features, outputs)?;
        self.samples.iter().try_for_each(|samples| samples.validate(features, outputs))
    }
}

impl<K: Numeric> ForestModel<K> {
    /// Quantiles of each target at each row (Meinshausen 2006), indexed by row, target and level.
    ///
    /// Each tree spreads an equal weight over the training samples in the row's leaf. A quantile is
    /// the least training value at which the summed weight reaches its level. Leaves of five samples
    /// or more give steadier intervals than the default of one. A row that is not finite gets NaN.
    ///
    /// # Errors
    /// If the forest was fitted without [`Forest::keep_samples`], a level is outside 0 to 1, or the
    /// width is not the training data's.
    ///
    /// ```
    /// use orelab_core::Regressor;
    /// use orelab_core::ndarray::{Array1, Array2, array};
    /// use orelab_learn::RandomForest;
    ///
    /// let (x, y) = (Array2::zeros((100, 1)), Array1::range(1.0, 101.0, 1.0));
    /// let model = RandomForest::new().keep_samples(true).fit(&x, &y)?;
    /// let bounds = model.predict_quantiles(&array![[0.0]], &[0.05, 0.95])?;
    /// assert_eq!(bounds, array![[[5.0, 95.0]]]);
    /// # Ok::<(), orelab_core::Error>(())
    /// ```
    pub fn predict_quantiles(&self, rows: &ArrayRef2<f64>, levels: &[f64]) -> Result<Array3<f64>> {
        let samples = self.samples.as_ref().ok_or_else(|| Error::Parameter {
            name: "keep_samples",
            value: false.to_string(),
            requirement: "true when fitting, to predict quantiles".to_owned(),
        })?;
        for level in levels {
            Error::require(
                (0.0..=1.0).contains(level),
                "a quantile's level",
                level,
                "from 0 to 1",
            )?;
        }
        Error::require_columns("features", self.importances.len(), rows.ncols())?;
        Ok(samples.quantiles(&self.trees, rows, levels))
    }
}

impl<K: Numeric> Regressor for Forest<K>
where
    ForestModel<K>: FittedRegressor,
{
    type Model = ForestModel<K>;

    fn train(&self, training: &Training<'_>) -> Result<Self::Model> {
        ForestModel::fit(self, training, training.targets(), |rows, predicted| {
            let observed = training.targets().select(Axis(0), rows);
            let pairs = observed.columns().into_iter().zip(predicted.columns());
            let scores =
                pairs.map(|(observed, predicted)| Ok(Scores::new(&observed, &predicted)?.r2));
            Ok(scores.sum::<Result<f64>>()? / observed.ncols() as f64)
        })
    }
}

impl Classifier for RandomForestClassifier {
    type Model = RandomForestClassifierModel;

    fn train(&self, training: &Training<'_, Labels<'_>>) -> Result<Self::Model> {
        Error::require(!self.keep_samples, "keep_samples", true, "false in a classifier")?;
        let (classes, shape) = (training.classes(), (training.row_count(), training.class_count()));
        let (size, limit) = (shape.0.saturating_mul(shape.1), MAX_CLASS_CELLS);
        if size > limit {
            let advice = "number the classes from 0 without gaps, or merge rare ones";
            return Err(Error::TooLarge { what: "samples times classes", size, limit, advice });
        }
        let indicators = Array2::from_shape_fn(shape, |(row, c)| f64::from(classes[row] == c));
        ForestModel::fit(self, training, indicators.view(), |rows, shares| {
            let chosen = Classification::from(Prediction::new(shares)).classes;
            let observed = Vec::from_iter(rows.iter().map(|&row| classes[row]));
            Ok(ConfusionMatrix::new(&observed, &chosen)?.accuracy())
        })
    }
}

// typetag registers concrete types only, so the two regressors cannot share one `impl`.
macro_rules! fitted_regressor {
    ($model:ty, $name:literal) => {
        #[typetag::serde(name = $name)]
        impl FittedRegressor for $model {
            fn feature_count(&self) -> usize {
                self.importances.len()
            }

            fn target_count(&self) -> usize {
                self.outputs
            }

            fn predict_checked(&self, rows: ArrayView2<'_, f64>) -> Result<Prediction> {
                Ok(Prediction::new(self.means(rows)))
            }

            fn validate(&self) -> Result<()> {
                self.check_intact()
            }
        }
    };
}

fitted_regressor!(RandomForestModel, "random_forest");
fitted_regressor!(ExtraTreesModel, "extra_trees");

#[typetag::serde(name = "random_forest_classifier")]
impl FittedClassifier for RandomForestClassifierModel {
    fn feature_count(&self) -> usize {
        self.importances.len()
    }

    fn class_count(&self) -> usize {
        self.outputs
    }

    fn probabilities_checked(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>> {
        Ok(self.means(rows))
    }

    fn validate(&self) -> Result<()> {
        self.check_intact()
    }
}
