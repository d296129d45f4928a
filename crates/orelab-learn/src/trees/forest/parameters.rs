use std::marker::PhantomData;

use orelab_core::{Error, Result};
use serde::{Deserialize, Serialize};

use self::forest_kind::Kind;

/// A random forest for regression on one target or several (Breiman 2001).
///
/// Each tree grows on a bootstrap sample, and takes the split that most lowers the squared error,
/// summed over the targets in their own units. Splits are exact: every gap between two distinct
/// values is tried. The defaults are scikit-learn's; [`Forest`] lists the options.
///
/// ```
/// use orelab_core::ndarray::{Array2, array};
/// use orelab_core::{FittedRegressor, Regressor};
/// use orelab_learn::RandomForest;
///
/// let depth = Array2::from_shape_fn((100, 1), |(row, _)| row as f64);
/// let grade = depth.column(0).mapv(|depth| if depth < 40.0 { 62.0 } else { 35.0 });
/// let model = RandomForest::new().trees(100).max_depth(16).fit(&depth, &grade)?;
/// assert_eq!(model.predict(&array![[10.0], [90.0]])?.estimates(), array![62.0, 35.0]);
/// # Ok::<(), orelab_core::Error>(())
/// ```
pub type RandomForest = Forest<forest_kind::Regression>;

/// Extremely randomised trees for regression (Geurts, Ernst and Wehenkel 2006).
///
/// Each tree sees every sample. A node draws one threshold per candidate feature, uniformly over
/// the range of its rows, and keeps the best. The surface is smoother than a [`RandomForest`]'s.
///
/// ```
/// use orelab_core::ndarray::array;
/// use orelab_core::{FittedRegressor, Regressor};
/// use orelab_learn::ExtraTrees;
///
/// let model = ExtraTrees::new().trees(500).fit(&array![[0.0], [10.0]], &array![0.0, 1.0])?;
/// assert!((model.predict(&array![[3.0]])?.estimates()[0] - 0.3).abs() < 0.1);
/// # Ok::<(), orelab_core::Error>(())
/// ```
pub type ExtraTrees = Forest<forest_kind::Randomised>;

/// A random forest for two classes or more (Breiman 2001), split by Gini impurity.
///
/// A class's probability is its share of the leaf, averaged over the trees. A tie goes to the
/// lowest class.
///
/// ```
/// use orelab_core::ndarray::{Array2, array};
/// use orelab_core::{Classifier, FittedClassifier};
/// use orelab_learn::RandomForestClassifier;
///
/// let iron = Array2::from_shape_fn((70, 1), |(row, _)| row as f64);
/// let is_ore: Vec<usize> = iron.iter().map(|&iron| usize::from(iron >= 50.0)).collect();
/// let model = RandomForestClassifier::new().fit(&iron, &is_ore)?;
/// assert_eq!(model.classify(&array![[20.5], [63.5]])?.classes, [Some(0), Some(1)]);
/// # Ok::<(), orelab_core::Error>(())
/// ```
pub type RandomForestClassifier = Forest<forest_kind::Classification>;

/// The markers that tell one sort of [`Forest`] from another.
pub mod forest_kind {
    use super::MaxFeatures;

    /// Marks a [`RandomForest`](super::RandomForest).
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum Regression {}

    /// Marks [`ExtraTrees`](super::ExtraTrees).
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum Randomised {}

    /// Marks a [`RandomForestClassifier`](super::RandomForestClassifier).
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum Classification {}

    /// What differs between forests.
    pub trait Kind: Copy + std::fmt::Debug + Send + Sync + 'static {
        /// Whether thresholds are drawn at random, which takes the bootstrap's place by default.
        const RANDOM_THRESHOLDS: bool = false;
        /// The default number of candidates for a split.
        const MAX_FEATURES: MaxFeatures = MaxFeatures::All;
    }

    /// A forest that predicts numbers.
    pub trait Numeric: Kind {}

    impl Kind for Regression {}
    impl Numeric for Regression {}

    impl Kind for Randomised {
        const RANDOM_THRESHOLDS: bool = true;
    }
    impl Numeric for Randomised {}

    impl Kind for Classification {
        const MAX_FEATURES: MaxFeatures = MaxFeatures::Sqrt;
    }
}

/// How many features, drawn afresh at each node, compete for its split. It is never less than one,
/// and features that are constant in the node do not count.
///
/// Serialised as `"all"`, `"sqrt"`, `"log2"`, a whole number or a fraction.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", expecting = "expected all, sqrt, log2, a count or a fraction")]
#[non_exhaustive]
pub enum MaxFeatures {
    /// Every feature.
    All,
    /// The square root of their number, rounded down.
    Sqrt,
    /// The base-2 logarithm of their number, rounded down.
    Log2,
    /// This many, or all if there are fewer.
    #[serde(untagged)]
    Count(usize),
    /// This share of them, above 0 and at most 1, rounded down.
    #[serde(untagged)]
    Share(f64),
}

impl MaxFeatures {
    pub(super) fn out_of(self, features: usize) -> Result<usize> {
        let count = match self {
            Self::All => features,
            Self::Sqrt => features.isqrt(),
            Self::Log2 => features.ilog2() as usize,
            Self::Count(count) => {
                Error::require(count >= 1, "max_features", count, "at least 1")?;
                count
            }
            Self::Share(share) => {
                let allowed = "a whole number, or a fraction above 0 and at most 1";
                Error::require(share > 0.0 && share <= 1.0, "max_features", share, allowed)?;
                (share * features as f64) as usize
            }
        };
        Ok(count.clamp(1, features))
    }
}

/// The parameters of a [`RandomForest`], [`ExtraTrees`] or a [`RandomForestClassifier`].
///
/// They are checked when fitting, and serialised under the names of their methods.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, bound = "K: Kind")]
#[must_use]
pub struct Forest<K> {
    pub(super) trees: usize,
    pub(super) max_depth: Option<usize>,
    pub(super) min_samples_split: usize,
    pub(super) min_samples_leaf: usize,
    pub(super) max_features: MaxFeatures,
    pub(super) bootstrap: bool,
    pub(super) out_of_bag: bool,
    pub(super) keep_samples: bool,
    pub(super) seed: u64,
    #[serde(skip)]
    kind: PhantomData<K>,
}

impl<K: Kind> Default for Forest<K> {
    fn default() -> Self {
        Self {
            trees: 100,
            max_depth: None,
            min_samples_split: 2,
            min_samples_leaf: 1,
            max_features: K::MAX_FEATURES,
            bootstrap: !K::RANDOM_THRESHOLDS,
            out_of_bag: false,
            keep_samples: false,
            seed: 0,
            kind: PhantomData,
        }
    }
}

impl<K: Kind> Forest<K> {
    /// 100 trees, grown until their leaves are pure.
    pub fn new() -> Self {
        Self::default()
    }

    /// The number of trees, from 1 to a million. Default 100.
    pub fn trees(self, trees: usize) -> Self {
        Self { trees, ..self }
    }

    /// The most splits between the root and a leaf, at least 1. By default there is no limit.
    pub fn max_depth(self, max_depth: usize) -> Self {
        Self { max_depth: Some(max_depth), ..self }
    }

    /// The fewest distinct samples in a node that may be split, at least 2. Default 2.
    pub fn min_samples_split(self, min_samples_split: usize) -> Self {
        Self { min_samples_split, ..self }
    }

    /// The fewest distinct samples in a leaf, at least 1. Default 1.
    pub fn min_samples_leaf(self, min_samples_leaf: usize) -> Self {
        Self { min_samples_leaf, ..self }
    }

    /// How many features compete for each split. By default all do in regression, and the square
    /// root of their number in classification.
    pub fn max_features(self, max_features: MaxFeatures) -> Self {
        Self { max_features, ..self }
    }

    /// Whether each tree draws its samples with replacement, or sees each once. On by default,
    /// except in [`ExtraTrees`].
    pub fn bootstrap(self, bootstrap: bool) -> Self {
        Self { bootstrap, ..self }
    }

    /// Whether to score each sample by the trees that did not draw it: see
    /// [`OutOfBag`](super::OutOfBag). It needs the bootstrap. Off by default.
    pub fn out_of_bag(self, out_of_bag: bool) -> Self {
        Self { out_of_bag, ..self }
    }

    /// The seed of every random choice. Default 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    pub(super) fn check(&self) -> Result<()> {
        let (split, leaf) = (self.min_samples_split, self.min_samples_leaf);
        Error::require(self.max_depth != Some(0), "max_depth", 0, "at least 1")?;
        Error::require(split >= 2, "min_samples_split", split, "at least 2")?;
        Error::require(leaf >= 1, "min_samples_leaf", leaf, "at least 1")?;
        let possible = self.bootstrap || !self.out_of_bag;
        Error::require(possible, "bootstrap", false, "true for an out-of-bag score")
    }
}

impl<K: forest_kind::Numeric> Forest<K> {
    /// Whether the model keeps a copy of the training data, which
    /// [`predict_quantiles`](super::ForestModel::predict_quantiles) needs. Off by default.
    pub fn keep_samples(self, keep_samples: bool) -> Self {
        Self { keep_samples, ..self }
    }
}
