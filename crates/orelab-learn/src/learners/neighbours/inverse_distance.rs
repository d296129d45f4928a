use ndarray::ArrayView2;
use orelab_core::{FittedRegressor, Prediction, Regressor, Result, Status, Training};
use orelab_numeric::neighbours::{Metric, NeighbourIndex, Search};
use serde::{Deserialize, Serialize};

use super::{Averaging, Measured};
use crate::learners::parameters::{builder, require_non_negative, require_some};

/// Inverse distance weighting, for one target or several.
///
/// An estimate is the mean of the nearest samples, weighted by 1 / distance to a power. At a sample
/// it is that sample's value, or the mean of coincident ones. A point with no sample in reach gets
/// [`Status::TooFewNeighbours`].
///
/// ```
/// use orelab_core::{FittedRegressor, Regressor, ndarray::array};
/// use orelab_learn::InverseDistance;
///
/// let model = InverseDistance::new().fit(&array![[0.0], [3.0]], &array![5.0, 10.0])?;
/// assert_eq!(model.predict(&array![[1.0], [3.0]])?.estimates(), array![6.0, 10.0]);
/// # Ok::<(), orelab_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct InverseDistance {
    /// The power of distance, 0 or more. Default 2.
    pub power: f64,
    /// The most samples to average. Default 24.
    pub neighbours: usize,
    /// The farthest that a sample may be. By default there is no limit.
    pub radius: Option<f64>,
    /// The most samples from one group, such as a drillhole, if groups are given. Default: no cap.
    pub per_group: Option<usize>,
}

impl Default for InverseDistance {
    fn default() -> Self {
        Self { power: 2.0, neighbours: 24, radius: None, per_group: None }
    }
}

builder!(InverseDistance { power: f64, neighbours: usize, radius: f64, per_group: usize });

impl Regressor for InverseDistance {
    type Model = InverseDistanceModel;

    fn train(&self, training: &Training<'_>) -> Result<InverseDistanceModel> {
        require_non_negative("power", self.power)?;
        require_some("neighbours", self.neighbours)?;
        require_non_negative("radius", self.radius.unwrap_or(0.0))?;
        require_some("per_group", self.per_group.unwrap_or(1))?;
        let mut index = NeighbourIndex::new(&training.features(), Metric::Euclidean)?;
        if let (Some(groups), Some(_)) = (training.groups(), self.per_group) {
            index = index.with_groups(groups)?;
        }
        let samples = Measured { index, targets: training.targets().to_owned() };
        Ok(InverseDistanceModel { parameters: *self, samples })
    }
}

/// A fitted [`InverseDistance`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct InverseDistanceModel {
    parameters: InverseDistance,
    samples: Measured,
}

impl InverseDistanceModel {
    /// The parameters that it was fitted with.
    pub fn parameters(&self) -> &InverseDistance {
        &self.parameters
    }
}

#[typetag::serde(name = "inverse_distance")]
impl FittedRegressor for InverseDistanceModel {
    fn feature_count(&self) -> usize {
        self.samples.index.column_count()
    }

    fn target_count(&self) -> usize {
        self.samples.targets.ncols()
    }

    fn predict_checked(&self, rows: ArrayView2<'_, f64>) -> Result<Prediction> {
        let InverseDistance { power, neighbours, radius, per_group } = self.parameters;
        let search = Search::nearest(neighbours);
        let search = radius.map_or(search, |radius| search.within(radius));
        let search = per_group.map_or(search, |cap| search.per_group(cap));
        let values = self.samples.means(Averaging { search, power, fewest: 1 }, rows)?;
        let status = |mean: &f64| if mean.is_nan() { Status::TooFewNeighbours } else { Status::Ok };
        let statuses = values.column(0).iter().map(status).collect();
        Ok(Prediction::new(values).with_statuses(statuses))
    }

    fn validate(&self) -> Result<()> {
        self.samples.validate()
    }
}
