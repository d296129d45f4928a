//! Assigning new samples and blocks to domains.

use ndarray::{Array2, ArrayRef2, ArrayView2, Axis};
use orelab_core::{Classification, Error, FittedClassifier, Monitor, Prediction, Result};
use orelab_numeric::neighbours::{NeighbourIndex, Search};
use serde::{Deserialize, Serialize};

use super::encoding::{Encoder, Frame};
use super::field::LINKS;
use super::{Domaining, MAX_DOMAINS};

/// The share of the vote that is spread over all domains, so that values can overrule position.
const DOUBT: f64 = 0.01;

/// Domains that were found, ready to take in new samples and blocks.
///
/// As a [`FittedClassifier`] it takes positions, and its classes are the domains. The ten nearest
/// samples vote by inverse squared distance, so a domain's probability is 1 deep inside it, and
/// falls to a half at a boundary. The highest probability is the confidence.
///
/// ```
/// use ndarray::{Array2, array};
/// use orelab_core::FittedClassifier;
/// use orelab_geostat::domaining::Domaining;
///
/// let grid = Array2::from_shape_fn((400, 2), |(i, axis)| [i % 20, i / 20][axis] as f64);
/// let grades = Array2::from_shape_fn((400, 1), |(i, _)| f64::from(i % 20 >= 10));
/// let model = Domaining::new().domains(2).fit(&grid, &grades)?.model;
/// let blocks = model.classify(&array![[2.5, 7.5], [9.6, 7.5]])?;
/// assert_eq!(blocks.classes, [Some(0), Some(1)]);
/// assert!(blocks.probabilities[[0, 0]] == 1.0 && blocks.probabilities[[1, 1]] < 0.7);
/// # Ok::<(), orelab_core::Error>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DomainModel {
    pub(super) parameters: Domaining,
    pub(super) frame: Frame,
    pub(super) encoder: Encoder,
    /// The samples, in scaled coordinates.
    pub(super) index: NeighbourIndex,
    pub(super) labels: Vec<u8>,
    /// Each domain's mean scores.
    pub(super) means: Array2<f64>,
    /// The variance of a score about its domain's mean.
    pub(super) variance: f64,
}

impl DomainModel {
    /// The parameters that found the domains.
    pub fn parameters(&self) -> &Domaining {
        &self.parameters
    }

    /// The number of domains.
    pub fn domain_count(&self) -> usize {
        self.means.nrows()
    }

    /// The number of variables that [`assign`](Self::assign) takes.
    pub fn variable_count(&self) -> usize {
        self.encoder.variable_count()
    }

    /// Classifies new samples by their values too: the vote is multiplied by the Gaussian
    /// likelihood of a sample's scores in each domain. NaN marks a missing value, and a sample
    /// with none is classified by position alone.
    ///
    /// # Errors
    /// If the points or values are not as wide as those that were fitted, or differ in length.
    pub fn assign(
        &self,
        points: &ArrayRef2<f64>,
        values: &ArrayRef2<f64>,
    ) -> Result<Classification> {
        Error::require_columns("values", self.variable_count(), values.ncols())?;
        Error::require_rows("values", points.nrows(), values.nrows())?;
        let Classification { mut probabilities, statuses, .. } = self.classify(points)?;
        let scores = self.encoder.scores(values, &Vec::from_iter(0..values.nrows()));
        for (mut votes, scores) in probabilities.outer_iter_mut().zip(scores.outer_iter()) {
            if scores.iter().all(|score| score.is_nan()) {
                continue;
            }
            for (vote, means) in votes.iter_mut().zip(self.means.outer_iter()) {
                let squares = scores.iter().zip(means).map(|(score, mean)| (score - mean).powi(2));
                let misfit: f64 = squares.filter(|square| !square.is_nan()).sum();
                *vote = (*vote + DOUBT / self.domain_count() as f64).ln()
                    - misfit / self.variance / 2.0;
            }
            let highest = votes.fold(f64::NEG_INFINITY, |highest, &log| highest.max(log));
            votes.mapv_inplace(|log| (log - highest).exp());
            votes /= votes.sum();
        }
        Ok(Prediction::new(probabilities).with_statuses(statuses).into())
    }
}

/// Each label's share of the vote of the nearest indexed samples, for each point.
pub(super) fn votes(
    index: &NeighbourIndex,
    labels: &[u8],
    count: usize,
    points: &ArrayRef2<f64>,
) -> Result<Array2<f64>> {
    let mut votes = vec![0.0; points.nrows() * count];
    index.for_each(
        points,
        Search::nearest(LINKS),
        Monitor::default(),
        &mut votes,
        |_, near, votes| {
            for (&sample, &distance) in near.samples.iter().zip(near.distances) {
                let weight =
                    if distance > 0.0 { (near.distances[0] / distance).powi(2) } else { 1.0 };
                votes[usize::from(labels[sample as usize])] += weight;
            }
            let total: f64 = votes.iter().sum();
            votes.iter_mut().for_each(|vote| *vote /= total);
        },
    )?;
    Array2::from_shape_vec((points.nrows(), count), votes).map_err(Error::other)
}

#[typetag::serde(name = "domains")]
impl FittedClassifier for DomainModel {
    fn feature_count(&self) -> usize {
        self.frame.dimensions()
    }

    fn class_count(&self) -> usize {
        self.domain_count()
    }

    fn probabilities_checked(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>> {
        votes(&self.index, &self.labels, self.domain_count(), &self.frame.scaled(&rows))
    }

    fn validate(&self) -> Result<()> {
        let count = self.domain_count();
        let are_domains = (1..=MAX_DOMAINS).contains(&count)
            && self.labels.iter().all(|&label| usize::from(label) < count);
        Error::require_intact(are_domains, "a sample's domain does not exist")?;
        let samples = (self.index.sample_count(), self.index.column_count());
        let fit = samples == (self.labels.len(), self.frame.dimensions());
        Error::require_intact(fit, "the samples' positions and domains do not match")?;
        let fit = self.means.len_of(Axis(1)) == self.encoder.sources().len() && self.variance > 0.0;
        Error::require_intact(fit, "the domains' means do not match the variables")
    }
}
