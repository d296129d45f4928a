use ndarray::{Array2, ArrayView2};
use orelab_core::{Classifier, Error, FittedClassifier, FittedRegressor, Labels, MAX_CLASSES};
use orelab_core::{Prediction, Regressor, Result, Training};
use orelab_numeric::neighbours::{Metric, NeighbourIndex, Search};
use serde::{Deserialize, Serialize};

use super::{Averaging, Measured};
use crate::learners::parameters::{builder, require_some};

/// How much each of the nearest samples counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Weighting {
    /// All alike.
    #[default]
    Uniform,
    /// By 1 / distance. Samples at the query itself share all the weight.
    Distance,
}

/// k-nearest-neighbour regression, for one target or several.
///
/// The search is exact, and of two equally near samples it takes the earlier. Nothing is scaled:
/// z-score features of different units first.
///
/// ```
/// use orelab_core::{FittedRegressor, Regressor, ndarray::array};
///
/// let knn = orelab_learn::Knn::new().neighbours(2);
/// let model = knn.fit(&array![[0.0], [1.0], [9.0]], &array![2.0, 4.0, 50.0])?;
/// assert_eq!(model.predict(&array![[0.2]])?.estimates()[0], 3.0);
/// # Ok::<(), orelab_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Knn {
    /// The samples to average; fitting needs at least as many. Default 5.
    pub neighbours: usize,
    /// Default [`Weighting::Uniform`].
    pub weights: Weighting,
    /// Default [`Metric::Euclidean`].
    pub metric: Metric,
}

impl Default for Knn {
    fn default() -> Self {
        Self { neighbours: 5, weights: Weighting::Uniform, metric: Metric::Euclidean }
    }
}

/// k-nearest-neighbour classification. A class's probability is its share of the weight.
///
/// ```
/// use orelab_core::{Classifier, FittedClassifier, ndarray::array};
///
/// let knn = orelab_learn::KnnClassifier::new().neighbours(4);
/// let model = knn.fit(&array![[0.0], [1.0], [2.0], [3.0], [9.0]], &[0, 1, 1, 1, 0])?;
/// assert_eq!(model.classify(&array![[0.2]])?.probabilities, array![[0.25, 0.75]]);
/// # Ok::<(), orelab_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct KnnClassifier(
    /// The parameters, which are the regressor's.
    pub Knn,
);

builder!(KnnClassifier(Knn) { neighbours: usize, weights: Weighting, metric: Metric });

impl Knn {
    fn index(self, features: ArrayView2<'_, f64>) -> Result<NeighbourIndex> {
        require_some("neighbours", self.neighbours)?;
        Error::require_enough("KNN with this many neighbours", self.neighbours, features.nrows())?;
        NeighbourIndex::new(&features, self.metric)
    }

    fn averaging(self) -> Averaging {
        let power = if self.weights == Weighting::Distance { 1.0 } else { 0.0 };
        Averaging { search: Search::nearest(self.neighbours), power, fewest: self.neighbours }
    }
}

impl Regressor for Knn {
    type Model = KnnModel;

    fn train(&self, training: &Training<'_>) -> Result<KnnModel> {
        let (index, targets) = (self.index(training.features())?, training.targets().to_owned());
        Ok(KnnModel { parameters: *self, samples: Measured { index, targets } })
    }
}

impl Classifier for KnnClassifier {
    type Model = KnnClassifierModel;

    fn train(&self, training: &Training<'_, Labels<'_>>) -> Result<KnnClassifierModel> {
        Ok(KnnClassifierModel {
            parameters: *self,
            index: self.0.index(training.features())?,
            classes: training.classes().to_vec(),
            class_count: training.class_count(),
        })
    }
}

/// A fitted [`Knn`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct KnnModel {
    parameters: Knn,
    samples: Measured,
}

impl KnnModel {
    /// The parameters that it was fitted with.
    pub fn parameters(&self) -> &Knn {
        &self.parameters
    }
}

#[typetag::serde(name = "knn")]
impl FittedRegressor for KnnModel {
    fn feature_count(&self) -> usize {
        self.samples.index.column_count()
    }

    fn target_count(&self) -> usize {
        self.samples.targets.ncols()
    }

    fn predict_checked(&self, rows: ArrayView2<'_, f64>) -> Result<Prediction> {
        self.samples.means(self.parameters.averaging(), rows).map(Prediction::new)
    }

    fn validate(&self) -> Result<()> {
        self.samples.validate()
    }
}

/// A fitted [`KnnClassifier`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct KnnClassifierModel {
    parameters: KnnClassifier,
    index: NeighbourIndex,
    classes: Vec<usize>,
    class_count: usize,
}

impl KnnClassifierModel {
    /// The parameters that it was fitted with.
    pub fn parameters(&self) -> &KnnClassifier {
        &self.parameters
    }
}

#[typetag::serde(name = "knn_classifier")]
impl FittedClassifier for KnnClassifierModel {
    fn feature_count(&self) -> usize {
        self.index.column_count()
    }

    fn class_count(&self) -> usize {
        self.class_count
    }

    fn probabilities_checked(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>> {
        let vote = |votes: &mut [f64], sample: usize, weight| votes[self.classes[sample]] += weight;
        self.parameters.0.averaging().means(&self.index, rows, self.class_count, vote)
    }

    fn validate(&self) -> Result<()> {
        let intact = self.classes.len() == self.index.sample_count()
            && self.class_count <= MAX_CLASSES
            && self.classes.iter().all(|&class| class < self.class_count);
        Error::require_intact(intact, "its samples and classes disagree")
    }
}
