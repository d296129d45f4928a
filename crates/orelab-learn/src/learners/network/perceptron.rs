use ndarray::{Array2, ArrayView2, Axis};
use orelab_core::{Classifier, FittedClassifier, FittedRegressor, Labels, Prediction};
use orelab_core::{Regressor, Result, Training};
use orelab_numeric::ZScores;
use serde::{Deserialize, Serialize};

use super::back_propagation::{Loss, train};
use super::layers::{Activation, Layers};
use crate::learners::elementwise::softmax;
use crate::learners::parameters::{Convergence, builder};

/// A back-propagation network (a multilayer perceptron), for one target or several.
///
/// It z-scores the features and targets, then lowers the squared error by Adam on shuffled
/// batches. The defaults are those of scikit-learn's `MLPRegressor`.
///
/// ```
/// use orelab_core::{FittedRegressor, Regressor, ndarray::{Array, Axis, array}};
///
/// let x = Array::linspace(-2.0, 2.0, 50);
/// let y = x.mapv(f64::abs);
/// let network = orelab_learn::NeuralNetwork::new().hidden(20).learning_rate(0.02);
/// let model = network.fit(&x.insert_axis(Axis(1)), &y)?;
/// assert!((model.predict(&array![[-1.0]])?.estimates()[0] - 1.0).abs() < 0.1);
/// # Ok::<(), orelab_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct NeuralNetwork {
    /// Units in each hidden layer, from 1 to 8,192. Default 100.
    pub hidden: usize,
    /// Hidden layers, from 1 to 32. Default 1.
    pub layers: usize,
    /// Default [`Activation::Relu`].
    pub activation: Activation,
    /// Adam's step size. Default 0.001.
    pub learning_rate: f64,
    /// Half this, times the squared weights, is added to each batch's summed loss. Default 0.0001.
    pub alpha: f64,
    /// The most passes over the samples. Default 200.
    pub epochs: usize,
    /// Samples in each step. Default 200.
    pub batch_size: usize,
    /// Training stops after 11 epochs in a row that lower the mean loss by less. Default 0.0001.
    pub tolerance: f64,
    /// The seed of the first weights and of the shuffling. Default 0.
    pub seed: u64,
}

impl Default for NeuralNetwork {
    fn default() -> Self {
        Self {
            hidden: 100,
            layers: 1,
            activation: Activation::Relu,
            learning_rate: 1e-3,
            alpha: 1e-4,
            epochs: 200,
            batch_size: 200,
            tolerance: 1e-4,
            seed: 0,
        }
    }
}

/// A [`NeuralNetwork`] with a softmax output, trained on the cross-entropy of the classes.
///
/// ```
/// use orelab_core::{Classifier, FittedClassifier, ndarray::array};
///
/// let corners = array![[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]];
/// let model = orelab_learn::NeuralNetworkClassifier::new().fit(&corners, &[0, 1, 1, 0])?;
/// assert_eq!(model.classify(&corners)?.classes, [0, 1, 1, 0].map(Some));
/// # Ok::<(), orelab_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct NeuralNetworkClassifier(
    /// The parameters, which are the regressor's.
    pub NeuralNetwork,
);

builder!(NeuralNetworkClassifier(NeuralNetwork) {
    hidden: usize,
    layers: usize,
    activation: Activation,
    learning_rate: f64,
    alpha: f64,
    epochs: usize,
    batch_size: usize,
    tolerance: f64,
    seed: u64,
});

impl Regressor for NeuralNetwork {
    type Model = NeuralNetworkModel;

    fn train(&self, training: &Training<'_>) -> Result<NeuralNetworkModel> {
        let scores = ZScores::fit(&training.targets())?;
        let targets = scores.apply(&training.targets())?;
        let (mut layers, convergence) =
            train(self, &training.features(), Loss::Squared(&targets), training.monitor())?;
        // A constant target has no scale to shrink what is left of the random start.
        let varies = targets.map_axis(Axis(0), |z| f64::from(z.iter().any(|z| z.abs() > 0.5)));
        layers.output.weights *= &varies;
        layers.output.intercepts *= &varies;
        layers.output = layers.output.with_raw_outputs(&scores);
        Ok(NeuralNetworkModel { parameters: *self, layers, convergence })
    }
}

impl Classifier for NeuralNetworkClassifier {
    type Model = NeuralNetworkClassifierModel;

    fn train(&self, training: &Training<'_, Labels<'_>>) -> Result<Self::Model> {
        let loss =
            Loss::CrossEntropy { classes: training.classes(), count: training.class_count() };
        let (layers, convergence) = train(&self.0, &training.features(), loss, training.monitor())?;
        Ok(NeuralNetworkClassifierModel { parameters: *self, layers, convergence })
    }
}

/// A fitted [`NeuralNetwork`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NeuralNetworkModel {
    parameters: NeuralNetwork,
    layers: Layers,
    convergence: Convergence,
}

impl NeuralNetworkModel {
    /// The parameters that it was fitted with.
    pub fn parameters(&self) -> &NeuralNetwork {
        &self.parameters
    }

    /// How training ended. Iterations are epochs, and the gap is the last one's gain in mean loss.
    pub fn convergence(&self) -> Convergence {
        self.convergence
    }
}

#[typetag::serde(name = "neural_network")]
impl FittedRegressor for NeuralNetworkModel {
    fn feature_count(&self) -> usize {
        self.layers.scores.column_count()
    }

    fn target_count(&self) -> usize {
        self.layers.output.outputs()
    }

    fn predict_checked(&self, rows: ArrayView2<'_, f64>) -> Result<Prediction> {
        self.layers.apply(rows).map(Prediction::new)
    }

    fn warnings(&self) -> Vec<String> {
        self.convergence().warnings()
    }

    fn validate(&self) -> Result<()> {
        self.layers.validate()
    }
}

/// A fitted [`NeuralNetworkClassifier`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NeuralNetworkClassifierModel {
    parameters: NeuralNetworkClassifier,
    layers: Layers,
    convergence: Convergence,
}

impl NeuralNetworkClassifierModel {
    /// The parameters that it was fitted with.
    pub fn parameters(&self) -> &NeuralNetworkClassifier {
        &self.parameters
    }

    /// How training ended, as in [`NeuralNetworkModel::convergence`].
    pub fn convergence(&self) -> Convergence {
        self.convergence
    }
}

#[typetag::serde(name = "neural_network_classifier")]
impl FittedClassifier for NeuralNetworkClassifierModel {
    fn feature_count(&self) -> usize {
        self.layers.scores.column_count()
    }

    fn class_count(&self) -> usize {
        self.layers.output.outputs()
    }

    fn probabilities_checked(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>> {
        let mut scores = self.layers.apply(rows)?;
        softmax(&mut scores);
        Ok(scores)
    }

    fn warnings(&self) -> Vec<String> {
        self.convergence().warnings()
    }

    fn validate(&self) -> Result<()> {
        self.layers.validate()
    }
}
