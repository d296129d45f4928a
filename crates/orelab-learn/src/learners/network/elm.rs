use ndarray::{Array1, Array2, ArrayView1, ArrayView2};
use orelab_core::random::stream;
use orelab_core::{FittedRegressor, Prediction, Regressor, Result, Training};
use orelab_numeric::linalg::Svd;
use orelab_numeric::{ZScores, failed};
use rand::RngExt;
use rand_distr::StandardNormal;
use serde::{Deserialize, Serialize};

use super::layers::{Activation, Layers};
use super::require_hidden;
use crate::learners::affine::Affine;
use crate::learners::leave_out::{Request, ridge_map};
use crate::learners::parameters::{Tuned, builder, require_non_negative};

/// The extreme learning machine, plain (ELM) or batch-normalised (BN-ELM), for one target or more.
///
/// The z-scored features feed one hidden layer whose weights and biases are drawn from N(0, 1).
/// Only the output layer is fitted. BN-ELM z-scores each hidden unit's sum over the training
/// samples before the activation, which keeps the units from saturating.
///
/// As published, the output is solved by SVD with no penalty: that is `ridge(0.0)`, and it
/// overfits badly as units are added. By default each target's ridge is chosen by leave-one-out,
/// over whole groups if two or more are given.
///
/// ```
/// use orelab_core::{FittedRegressor, Regressor, ndarray::{Array, Axis, array}};
///
/// let x = Array::linspace(-2.0, 2.0, 50);
/// let y = x.mapv(|x| x * x);
/// let model = orelab_learn::Elm::new().hidden(30).fit(&x.insert_axis(Axis(1)), &y)?;
/// assert!((model.predict(&array![[1.5]])?.estimates()[0] - 2.25).abs() < 0.01);
/// # Ok::<(), orelab_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Elm {
    /// Hidden units, from 1 to 8,192. Default 100.
    pub hidden: usize,
    /// Default [`Activation::Sigmoid`].
    pub activation: Activation,
    /// Whether this is BN-ELM. Default false. Normalising cancels the biases, so with an odd
    /// activation (any but ReLU) BN-ELM fits only shapes that are odd about the features' mean.
    pub batch_norm: bool,
    /// The penalty on the squared output weights; 0 solves by SVD. By default it is chosen.
    pub ridge: Tuned<f64>,
    /// The seed of the hidden layer. Default 0.
    pub seed: u64,
}

impl Default for Elm {
    fn default() -> Self {
        let activation = Activation::Sigmoid;
        Self { hidden: 100, activation, batch_norm: false, ridge: Tuned::Auto, seed: 0 }
    }
}

builder!(Elm { hidden: usize, activation: Activation, batch_norm: bool, ridge: f64, seed: u64 });

impl Elm {
    /// BN-ELM, with its ridge chosen by leave-one-out.
    pub fn batch_normalised() -> Self {
        Self::new().batch_norm(true)
    }

    /// BN-ELM as published, with no ridge.
    pub fn paper() -> Self {
        Self::batch_normalised().ridge(0.0)
    }
}

impl Regressor for Elm {
    type Model = ElmModel;

    fn train(&self, training: &Training<'_>) -> Result<ElmModel> {
        let (features, targets) = (training.features(), training.targets());
        require_hidden(self.hidden, features.nrows().max(features.ncols()))?;
        if let Tuned::Fixed(ridge) = self.ridge {
            require_non_negative("ridge", ridge)?;
        }
        let task = training.monitor().task("layers", 2);
        let scores = ZScores::fit(&features)?;
        let mut random = stream(self.seed, 0);
        let mut draw = || random.sample::<f64, _>(StandardNormal);
        let mut hidden = Affine {
            weights: Array2::from_shape_simple_fn((features.ncols(), self.hidden), &mut draw),
            intercepts: Array1::from_shape_simple_fn(self.hidden, draw),
        };
        let mut sums = hidden.apply(&scores.apply(&features)?)?;
        if self.batch_norm {
            let batch = ZScores::fit(&sums)?;
            sums = batch.apply(&sums)?;
            hidden.weights /= &batch.scales();
            hidden.intercepts = (hidden.intercepts - batch.means()) / batch.scales();
        }
        let outputs = self.activation.apply(sums);
        task.advance(1)?;

        let (output, ridges) = if self.ridge == Tuned::Fixed(0.0) {
            let target_scores = ZScores::fit(&targets)?;
            let scaled = target_scores.apply(&targets)?;
            let weights = Svd::new(&outputs).and_then(|svd| svd.least_squares(&scaled));
            let zeros = Array1::zeros(targets.ncols());
            let output =
                Affine { weights: weights.map_err(failed("ELM"))?, intercepts: zeros.clone() };
            (output.with_raw_outputs(&target_scores), zeros)
        } else if let Tuned::Fixed(ridge) = self.ridge
            && outputs.nrows() > outputs.ncols()
        {
            (ridge_map(outputs, &targets, ridge)?, Array1::from_elem(targets.ncols(), ridge))
        } else {
            let request =
                Request { targets: &targets, groups: training.groups(), ridge: self.ridge };
            request.on_features(outputs).map(|fit| (fit.map, fit.ridges))?
        };
        task.advance(1)?;
        let layers = Layers { scores, hidden: vec![hidden], activation: self.activation, output };
        Ok(ElmModel { parameters: *self, layers, ridges })
    }
}

/// A fitted [`Elm`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ElmModel {
    parameters: Elm,
    layers: Layers,
    ridges: Array1<f64>,
}

impl ElmModel {
    /// The parameters that it was fitted with.
    pub fn parameters(&self) -> &Elm {
        &self.parameters
    }

    /// Each target's ridge.
    pub fn ridges(&self) -> ArrayView1<'_, f64> {
        self.ridges.view()
    }
}

#[typetag::serde(name = "elm")]
impl FittedRegressor for ElmModel {
    fn feature_count(&self) -> usize {
        self.layers.scores.column_count()
    }

    fn target_count(&self) -> usize {
        self.layers.output.outputs()
    }

    fn predict_checked(&self, rows: ArrayView2<'_, f64>) -> Result<Prediction> {
        self.layers.apply(rows).map(Prediction::new)
    }

    fn validate(&self) -> Result<()> {
        self.layers.validate()
    }
}
