//! A named model that tunes itself and measures its own errors.

use orelab_core::random::stream;
use orelab_core::{Error, FittedRegressor, Regressor, Result, Training};
use orelab_geostat::kriging::{Kriging, KrigingModel};
use orelab_validation::{Search, cross_validate};
use rand::seq::IndexedRandom;

use super::interval::{ErrorBands, IntervalModel};
use super::paper::{self, Candidate, PaperKriging};
use super::{Auto, Covariates, Holding, ResidualKriging};
use crate::tabular::Recipe;

/// A model of grade from coordinates, ready to compare or to fill blocks.
///
/// Fitting picks the best of its candidates on inner folds of whole holes, and turns that one's
/// errors on those folds into a 90% interval. Estimates are kept within the samples' range, so no
/// grade is negative unless a sample is. Only kriging's are left as they are.
///
/// ```
/// use orelab_core::{FittedRegressor, Regressor};
/// use orelab_workflows::grade::Contender;
/// use orelab_workflows::simulate::Deposit;
///
/// let (samples, _) = Deposit::new().holes(9).samples(10.0)?;
/// let model = Contender::named("forest", 4, 0)?.train(&samples.training()?)?;
/// let first = model.predict(&samples.points)?.values.row(0).to_vec();
/// let [estimate, lower, upper] = first[..] else { unreachable!() };
/// assert!(lower <= estimate && estimate <= upper);
/// # Ok::<(), orelab_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Contender {
    name: String,
    /// None stands for [`Auto`], which makes its own choices.
    candidates: Option<Vec<Candidate>>,
    kriges_residuals: bool,
    is_bounded: bool,
    holding: Holding,
    inner_folds: usize,
    seed: u64,
}

impl Contender {
    /// The usual number of candidates in a search.
    pub const CANDIDATES: usize = 20;

    /// Any regressor, as it is.
    pub fn new(name: impl Into<String>, regressor: impl Regressor + 'static) -> Self {
        Self::tuned(name, [Candidate::new("", regressor)])
    }

    /// The best of these candidates.
    pub fn tuned(name: impl Into<String>, candidates: impl IntoIterator<Item = Candidate>) -> Self {
        Self {
            name: name.into(),
            candidates: Some(candidates.into_iter().collect()),
            kriges_residuals: false,
            is_bounded: true,
            holding: Holding::Holes,
            inner_folds: 3,
            seed: 0,
        }
    }

    /// A model by name, in any letter case.
    ///
    /// | Name | Model |
    /// |---|---|
    /// | `auto` | [`Auto`] |
    /// | `kriging` | [`Kriging`], with its fitted anisotropic variogram |
    /// | `paper-kriging` | [`PaperKriging`] |
    /// | `forest`, `boosting`, `knn`, `svr` | The best of `candidates` random draws from [the paper's search](paper::search_space) |
    /// | Any other that a [`Recipe`] knows | With its defaults |
    /// | `NAME+kriging` | That model, and [`ResidualKriging`] |
    ///
    /// # Errors
    /// An unknown name, or no candidates.
    pub fn named(name: &str, candidates: usize, seed: u64) -> Result<Self> {
        Error::require(candidates > 0, "candidates", candidates, "at least 1")?;
        let name = name.trim().to_ascii_lowercase().replace('_', "-");
        let (own, kriges_residuals) =
            name.strip_suffix("+kriging").map_or((&*name, false), |own| (own, true));
        let contender = match (own, paper::search_space(own, seed)) {
            (_, Some(space)) => {
                Self::tuned(&name, space.sample(&mut stream(seed, 0), candidates).cloned())
            }
            ("auto", _) if !kriges_residuals => Self { candidates: None, ..Self::tuned(&name, []) },
            ("kriging", _) => Self::new(&name, Kriging::new()),
            ("paper-kriging", _) => Self::new(&name, PaperKriging),
            _ if Recipe::regressor_names().any(|known| known == own) => {
                Self::new(&name, Recipe::new(own).seed(seed).regressor(None).map_err(Error::other)?)
            }
            _ => {
                let names = Recipe::regressor_names().collect::<Vec<_>>().join(", ");
                return Err(Error::other(format!(
                    "no model is named {name:?}: choose {names}, paper-kriging or NAME+kriging"
                )));
            }
        };
        Ok(Self { kriges_residuals, seed, ..contender })
    }

    /// What the inner folds hold out. By default, whole holes, or squares where there are none.
    pub fn holding(self, holding: Holding) -> Self {
        Self { holding, ..self }
    }

    /// The number of inner folds, at least 2. Default 3. [`Auto`] keeps its own.
    pub fn inner_folds(self, inner_folds: usize) -> Self {
        Self { inner_folds, ..self }
    }

    /// Lets estimates leave the samples' range. [`Auto`]'s never do.
    pub fn unbounded(self) -> Self {
        Self { is_bounded: false, ..self }
    }

    /// Its name in tables.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub(super) fn renamed(self, name: &str) -> Self {
        Self { name: name.to_owned(), ..self }
    }

    /// Fits the samples. Only [`Auto`] reads `covariates`.
    ///
    /// # Errors
    /// Fewer than two samples, several targets, cancellation, or the failure of every candidate.
    pub fn train_with(
        &self,
        training: &Training<'_>,
        covariates: &Covariates,
    ) -> Result<IntervalModel> {
        training.single_target()?;
        Error::require_enough("an interval", 2, training.row_count())?;
        let Some(candidates) = &self.candidates else {
            let auto = Auto::new().holding(self.holding).seed(self.seed);
            return Ok(auto.train_with(training, covariates)?.with_interval());
        };
        match self.tune(candidates, training, self.holding) {
            // Holding out a whole hole can leave too little to learn from.
            Err(Error::TooFewRows { .. }) => self.tune(candidates, training, Holding::Samples),
            outcome => outcome,
        }
    }

    fn tune(
        &self,
        candidates: &[Candidate],
        training: &Training<'_>,
        holding: Holding,
    ) -> Result<IntervalModel> {
        let splitter = holding.splitter(training, self.inner_folds, self.seed);
        let (best, searched) = match candidates {
            [only] => (only, None),
            _ => {
                let regressors = candidates.iter().map(|it| it.regressor.clone()).collect();
                let search = Search::new(regressors).splitter(splitter.clone());
                let (model, held_out) = search.train_with_held_out(training)?;
                (&candidates[model.best()], Some((model.into(), held_out)))
            }
        };
        let (regressor, searched) = match self.kriges_residuals {
            true => (ResidualKriging::new(best.regressor.clone()).boxed(), None),
            false => (best.regressor.clone(), searched),
        };
        let (model, held_out): (Box<dyn FittedRegressor>, _) = match searched {
            Some(both) => both,
            None => {
                let held_out = cross_validate(&regressor, training, &splitter.split(training)?)?;
                (regressor.train(training)?, held_out)
            }
        };
        let is_bounded = self.is_bounded && model.downcast_ref::<KrigingModel>().is_none();
        let (observed, estimates) = (held_out.observed.column(0), held_out.predicted.estimates());
        let errors = ErrorBands::new(observed, estimates, is_bounded)?;
        Ok(IntervalModel { model, errors, choice: best.description.clone() })
    }
}

impl Regressor for Contender {
    type Model = IntervalModel;

    fn train(&self, training: &Training<'_>) -> Result<IntervalModel> {
        self.train_with(training, &Covariates::new())
    }
}
