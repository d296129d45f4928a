use ndarray::{Array1, ArrayView1, ArrayView2};
use orelab_core::{Error, FittedRegressor, Prediction, Regressor, Result, Training};
use orelab_numeric::{KMeans, ZScores};
use serde::{Deserialize, Serialize};

use super::require_hidden;
use crate::learners::kernel::{Expansion, Kernel, typical_distance};
use crate::learners::leave_out::{Request, RidgeFit};
use crate::learners::parameters::{Tuned, builder, require_positive};

/// A radial basis function network, for one target or several.
///
/// k-means places the centres among the z-scored features. Each hidden unit gives
/// `exp(-d² / 2σ²)` at a distance `d` from its centre. The output layer is a ridge regression, by
/// default tuned by leave-one-out, over whole groups if two or more are given.
///
/// ```
/// use orelab_core::{FittedRegressor, Regressor, ndarray::{Array, Axis, array}};
///
/// let x = Array::linspace(0.0, 6.0, 50);
/// let y = x.mapv(f64::sin);
/// let model = orelab_learn::RbfNetwork::new().hidden(10).fit(&x.insert_axis(Axis(1)), &y)?;
/// assert!((model.predict(&array![[2.0]])?.estimates()[0] - 2_f64.sin()).abs() < 0.01);
/// # Ok::<(), orelab_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct RbfNetwork {
    /// Centres, from 1 to 8,192. With fewer samples than this, each is a centre. Default 100.
    pub hidden: usize,
    /// `σ`, over the root mean square distance between z-scored samples. Default 0.5.
    pub width: f64,
    /// The penalty on the squared output weights, above 0. By default it is chosen.
    pub ridge: Tuned<f64>,
    /// The seed of k-means. Default 0.
    pub seed: u64,
}

impl Default for RbfNetwork {
    fn default() -> Self {
        Self { hidden: 100, width: 0.5, ridge: Tuned::Auto, seed: 0 }
    }
}

builder!(RbfNetwork { hidden: usize, width: f64, ridge: f64, seed: u64 });

impl Regressor for RbfNetwork {
    type Model = RbfNetworkModel;

    fn train(&self, training: &Training<'_>) -> Result<RbfNetworkModel> {
        require_hidden(self.hidden, training.row_count())?;
        require_positive("width", self.width)?;
        if let Tuned::Fixed(ridge) = self.ridge {
            require_positive("ridge", ridge)?;
        }
        let task = training.monitor().task("layers", 2);
        let scores = ZScores::fit(&training.features())?;
        let rows = scores.apply(&training.features())?;
        let centres = if self.hidden < rows.nrows() {
            KMeans::new(self.hidden).restarts(1).seed(self.seed).fit(&rows)?.centres
        } else {
            rows.clone()
        };
        task.advance(1)?;

        let kernel =
            Kernel::Gaussian { gamma: 0.5 / (self.width * typical_distance(&rows)).powi(2) };
        let request =
            Request { targets: &training.targets(), groups: training.groups(), ridge: self.ridge };
        let RidgeFit { map, ridges, .. } = request.on_features(kernel.between(&rows, &centres)?)?;
        task.advance(1)?;
        let origin = Array1::zeros(rows.ncols());
        let expansion =
            Expansion { kernel, origin, centres, weights: map.weights, intercepts: map.intercepts };
        Ok(RbfNetworkModel { parameters: *self, scores, expansion, ridges })
    }
}

/// A fitted [`RbfNetwork`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RbfNetworkModel {
    parameters: RbfNetwork,
    scores: ZScores,
    expansion: Expansion,
    ridges: Array1<f64>,
}

impl RbfNetworkModel {
    /// The parameters that it was fitted with.
    pub fn parameters(&self) -> &RbfNetwork {
        &self.parameters
    }

    /// Each target's ridge.
    pub fn ridges(&self) -> ArrayView1<'_, f64> {
        self.ridges.view()
    }
}

#[typetag::serde(name = "rbf_network")]
impl FittedRegressor for RbfNetworkModel {
    fn feature_count(&self) -> usize {
        self.scores.column_count()
    }

    fn target_count(&self) -> usize {
        self.expansion.outputs()
    }

    fn predict_checked(&self, rows: ArrayView2<'_, f64>) -> Result<Prediction> {
        self.expansion.apply(self.scores.apply(&rows)?.view()).map(Prediction::new)
    }

    fn validate(&self) -> Result<()> {
        self.scores.validate()?;
        let joined = self.scores.column_count() == self.expansion.inputs();
        Error::require_intact(joined, "its scaling and its centres disagree")?;
        self.expansion.validate()
    }
}
