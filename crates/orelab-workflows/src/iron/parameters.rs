use orelab_core::Monitor;
use orelab_learn::RandomForest;
use orelab_mixing::MixingLaw;
use serde::{Deserialize, Serialize};

use super::{Endmembers, IronModel, Result};

const TREE_DEPTH: usize = 16;

/// How an iron model is trained, and which spectra it answers for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Method {
    /// Bayesian unmixing of absorbance over 480-1960 nm, which allows for specimens, clays and
    /// mixing laws that the endmembers lack. Where it fits poorly, a regression on the shape of the
    /// iron band takes over. It gives standard deviations, and refuses other iron minerals.
    #[default]
    Unmixing,
    /// The paper's forest, trained on mixtures with noise, without which it is brittle, and with no
    /// mask. It is a baseline for comparisons, and takes any absorption for an iron oxide's.
    NoisyForest,
    /// As published: trained on clean mixtures, and masking spectra that absorb over 2000-2500 nm.
    Paper,
}

/// The parameters of an iron model. See [the module](super) for an example.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct IronBoomerang {
    pub(super) method: Method,
    pub(super) law: MixingLaw,
    pub(super) noise: f64,
    pub(super) mask_depth: f64,
    trees: usize,
    pub(super) seed: u64,
}

impl Default for IronBoomerang {
    fn default() -> Self {
        let (method, law) = Default::default();
        Self { method, law, noise: 0.001, mask_depth: 0.1, trees: 100, seed: 0 }
    }
}

impl IronBoomerang {
    /// The default method. The forests have 100 trees of depth 16, and mix in absorbance.
    pub fn new() -> Self {
        Self::default()
    }

    /// The method.
    pub fn method(self, method: Method) -> Self {
        Self { method, ..self }
    }

    /// How a forest's training mixtures are made.
    pub fn law(self, law: MixingLaw) -> Self {
        Self { law, ..self }
    }

    /// For [`Method::NoisyForest`], the noise's standard deviation in reflectance: 0.001 by default.
    pub fn noise(self, noise: f64) -> Self {
        Self { noise, ..self }
    }

    /// For [`Method::Paper`], the hull depth over 2000-2500 nm past which a spectrum is masked. The
    /// paper gives no figure; the default is 0.1.
    pub fn mask_depth(self, mask_depth: f64) -> Self {
        Self { mask_depth, ..self }
    }

    /// The number of trees in a forest.
    pub fn trees(self, trees: usize) -> Self {
        Self { trees, ..self }
    }

    /// The seed of the simulated mixtures, the forest and the folds.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Mixes the endmembers, and learns the proportions of the mixtures.
    ///
    /// A large library is thinned: to its most different 512 triples of endmembers for unmixing,
    /// and to 1,024 at random for a forest. A mineral with no endmember gets no proportion, and the
    /// [status](super::IronStatus::PartlyResolved) says so.
    ///
    /// # Errors
    /// If a parameter is out of range, or no mixture can be measured.
    pub fn fit(&self, endmembers: &Endmembers) -> Result<IronModel> {
        self.train(endmembers, Monitor::default())
    }

    /// [`fit`](Self::fit), reporting to `monitor`.
    ///
    /// # Errors
    /// Those of `fit`, or cancellation.
    pub fn train(&self, endmembers: &Endmembers, monitor: Monitor<'_>) -> Result<IronModel> {
        IronModel::train(*self, endmembers, monitor)
    }

    pub(super) fn check(&self) -> orelab_core::Result<()> {
        let require = orelab_core::Error::require;
        require((0.0..=0.1).contains(&self.noise), "noise", self.noise, "from 0 to 0.1")?;
        require(
            (0.0..=1.0).contains(&self.mask_depth),
            "mask_depth",
            self.mask_depth,
            "from 0 to 1",
        )
    }

    pub(super) fn forest(&self) -> RandomForest {
        RandomForest::new().trees(self.trees).max_depth(TREE_DEPTH).seed(self.seed)
    }
}
