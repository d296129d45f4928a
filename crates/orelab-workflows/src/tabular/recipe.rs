use std::str::FromStr;

use orelab_core::{BoxedClassifier, BoxedRegressor, Classifier, Regressor};
use orelab_geostat::kriging::Kriging;
use orelab_geostat::variography::Variogram;
use orelab_learn::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::preparation::transforms;
use super::{Error, Preparation, Result};
use crate::grade::Auto;

/// One of orelab's estimators, described in text: its name, its settings and the steps before it.
///
/// A key is the name of a builder method of the estimator, and a dot reaches inside a parameter that
/// has parts. Two more apply to any regressor: `bags` and `sample_share` put it in [`Bagging`].
///
/// ```
/// use orelab_workflows::tabular::Recipe;
///
/// let recipe = Recipe::new("forest").settings(["max_depth=16".parse()?]);
/// assert!(format!("{:?}", recipe.regressor(None)?).contains("max_depth: Some(16)"));
/// assert!(Recipe::new("forest").settings(["depth=16".parse()?]).regressor(None).is_err());
/// # Ok::<(), orelab_workflows::tabular::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    name: String,
    settings: Vec<Setting>,
    steps: Vec<Preparation>,
    seed: u64,
}

/// `KEY=VALUE`. The value is a number, `true`, `false`, `none`, a word, or JSON.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Setting {
    key: String,
    value: Value,
}

type Catalogue<E> = &'static [(&'static str, fn(&Recipe) -> Result<E>)];

const REGRESSORS: Catalogue<BoxedRegressor> = &[
    ("kriging", Recipe::kriging),
    ("auto", |recipe| Ok(recipe.configure(Auto::new())?.boxed())),
    ("idw", |recipe| Ok(recipe.configure(InverseDistance::new())?.boxed())),
    ("forest", |recipe| Ok(recipe.configure(RandomForest::new())?.boxed())),
    ("extra-trees", |recipe| Ok(recipe.configure(ExtraTrees::new())?.boxed())),
    ("boosting", |recipe| Ok(recipe.configure(GradientBoosting::new())?.boxed())),
    ("svr", |recipe| Ok(recipe.configure(Svr::new())?.boxed())),
    ("knn", |recipe| Ok(recipe.configure(Knn::new())?.boxed())),
    ("pls", |recipe| Ok(recipe.configure(Pls::new())?.boxed())),
    ("elm", |recipe| Ok(recipe.configure(Elm::new())?.boxed())),
    ("bn-elm", |recipe| Ok(recipe.configure(Elm::batch_normalised())?.boxed())),
    ("network", |recipe| Ok(recipe.configure(NeuralNetwork::new())?.boxed())),
    ("rbf-network", |recipe| Ok(recipe.configure(RbfNetwork::new())?.boxed())),
    ("kernel-ridge", |recipe| Ok(recipe.configure(KernelRidge::new())?.boxed())),
    ("linear", |recipe| Ok(recipe.configure(LinearRegression::new())?.boxed())),
    ("ridge", |recipe| Ok(recipe.configure(Ridge::new())?.boxed())),
    ("lasso", |recipe| Ok(recipe.configure(Lasso::new())?.boxed())),
    ("elastic-net", |recipe| Ok(recipe.configure(ElasticNet::new())?.boxed())),
];

const CLASSIFIERS: Catalogue<BoxedClassifier> = &[
    ("knn", |recipe| Ok(recipe.configure(KnnClassifier::new())?.boxed())),
    ("logistic", |recipe| Ok(recipe.configure(LogisticRegression::new())?.boxed())),
    ("svm", |recipe| Ok(recipe.configure(SvmClassifier::new())?.boxed())),
    ("forest", |recipe| Ok(recipe.configure(RandomForestClassifier::new())?.boxed())),
    ("network", |recipe| Ok(recipe.configure(NeuralNetworkClassifier::new())?.boxed())),
];

impl Recipe {
    /// The estimator of this name, with its defaults and seed 0.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), settings: Vec::new(), steps: Vec::new(), seed: 0 }
    }

    /// The names that [`regressor`](Self::regressor) knows.
    pub fn regressor_names() -> impl Iterator<Item = &'static str> {
        REGRESSORS.iter().map(|entry| entry.0)
    }

    /// The names that [`classifier`](Self::classifier) knows.
    pub fn classifier_names() -> impl Iterator<Item = &'static str> {
        CLASSIFIERS.iter().map(|entry| entry.0)
    }

    /// Changes parameters from their defaults.
    pub fn settings(self, settings: impl IntoIterator<Item = Setting>) -> Self {
        Self { settings: settings.into_iter().collect(), ..self }
    }

    /// Puts these steps before the estimator.
    pub fn steps(self, steps: impl IntoIterator<Item = Preparation>) -> Self {
        Self { steps: steps.into_iter().collect(), ..self }
    }

    /// The seed of an estimator that has one.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Builds the regressor. `wavelengths` are the features', in nm, for spectral steps.
    ///
    /// # Errors
    /// [`Error::Recipe`], with the choices, for an unknown name, key or value.
    pub fn regressor(&self, wavelengths: Option<&[f64]>) -> Result<BoxedRegressor> {
        let [bagging, own] = self.split_off(&["bags", "sample_share"]);
        let mut regressor = own.build(REGRESSORS, "regressor")?;
        if !bagging.settings.is_empty() {
            regressor = bagging.configure(Bagging::new(()))?.map_estimator(|()| regressor).boxed();
        }
        let steps = transforms(&self.steps, wavelengths)?;
        Ok(if steps.is_empty() { regressor } else { Pipeline::new(steps, regressor).boxed() })
    }

    /// Builds the classifier.
    ///
    /// # Errors
    /// As [`regressor`](Self::regressor).
    pub fn classifier(&self, wavelengths: Option<&[f64]>) -> Result<BoxedClassifier> {
        let classifier = self.build(CLASSIFIERS, "classifier")?;
        let steps = transforms(&self.steps, wavelengths)?;
        Ok(if steps.is_empty() { classifier } else { Pipeline::new(steps, classifier).boxed() })
    }

    /// This recipe with only the settings of these keys, and with only the others.
    fn split_off(&self, keys: &[&str]) -> [Self; 2] {
        [true, false].map(|listed| {
            let settings = self.settings.iter().filter(|s| keys.contains(&&*s.key) == listed);
            self.clone().settings(settings.cloned())
        })
    }

    /// Two of kriging's builder methods are shorthands, with no field of their own name.
    fn kriging(&self) -> Result<BoxedRegressor> {
        #[derive(Default, Serialize, Deserialize)]
        struct Shorthands {
            variogram: Option<Variogram>,
            neighbours: Option<usize>,
        }
        let [shorthands, fields] = self.split_off(&["variogram", "neighbours"]);
        let Shorthands { variogram, neighbours } = shorthands.configure(Shorthands::default())?;
        let kriging = neighbours.into_iter().fold(Kriging::new(), Kriging::neighbours);
        Ok(fields.configure(kriging.variograms(variogram))?.boxed())
    }

    fn build<E>(&self, catalogue: Catalogue<E>, kind: &str) -> Result<E> {
        let name = self.name.to_ascii_lowercase().replace('_', "-");
        let (_, build) = catalogue.iter().find(|entry| entry.0 == name).ok_or_else(|| {
            let names: Vec<_> = catalogue.iter().map(|entry| entry.0).collect();
            Error::Recipe(format!("no {kind} is named {name:?}: choose {}", names.join(", ")))
        })?;
        build(self)
    }

    /// Sets the fields of `estimator`'s serialised form, so that no key is listed twice.
    fn configure<E: Serialize + DeserializeOwned>(&self, mut estimator: E) -> Result<E> {
        let seed = Setting { key: "seed".to_owned(), value: self.seed.into() };
        for setting in [&seed].into_iter().chain(&self.settings) {
            let Setting { key, value } = setting;
            let refuse =
                |why| Error::Recipe(format!("{} cannot take {key}={value}: {why}", self.name));
            let mut fields = serde_json::to_value(&estimator).map_err(|e| refuse(e.to_string()))?;
            let keys = fields.as_object().into_iter().flat_map(|fields| fields.keys().cloned());
            let keys = keys.collect::<Vec<_>>().join(", ");
            match fields.pointer_mut(&format!("/{}", key.replace('.', "/"))) {
                Some(field) if field.is_array() && !value.is_array() => {
                    *field = [value.clone()].into()
                }
                Some(field) => *field = value.clone(),
                None if key == "seed" => continue,
                None => return Err(refuse(format!("its keys are {keys}"))),
            }
            estimator = serde_json::from_value(fields).map_err(|e| refuse(e.to_string()))?;
        }
        Ok(estimator)
    }
}

impl FromStr for Setting {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let no_value = || Error::Recipe(format!("{text:?} is not of the form KEY=VALUE"));
        let (key, value) = text.split_once('=').ok_or_else(no_value)?;
        let word = value.trim().to_ascii_lowercase();
        // JSON first keeps whole numbers whole; Rust's parser then takes forms such as `.5`.
        let value = serde_json::from_str(&word).unwrap_or_else(|_| match word.parse::<f64>() {
            Ok(number) if number.is_finite() => number.into(),
            _ if word == "none" => Value::Null,
            _ => word.into(),
        });
        Ok(Self { key: key.trim().to_ascii_lowercase().replace('-', "_"), value })
    }
}
