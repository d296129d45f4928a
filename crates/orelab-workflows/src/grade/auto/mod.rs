//! orelab's best estimator of grade.

mod evidence;
mod horizons;

use ndarray::{Array1, Array2, ArrayRef2, ArrayView1, ArrayView2, Axis, aview1, concatenate};
use orelab_core::{Error, FittedRegressor, Monitor, Prediction, Regressor, Result, Training};
use orelab_learn::{ExtraTrees, GradientBoosting, MaxFeatures, Ridge};
use orelab_numeric::least_squares::{ConstrainedLeastSquares, Constraint};
use orelab_validation::{Fold, on_each_fold};
use serde::{Deserialize, Serialize};

use self::evidence::{Columns, Continuity, Evidence};
use super::interval::{ErrorBands, IntervalModel};
use super::{Covariates, Holding};

const MEMBERS: [&str; 4] = ["kriging", "ridge", "boosting", "extra trees"];
const USUAL_WEIGHTS: [f64; 4] = [0.1, 0.3, 0.3, 0.3];
/// The pull towards the usual weights, as a share of the best member's squared error. It holds
/// where the members differ by little beside their errors, and gives way where one is far better.
const PULL: f64 = 0.1;
/// Many, so that a sample is kriged from nearly as many holes as a target will be.
const EVIDENCE_FOLDS: usize = 10;
const MEMBER_FOLDS: usize = 5;
/// The ridge penalty for each sample, on z-scored columns.
const PENALTY: f64 = 0.1;
/// Targets at a time, which bounds the memory of their columns.
const BATCH: usize = 1 << 16;

/// A blend of kriging and learners, with every choice made inside the training holes.
///
/// 1. Three surfaces are drawn through the holes: their tops, their bottoms and the middle of their
///    ore. The grade gets a variogram and is kriged in true elevation, and from each surface.
/// 2. Each sample is described by those krigings, and by its kriged [`Covariates`], *without its own
///    hole*. Ridge regression and boosting learn the grade from that description.
/// 3. Extra trees learn it from position alone.
/// 4. The members' errors on inner folds of holes set their weights, and a 90% interval.
///
/// The features are two or three coordinates, and the training groups are holes. Estimates stay
/// within the samples' range, and are not exact at the samples.
///
/// ```
/// use orelab_core::FittedRegressor;
/// use orelab_workflows::grade::Auto;
/// use orelab_workflows::simulate::Deposit;
///
/// let (samples, covariates) = Deposit::new().holes(9).samples(10.0)?;
/// let model = Auto::new().train_with(&samples.training()?, &covariates)?;
/// let copper = model.predict(&samples.points)?.estimates()[0];
/// let [lower, upper] = model.interval(copper);
/// assert!(0.0 < lower && lower <= copper && copper < upper);
/// # Ok::<(), orelab_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Auto {
    trees: usize,
    holding: Holding,
    seed: u64,
}

/// A fitted [`Auto`].
#[derive(Debug, Serialize, Deserialize)]
pub struct AutoModel {
    parameters: Auto,
    evidence: Evidence,
    learners: Learners,
    weights: [f64; 4],
    errors: ErrorBands,
}

/// The members after kriging.
#[derive(Debug, Serialize, Deserialize)]
struct Learners([Box<dyn FittedRegressor>; 3]);

/// What each member reads, a row per place.
struct Inputs([Array2<f64>; 4]);

impl Default for Auto {
    fn default() -> Self {
        Self { trees: 150, holding: Holding::Holes, seed: 0 }
    }
}

impl Auto {
    /// The usual settings, which need no tuning.
    pub fn new() -> Self {
        Self::default()
    }

    /// The number of extra trees. Default 150.
    pub fn trees(self, trees: usize) -> Self {
        Self { trees, ..self }
    }

    /// What the inner folds hold out. By default, whole holes, or squares where there are none.
    pub fn holding(self, holding: Holding) -> Self {
        Self { holding, ..self }
    }

    /// The seed of the inner folds and of the trees.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Fits the samples, with what else is known of them.
    ///
    /// # Errors
    /// Fewer than two samples, other than 2 or 3 coordinates, several targets, covariates of
    /// another length, or cancellation.
    pub fn train_with(
        &self,
        training: &Training<'_>,
        covariates: &Covariates,
    ) -> Result<AutoModel> {
        let (grades, points) = (training.single_target()?, training.features());
        let (found, axes) = points.dim();
        Error::require((2..=3).contains(&axes), "the number of coordinates", axes, "2 or 3")?;
        if found < 2 {
            return Err(Error::TooFewRows { what: "auto", needed: 2, found });
        }
        let (scores, monitor) = (covariates.scores(grades)?, training.monitor());
        let targets = concatenate(Axis(1), &[training.targets(), scores.view()]);
        let scored = training.with_targets(targets.map_err(Error::other)?)?;
        let continuity = Continuity::new(&scored)?;
        let evidence = continuity.evidence(&scored)?;

        let geometry = evidence.geometry(&points)?;
        let described = self.out_of_fold(training, EVIDENCE_FOLDS, monitor, |fold| {
            let others = continuity.evidence(&scored.select(&fold.train)?)?;
            let Columns { kriged, estimates, all } =
                others.columns(&points.select(Axis(0), &fold.test))?;
            Ok([kriged, estimates, all])
        })?;
        let [kriged, estimates, all] = described;
        let inputs = Inputs([kriged, estimates, all, geometry]);

        let [held_out] = self.out_of_fold(training, MEMBER_FOLDS, monitor, |fold| {
            let seen = grades.select(Axis(0), &fold.train);
            let learners =
                self.learn(&inputs.select(&fold.train), seen.view(), self.trees.div_ceil(4))?;
            Ok([learners.estimates(&inputs.select(&fold.test))?])
        })?;
        let weights = weigh(&held_out, grades)?;
        Ok(AutoModel {
            parameters: *self,
            evidence,
            learners: self.learn(&inputs, grades, self.trees)?,
            weights,
            errors: ErrorBands::new(grades, blend(&held_out, weights).view(), true)?,
        })
    }

    /// Gathers what `work` says of each fold's held-out rows, in the samples' order.
    fn out_of_fold<const N: usize>(
        &self,
        training: &Training<'_>,
        folds: usize,
        monitor: Monitor<'_>,
        work: impl Fn(&Fold) -> Result<[Array2<f64>; N]> + Sync,
    ) -> Result<[Array2<f64>; N]> {
        let folds = self.holding.splitter(training, folds, self.seed).split(training)?;
        let parts = on_each_fold(&folds, training.row_count(), monitor, work)?;
        Ok(std::array::from_fn(|at| {
            let mut whole = Array2::zeros((training.row_count(), parts[0][at].ncols()));
            for (fold, part) in folds.iter().zip(&parts) {
                let rows = fold.test.iter().zip(part[at].rows());
                rows.for_each(|(&row, values)| whole.row_mut(row).assign(&values));
            }
            whole
        }))
    }

    fn learn(
        &self,
        inputs: &Inputs,
        grades: ArrayView1<'_, f64>,
        trees: usize,
    ) -> Result<Learners> {
        let Inputs([_, estimates, all, geometry]) = inputs;
        let boosting = GradientBoosting::new()
            .trees(150)
            .learning_rate(0.03)
            .max_depth(4)
            .min_child_weight(20.0)
            .subsample(0.5)
            .column_subsample(0.4);
        let extra_trees = ExtraTrees::new()
            .trees(trees)
            .min_samples_leaf(3)
            .max_features(MaxFeatures::Share(0.7));
        Ok(Learners([
            Ridge::new().alpha(PENALTY * grades.len() as f64).fit(estimates, &grades)?.into(),
            boosting.seed(self.seed).fit(all, &grades)?.into(),
            extra_trees.seed(self.seed).fit(geometry, &grades)?.into(),
        ]))
    }
}

impl Inputs {
    fn select(&self, rows: &[usize]) -> Self {
        Self(self.0.each_ref().map(|columns| columns.select(Axis(0), rows)))
    }
}

impl Learners {
    /// A column per member.
    fn estimates(&self, Inputs([kriged, others @ ..]): &Inputs) -> Result<Array2<f64>> {
        let mut all = kriged.clone();
        for (learner, columns) in self.0.iter().zip(others) {
            all.push_column(learner.predict(columns)?.estimates()).map_err(Error::other)?;
        }
        Ok(all)
    }
}

fn blend(members: &ArrayRef2<f64>, weights: [f64; 4]) -> Array1<f64> {
    members.map_axis(Axis(1), |row| row.iter().zip(weights).map(|(a, b)| a * b).sum())
}

/// Shares that sum to 1, by least squares, pulled towards the usual ones.
fn weigh(members: &ArrayRef2<f64>, grades: ArrayView1<'_, f64>) -> Result<[f64; 4]> {
    let errors = &members.t() - &grades;
    let least = errors.pow2().sum_axis(Axis(1)).fold(f64::INFINITY, |least, &it| least.min(it));
    if !least.is_normal() {
        return Ok(USUAL_WEIGHTS);
    }
    // With shares that sum to 1, both the error and the pull are linear in them.
    let pull = (Array2::<f64>::eye(4) - aview1(&USUAL_WEIGHTS)) * PULL.sqrt();
    let components = concatenate(Axis(1), &[(errors / least.sqrt()).view(), pull.view()]);
    let components = components.map_err(Error::other)?;
    let problem = ConstrainedLeastSquares::new(&components, Constraint::Simplex)?;
    let shares = problem.solve(&Array1::zeros(components.ncols()))?;
    Ok(std::array::from_fn(|member| shares[member]))
}

impl Regressor for Auto {
    type Model = AutoModel;

    fn train(&self, training: &Training<'_>) -> Result<AutoModel> {
        self.train_with(training, &Covariates::new())
    }
}

impl AutoModel {
    /// The parameters that it was fitted with.
    pub fn parameters(&self) -> &Auto {
        &self.parameters
    }

    /// Each member's name, and its share of the estimate.
    pub fn weights(&self) -> impl Iterator<Item = (&'static str, f64)> {
        MEMBERS.into_iter().zip(self.weights)
    }

    /// The ends of the interval that holds nine in ten of the samples with this estimate.
    pub fn interval(&self, estimate: f64) -> [f64; 2] {
        self.errors.around(estimate)
    }

    /// The same model, predicting its interval too.
    pub fn with_interval(self) -> IntervalModel {
        let shares = self.weights().map(|(name, share)| format!("{:.0}% {name}", 100.0 * share));
        let choice = shares.collect::<Vec<_>>().join(", ");
        IntervalModel { choice, errors: self.errors.clone(), model: self.into() }
    }
}

#[typetag::serde(name = "auto")]
impl FittedRegressor for AutoModel {
    fn feature_count(&self) -> usize {
        self.evidence.dimensions()
    }

    fn predict_checked(&self, rows: ArrayView2<'_, f64>) -> Result<Prediction> {
        let mut values = Vec::with_capacity(rows.nrows());
        for points in rows.axis_chunks_iter(Axis(0), BATCH) {
            let Columns { kriged, estimates, all } = self.evidence.columns(&points)?;
            let inputs = Inputs([kriged, estimates, all, self.evidence.geometry(&points)?]);
            let blended = blend(&self.learners.estimates(&inputs)?, self.weights);
            values.extend(blended.iter().map(|&estimate| self.errors.estimate(estimate)));
        }
        Ok(Prediction::new(Array1::from(values).insert_axis(Axis(1))))
    }

    fn validate(&self) -> Result<()> {
        self.evidence.validate()?;
        self.learners.0.iter().try_for_each(|learner| learner.validate())
    }
}
