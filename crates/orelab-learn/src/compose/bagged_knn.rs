use ndarray::{Array1, Array2, ArrayRef2, ArrayView2, Axis};
use orelab_core::{Error, FittedRegressor, Monitor, Prediction, Regressor, Result, Training};
use orelab_numeric::neighbours::{Metric, NeighbourIndex, Neighbours, Search};
use serde::{Deserialize, Serialize};

use super::Bagging;

const MAX_NEIGHBOURS: usize = i16::MAX as usize;
/// Samples times bags, at a byte each.
const MAX_COUNTS: usize = 1 << 32;

/// [`Bagging`] of a [`Knn`](crate::Knn) with uniform weights, for one target.
///
/// The answers are the same, but one search serves every bag: each takes from that list, nearest
/// first, the samples that it drew. A bag of fewer samples than `neighbours` averages them all.
///
/// ```
/// use orelab_core::{FittedRegressor, Regressor, ndarray::array};
/// use orelab_learn::{BaggedKnn, Bagging, Knn};
///
/// let (x, y) = (array![[0.0], [1.0], [2.0], [3.0]], array![0.0, 0.0, 1.0, 1.0]);
/// let quick = BaggedKnn::new().neighbours(2).bags(8).fit(&x, &y)?;
/// let plain = Bagging::new(Knn::new().neighbours(2)).bags(8).fit(&x, &y)?;
/// assert_eq!(quick.predict(&x)?, plain.predict(&x)?);
/// # Ok::<(), orelab_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BaggedKnn {
    neighbours: usize,
    metric: Metric,
    bagging: Bagging<()>,
}

/// A fitted [`BaggedKnn`].
#[derive(Debug, Serialize, Deserialize)]
pub struct BaggedKnnModel {
    parameters: BaggedKnn,
    index: NeighbourIndex,
    targets: Array1<f64>,
    /// How often each sample was drawn: a row per sample and a column per bag.
    counts: Array2<u8>,
}

impl Default for BaggedKnn {
    fn default() -> Self {
        Self { neighbours: 5, metric: Metric::Euclidean, bagging: Bagging::new(()) }
    }
}

impl BaggedKnn {
    /// Five neighbours by Euclidean distance, in ten bootstrap samples as large as the data.
    pub fn new() -> Self {
        Self::default()
    }

    /// The samples that each bag averages, from 1 to 32,767.
    pub fn neighbours(self, neighbours: usize) -> Self {
        Self { neighbours, ..self }
    }

    /// The measure of distance.
    pub fn metric(self, metric: Metric) -> Self {
        Self { metric, ..self }
    }

    /// As [`Bagging::bags`].
    pub fn bags(self, bags: usize) -> Self {
        Self { bagging: self.bagging.bags(bags), ..self }
    }

    /// As [`Bagging::sample_share`].
    pub fn sample_share(self, sample_share: f64) -> Self {
        Self { bagging: self.bagging.sample_share(sample_share), ..self }
    }

    /// The seed of the draws.
    pub fn seed(self, seed: u64) -> Self {
        Self { bagging: self.bagging.seed(seed), ..self }
    }

    fn check(&self) -> Result<()> {
        let (count, limit) = (self.neighbours, format_args!("from 1 to {MAX_NEIGHBOURS}"));
        Error::require((1..=MAX_NEIGHBOURS).contains(&count), "neighbours", count, limit)?;
        self.bagging.check()
    }
}

impl Regressor for BaggedKnn {
    type Model = BaggedKnnModel;

    fn train(&self, training: &Training<'_>) -> Result<BaggedKnnModel> {
        self.check()?;
        let targets = training.single_target()?.to_owned();
        let (rows, bags) = (training.row_count(), self.bagging.bags);
        let size = rows.saturating_mul(bags);
        if size > MAX_COUNTS {
            let (what, advice) = ("samples times bags", "use fewer bags");
            return Err(Error::TooLarge { what, size, limit: MAX_COUNTS, advice });
        }
        let task = training.monitor().task("bags", bags);
        let mut counts = Array2::<u8>::zeros((rows, bags));
        for (bag, mut counts) in counts.columns_mut().into_iter().enumerate() {
            for row in self.bagging.draw(bag, rows) {
                counts[row] = counts[row].saturating_add(1);
            }
            task.advance(1)?;
        }
        let index = NeighbourIndex::new(&training.features(), self.metric)?;
        Ok(BaggedKnnModel { parameters: self.clone(), index, targets, counts })
    }
}

impl BaggedKnnModel {
    /// The parameters that it was fitted with.
    pub fn parameters(&self) -> &BaggedKnn {
        &self.parameters
    }

    /// The mean over all bags, or `None` if one of them needs a longer list.
    fn mean(&self, near: &[u32]) -> Option<f64> {
        let bags = self.counts.ncols();
        let counts = self.counts.as_slice().expect("the counts are row-major");
        let mut wanted = vec![self.parameters.neighbours as i16; bags];
        let (mut sum, mut total) = (0.0, 0);
        for sample in near.iter().map(|&sample| sample as usize) {
            let take = |(wanted, &drawn): (&mut i16, &u8)| {
                let taken = i16::from(drawn).min(*wanted);
                *wanted -= taken;
                taken as u32
            };
            let taken: u32 = wanted.iter_mut().zip(&counts[sample * bags..]).map(take).sum();
            sum += f64::from(taken) * self.targets[sample];
            total += taken as usize;
            if total == bags * self.parameters.neighbours {
                return Some(sum / total as f64);
            }
        }
        (near.len() == self.targets.len()).then(|| sum / total as f64)
    }

    fn means(&self, rows: &ArrayRef2<f64>, listed: usize) -> Result<Vec<f64>> {
        let (search, mut means) = (Search::nearest(listed), vec![None; rows.nrows()]);
        let average = |_, near: Neighbours<'_>, mean: &mut [_]| mean[0] = self.mean(near.samples);
        self.index.for_each(rows, search, Monitor::default(), &mut means, average)?;
        let short: Vec<usize> = (0..means.len()).filter(|&row| means[row].is_none()).collect();
        if !short.is_empty() && listed < self.targets.len() {
            let again = self.means(&rows.select(Axis(0), &short), 2 * listed)?;
            short.into_iter().zip(again).for_each(|(row, mean)| means[row] = Some(mean));
        }
        Ok(means.into_iter().map(|mean| mean.unwrap_or(f64::NAN)).collect())
    }
}

#[typetag::serde(name = "bagged_knn")]
impl FittedRegressor for BaggedKnnModel {
    fn feature_count(&self) -> usize {
        self.index.column_count()
    }

    fn predict_checked(&self, rows: ArrayView2<'_, f64>) -> Result<Prediction> {
        // A bag's draws among the nearest are a Poisson count, which seldom falls this far short.
        let wanted = self.parameters.neighbours as f64;
        let listed = (wanted + 3.5 * wanted.sqrt() + 4.0) / self.parameters.bagging.sample_share;
        let means = self.means(&rows, (listed as usize).min(self.targets.len()))?;
        Ok(Prediction::new(Array1::from(means).insert_axis(Axis(1))))
    }

    fn validate(&self) -> Result<()> {
        let samples = self.index.sample_count();
        let intact = self.parameters.check().is_ok()
            && self.targets.len() == samples
            && self.counts.dim() == (samples, self.parameters.bagging.bags);
        Error::require_intact(intact, "its samples, targets and bags disagree")
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;
    use orelab_core::conformance::check_regressor;

    use super::*;
    use crate::Knn;

    #[test]
    fn conforms() {
        check_regressor(&BaggedKnn::new()).unwrap();
    }

    #[test]
    fn answers_are_those_of_a_search_in_each_bag() {
        // A lattice, so that distances tie.
        let x = Array2::from_shape_fn((300, 2), |(row, axis)| [row % 17, row / 17][axis] as f64);
        let y = Array1::from_shape_fn(300, |row| (row as f64).sin());
        for (count, share, metric) in [(1, 1.0, Metric::Euclidean), (20, 0.7, Metric::Manhattan)] {
            let plain = Bagging::new(Knn::new().neighbours(count).metric(metric));
            let plain = plain.bags(37).sample_share(share).seed(3).fit(&x, &y).unwrap();
            let expected = plain.predict(&x).unwrap();
            let quick = BaggedKnn::new().neighbours(count).metric(metric);
            let quick = quick.bags(37).sample_share(share).seed(3).fit(&x, &y).unwrap();
            let from_short_lists = Array1::from(quick.means(&x, 1).unwrap());
            assert_abs_diff_eq!(from_short_lists, expected.estimates(), epsilon = 1e-12);
            assert_eq!(from_short_lists, quick.predict(&x).unwrap().estimates());
        }
    }
}
