//! Estimators that average the nearest samples.

mod inverse_distance;
mod knn;

pub use inverse_distance::{InverseDistance, InverseDistanceModel};
pub use knn::{Knn, KnnClassifier, KnnClassifierModel, KnnModel, Weighting};
use ndarray::{Array2, ArrayView2};
use orelab_core::{Error, Monitor, Result};
pub use orelab_numeric::neighbours::Metric;
use orelab_numeric::neighbours::{NeighbourIndex, Neighbours, Search};
use serde::{Deserialize, Serialize};

/// How samples are found and weighed.
#[derive(Clone, Copy)]
struct Averaging {
    search: Search,
    /// Weights fall with distance to this power; at 0 they are equal.
    power: f64,
    /// A query with fewer neighbours gets NaN.
    fewest: usize,
}

impl Averaging {
    /// For each query, `width` weighted means. `add` adds a sample's share, given its weight.
    fn means(
        self,
        index: &NeighbourIndex,
        queries: ArrayView2<'_, f64>,
        width: usize,
        add: impl Fn(&mut [f64], usize, f64) + Sync,
    ) -> Result<Array2<f64>> {
        let mut means = vec![0.0; queries.nrows() * width];
        let average = |_, near: Neighbours<'_>, means: &mut [f64]| {
            if near.samples.len() < self.fewest.max(1) {
                return means.fill(f64::NAN);
            }
            let mut total = 0.0;
            for (&sample, &distance) in near.samples.iter().zip(near.distances) {
                let weight = self.weight(distance, near.distances[0]);
                add(means, sample as usize, weight);
                total += weight;
            }
            means.iter_mut().for_each(|mean| *mean /= total);
        };
        index.for_each(&queries, self.search, Monitor::default(), &mut means, average)?;
        Array2::from_shape_vec((queries.nrows(), width), means).map_err(Error::other)
    }

    /// Relative to the nearest sample's, so that no power overflows. Samples at the query itself
    /// share all the weight.
    #[inline]
    fn weight(self, distance: f64, nearest: f64) -> f64 {
        if self.power == 0.0 || distance == nearest {
            return 1.0;
        }
        let ratio = nearest / distance;
        match self.power {
            1.0 => ratio,
            2.0 => ratio * ratio,
            power => ratio.powf(power),
        }
    }
}

/// Indexed samples and their targets.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Measured {
    index: NeighbourIndex,
    targets: Array2<f64>,
}

impl Measured {
    fn means(&self, averaging: Averaging, queries: ArrayView2<'_, f64>) -> Result<Array2<f64>> {
        let width = self.targets.ncols();
        let targets = self.targets.as_slice().expect("the targets are row-major");
        if width == 1 {
            let add = |sum: &mut [f64], sample: usize, weight| sum[0] += weight * targets[sample];
            return averaging.means(&self.index, queries, 1, add);
        }
        averaging.means(&self.index, queries, width, |sums, sample, weight| {
            sums.iter_mut().zip(&targets[sample * width..]).for_each(|(sum, y)| *sum += weight * y);
        })
    }

    fn validate(&self) -> Result<()> {
        let intact = self.targets.nrows() == self.index.sample_count() && !self.targets.is_empty();
        Error::require_intact(intact, "its samples and targets disagree")
    }
}
