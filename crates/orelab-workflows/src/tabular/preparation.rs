use std::str::FromStr;

use orelab_core::{BoxedTransform, Transform};
use orelab_features::{Preprocessing, Removal, SavitzkyGolay, Step};
use orelab_learn::{NormalScoreScaler, Pca, StandardScaler};
use serde::{Deserialize, Serialize};

use super::{Error, Result};

/// A step that comes before the estimator in a [`Recipe`](super::Recipe), and is saved with it.
///
/// ```
/// use orelab_workflows::tabular::Preparation;
///
/// assert_eq!("pca:5".parse::<Preparation>()?, Preparation::Pca(5));
/// # Ok::<(), orelab_workflows::tabular::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Preparation {
    /// `z-scores`: a [`StandardScaler`].
    ZScores,
    /// `normal-scores`: a [`NormalScoreScaler`].
    NormalScores,
    /// `pca:N`: this many principal components.
    Pca(usize),
    /// `absorbance`, `snv`, `msc`, `hull`, or Savitzky-Golay's `smooth:N` and `derivative:N`, of
    /// degree 2 over N bands. These need features that are wavelengths, and come first.
    Spectral(Step),
}

impl FromStr for Preparation {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (name, count) =
            text.split_once(':').map_or((text, None), |(a, b)| (a, Some(b.parse())));
        let filter = |width| SavitzkyGolay::new(width, 2);
        Ok(match (name.to_ascii_lowercase().as_str(), count) {
            ("z-scores", None) => Self::ZScores,
            ("normal-scores", None) => Self::NormalScores,
            ("pca", Some(Ok(components))) => Self::Pca(components),
            ("absorbance", None) => Self::Spectral(Step::Absorbance),
            ("snv", None) => Self::Spectral(Step::Snv),
            ("msc", None) => Self::Spectral(Step::Msc),
            ("hull", None) => Self::Spectral(Step::Hull(Removal::Quotient)),
            ("smooth", Some(Ok(width))) => Self::Spectral(filter(width).into()),
            ("derivative", Some(Ok(width))) => Self::Spectral(filter(width).derivative(1).into()),
            _ => {
                return Err(Error::Recipe(format!(
                    "{text:?} is not z-scores, normal-scores, pca:N, absorbance, snv, msc, hull, \
                     smooth:N or derivative:N"
                )));
            }
        })
    }
}

/// The steps of a pipeline. The spectral ones become one chain, which passes over the data once.
pub(super) fn transforms(
    steps: &[Preparation],
    wavelengths: Option<&[f64]>,
) -> Result<Vec<BoxedTransform>> {
    let (mut chain, mut others) = (wavelengths.map(Preprocessing::new), Vec::new());
    for step in steps {
        match step {
            Preparation::ZScores => others.push(StandardScaler.boxed()),
            Preparation::NormalScores => others.push(NormalScoreScaler.boxed()),
            Preparation::Pca(components) => others.push(Pca::new(*components).boxed()),
            Preparation::Spectral(step) if chain.is_some() && others.is_empty() => {
                chain = chain.map(|chain| chain.then(step.clone()));
            }
            Preparation::Spectral(_) => {
                let rule =
                    "a spectral step needs features that are all wavelengths, and comes first";
                return Err(Error::Recipe(rule.to_owned()));
            }
        }
    }
    let chain = chain.filter(|chain| !chain.steps().is_empty());
    Ok(chain.map(Transform::boxed).into_iter().chain(others).collect())
}
