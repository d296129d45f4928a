use ndarray::{Array2, ArrayView2};
use orelab_core::random::stream;
use orelab_core::{Error, FittedRegressor, Prediction, Regressor, Result, Status, Training};
use rand::RngExt;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

const MAX_BAGS: usize = 100_000;

/// Bagging (Breiman 1996) of any regressor: the mean of models fitted on random draws of the rows.
///
/// A row is averaged over the models that estimated it. The copies of a row drawn twice share a
/// group, so an estimator that tunes itself cannot test one copy on another.
///
/// ```
/// use ndarray::array;
/// use orelab_core::{FittedRegressor, Regressor};
/// use orelab_learn::{Bagging, RandomForest};
///
/// let (x, y) = (array![[0.0], [1.0], [2.0], [3.0]], array![0.0, 0.0, 1.0, 1.0]);
/// let model = Bagging::new(RandomForest::new().trees(1)).bags(50).fit(&x, &y)?;
/// let prediction = model.predict(&x)?;
/// assert!(prediction.estimates()[0] < 0.5 && prediction.estimates()[3] > 0.5);
/// # Ok::<(), orelab_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bagging<E> {
    estimator: E,
    pub(super) bags: usize,
    pub(super) sample_share: f64,
    bootstrap: bool,
    seed: u64,
}

/// A fitted [`Bagging`].
#[derive(Debug, Serialize, Deserialize)]
pub struct BaggingModel {
    parameters: Bagging<()>,
    members: Vec<Box<dyn FittedRegressor>>,
}

impl<E> Bagging<E> {
    /// Ten bootstrap samples, each as large as the data, from seed 0.
    pub fn new(estimator: E) -> Self {
        Self { estimator, bags: 10, sample_share: 1.0, bootstrap: true, seed: 0 }
    }

    /// The number of models, from 1 to 100,000 (scikit-learn's `n_estimators`).
    pub fn bags(self, bags: usize) -> Self {
        Self { bags, ..self }
    }

    /// Each bag's size as a share of the rows, above 0 and at most 1 (`max_samples`).
    pub fn sample_share(self, sample_share: f64) -> Self {
        Self { sample_share, ..self }
    }

    /// Whether a row can be drawn twice (`bootstrap`).
    pub fn bootstrap(self, bootstrap: bool) -> Self {
        Self { bootstrap, ..self }
    }

    /// The seed of the draws. The estimator keeps its own.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The same settings around a changed estimator, as a grid of its parameters needs.
    pub fn map_estimator<F>(self, change: impl FnOnce(E) -> F) -> Bagging<F> {
        let Self { estimator, bags, sample_share, bootstrap, seed } = self;
        Bagging { estimator: change(estimator), bags, sample_share, bootstrap, seed }
    }

    pub(super) fn check(&self) -> Result<()> {
        let Self { bags, sample_share, .. } = *self;
        Error::require((1..=MAX_BAGS).contains(&bags), "bags", bags, format!("1 to {MAX_BAGS}"))?;
        let valid = sample_share > 0.0 && sample_share <= 1.0;
        Error::require(valid, "sample_share", sample_share, "above 0 and at most 1")
    }

    pub(super) fn draw(&self, bag: usize, rows: usize) -> Vec<usize> {
        let mut random = stream(self.seed, bag as u64);
        let size = ((self.sample_share * rows as f64) as usize).max(1);
        if self.bootstrap {
            (0..size).map(|_| random.random_range(0..rows)).collect()
        } else {
            rand::seq::index::sample(&mut random, rows, size).into_vec()
        }
    }
}

impl<E: Regressor> Regressor for Bagging<E> {
    type Model = BaggingModel;

    fn train(&self, training: &Training<'_>) -> Result<BaggingModel> {
        let Self { bags, sample_share, bootstrap, seed, .. } = *self;
        self.check()?;
        let task = training.monitor().task("bags", bags);
        let member = |bag| {
            let mut rows = self.draw(bag, training.row_count());
            rows.sort_unstable();
            let mut drawn = training.select(&rows)?;
            if bootstrap && drawn.groups().is_none() {
                drawn = drawn.with_groups(&rows)?;
            }
            let model = self.estimator.train(&drawn)?.into();
            task.advance(1)?;
            Ok(model)
        };
        Ok(BaggingModel {
            parameters: Bagging { estimator: (), bags, sample_share, bootstrap, seed },
            members: (0..bags).into_par_iter().map(member).collect::<Result<_>>()?,
        })
    }
}

impl BaggingModel {
    /// The settings of the draws. Each member holds the estimator's own.
    pub fn parameters(&self) -> &Bagging<()> {
        &self.parameters
    }

    /// One model per bag.
    pub fn members(&self) -> &[Box<dyn FittedRegressor>] {
        &self.members
    }
}

#[typetag::serde(name = "bagging")]
impl FittedRegressor for BaggingModel {
    fn feature_count(&self) -> usize {
        self.members.first().map_or(0, |member| member.feature_count())
    }

    fn target_count(&self) -> usize {
        self.members.first().map_or(0, |member| member.target_count())
    }

    fn predict_checked(&self, rows: ArrayView2<'_, f64>) -> Result<Prediction> {
        let mut sums = Array2::zeros((rows.nrows(), self.target_count()));
        let mut votes = Array2::<f64>::zeros((rows.nrows(), 1));
        let mut statuses = vec![Status::Ok; rows.nrows()];
        // A few members at a time keep the threads busy on small batches, and memory bounded.
        for members in self.members.chunks(8) {
            for prediction in members.par_iter().map(|m| m.predict(&rows)).collect::<Vec<_>>() {
                let prediction = prediction?;
                for (row, &status) in prediction.statuses.iter().enumerate() {
                    if votes[[row, 0]] == 0.0 {
                        statuses[row] = status;
                    }
                    if status.is_estimated() {
                        sums.row_mut(row).scaled_add(1.0, &prediction.values.row(row));
                        votes[[row, 0]] += 1.0;
                    }
                }
            }
        }
        Ok(Prediction::new(sums / votes).with_statuses(statuses))
    }

    fn warnings(&self) -> Vec<String> {
        let mut warnings: Vec<_> = self.members.iter().flat_map(|model| model.warnings()).collect();
        warnings.sort();
        warnings.dedup();
        warnings
    }

    fn validate(&self) -> Result<()> {
        Error::require_intact(!self.members.is_empty(), "there are no bags")?;
        self.members.iter().try_for_each(|member| {
            member.validate()?;
            let alike = member.feature_count() == self.feature_count()
                && member.target_count() == self.target_count();
            Error::require_intact(alike, "the bags differ in their columns")
        })
    }
}
