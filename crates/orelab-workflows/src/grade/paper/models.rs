use std::fmt::Debug;

use orelab_core::{BoxedRegressor, Regressor, Result, Training, Transform};
use orelab_geostat::kriging::{Kriging, KrigingModel, Neighbourhood};
use orelab_geostat::variography::{AutomaticFit, Lags, LeastSquaresFit, Shape};
use orelab_learn::{BaggedKnn, Booster, Gamma, GradientBoosting, MaxFeatures, Metric};
use orelab_learn::{Pipeline, RandomForest, ScaledTargets, StandardScaler, SvmKernel, Svr};
use orelab_validation::Grid;
use serde::{Deserialize, Serialize};

const LAGS: usize = 16;
const FEW_SAMPLES: usize = 100;
const MAX_IN_ONE_SYSTEM: usize = 5_000;
const NEIGHBOURS_OTHERWISE: usize = 64;
/// Polynomial kernels under a high cost would take tens of millions.
const SVR_STEPS: usize = 1_000_000;

/// Ordinary kriging as the paper does it: one spherical structure and a nugget, fitted to an
/// omnidirectional Matheron variogram of 16 lags.
///
/// Every sample informs every target; past 5,000 samples, the 64 nearest do. Up to 100 samples
/// that fill too few lags get an isotropic [`AutomaticFit`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PaperKriging;

impl Regressor for PaperKriging {
    type Model = KrigingModel;

    fn train(&self, training: &Training<'_>) -> Result<KrigingModel> {
        training.single_target()?;
        let variogram = Lags::spanning(&training.features(), LAGS)
            .and_then(|lags| lags.estimate(training))
            .and_then(|lags| LeastSquaresFit::new([Shape::Spherical]).fit(&[lags]));
        let kriging = Kriging::new().variogram(match variogram {
            Err(_) if training.row_count() <= FEW_SAMPLES => {
                AutomaticFit::new().isotropic().train(training)?
            }
            fitted => fitted?.model,
        });
        match training.row_count() {
            ..=MAX_IN_ONE_SYSTEM => kriging.neighbourhood(Neighbourhood::All),
            _ => kriging.neighbours(NEIGHBOURS_OTHERWISE),
        }
        .train(training)
    }
}

/// One setting of a model, in a search.
#[derive(Clone, Debug)]
pub struct Candidate {
    pub(in crate::grade) description: String,
    pub(in crate::grade) regressor: BoxedRegressor,
}

impl Candidate {
    /// `description` is shown if it is chosen.
    pub fn new(description: impl Into<String>, regressor: impl Regressor + 'static) -> Self {
        Self { description: description.into(), regressor: regressor.boxed() }
    }
}

/// A grid whose candidates say what was varied.
struct Space<E>(Grid<(E, Vec<String>)>);

impl<E: Regressor + Clone + 'static> Space<E> {
    fn new(base: E) -> Self {
        Self(Grid::new((base, Vec::new())))
    }

    fn vary<V: Debug + Copy + Send + Sync + 'static>(
        self,
        name: &'static str,
        values: impl IntoIterator<Item = V>,
        set: fn(E, V) -> E,
    ) -> Self {
        Self(self.0.vary(values, move |(estimator, mut words), value| {
            words.push(format!("{name}={value:?}").to_lowercase());
            (set(estimator, value), words)
        }))
    }

    fn on_z_scores(self) -> Option<Vec<Candidate>> {
        let candidate = |(estimator, words): (E, Vec<String>)| {
            let pipeline = Pipeline::new([StandardScaler.boxed()], estimator.boxed());
            Candidate::new(words.join(", "), ScaledTargets::new(pipeline))
        };
        Some(self.0.all().ok()?.into_iter().map(candidate).collect())
    }
}

/// Every setting in the paper's Table 5 for `forest`, `boosting`, `knn` or `svr`, with the last
/// parameter running fastest. Each z-scores its inputs and its target.
///
/// KNN's leaf size is left out, since it changes no answer. DART drops no trees, as by XGBoost's
/// defaults. SVR stops after a million steps.
///
/// ```
/// use orelab_workflows::grade::paper::search_space;
///
/// assert_eq!(search_space("forest", 0).map(|space| space.len()), Some(972));
/// ```
pub fn search_space(name: &str, seed: u64) -> Option<Vec<Candidate>> {
    let small_steps = [0.01, 0.025, 0.05, 0.075, 0.1];
    match name {
        "forest" => Space::new(RandomForest::new().max_features(MaxFeatures::Sqrt).seed(seed))
            .vary("trees", [50, 100, 200], RandomForest::trees)
            .vary("max_depth", [5, 7, 10, 15], RandomForest::max_depth)
            .vary("min_samples_split", 2..=10, RandomForest::min_samples_split)
            .vary("min_samples_leaf", 2..=10, RandomForest::min_samples_leaf)
            .on_z_scores(),
        "boosting" => Space::new(GradientBoosting::new().drop_rate(0.0).seed(seed))
            .vary("trees", [50, 100, 200], GradientBoosting::trees)
            .vary("learning_rate", small_steps, GradientBoosting::learning_rate)
            .vary("max_depth", 3..=6, GradientBoosting::max_depth)
            .vary("min_child_weight", [2.0, 5.0, 10.0], GradientBoosting::min_child_weight)
            .vary("gamma", small_steps, GradientBoosting::gamma)
            .vary("booster", [Booster::Gbtree, Booster::Dart], GradientBoosting::booster)
            .on_z_scores(),
        "knn" => Space::new(BaggedKnn::new().seed(seed))
            .vary("neighbours", [5, 10, 15, 20], BaggedKnn::neighbours)
            .vary("bags", [20, 30, 40, 50], BaggedKnn::bags)
            .vary("sample_share", [0.7, 0.8, 0.9, 1.0], BaggedKnn::sample_share)
            .vary("metric", [Metric::Euclidean, Metric::Manhattan], BaggedKnn::metric)
            .on_z_scores(),
        "svr" => Space::new(Svr::new().max_iterations(SVR_STEPS))
            .vary("c", [0.01, 0.1, 1.0, 10.0, 100.0, 500.0], Svr::c)
            .vary("epsilon", [0.001, 0.01, 0.1, 0.2, 0.5], Svr::epsilon)
            .vary("kernel", [SvmKernel::Rbf, SvmKernel::Polynomial], Svr::kernel)
            .vary("degree", 2..=4, Svr::degree)
            .vary("gamma", [Gamma::Scale, Gamma::Auto], |svr, gamma| svr.gamma(gamma))
            .on_z_scores(),
        _ => None,
    }
}
