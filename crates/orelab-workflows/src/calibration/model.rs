//! What a calibration delivers for one target.

use std::fmt;

use ndarray::{ArrayRef2, Axis};
use orelab_core::Error as Core;
use orelab_spectra::Sensor;
use serde::{Deserialize, Serialize};

use super::average::Average;
use super::bands::ranges;
use super::classes::Divider;
use super::resemblance::Resemblance;
use super::{BandPlan, Error, Result};
use crate::band_map::BandMap;

/// What spectra can tell of a target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// Its value: the held-out R² reaches the threshold.
    Regression,
    /// Only whether it is high or low.
    Classification,
    /// Nothing that could not be chance.
    None,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Regression => "regression",
            Self::Classification => "classification",
            Self::None => "none",
        })
    }
}

/// A model of one target, from reflectance as a fraction. Apply it through
/// [`on_bands`](Self::on_bands), and save it as a [`Model`](crate::model_file::Model).
///
/// With the verdict `none` it holds only the reason, and refuses to predict.
#[derive(Debug, Serialize, Deserialize)]
pub struct CalibratedModel {
    pub(super) target: String,
    pub(super) sensor: Sensor,
    pub(super) content: Content,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Content {
    Fitted(Box<Fitted>),
    Refused(String),
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Fitted {
    pub estimator: Estimator,
    pub resemblance: Resemblance,
    /// The least and the greatest mean reflectance of a training spectrum.
    pub brightness: [f64; 2],
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Estimator {
    Regression(Average),
    Classification(Box<Divider>),
}

impl Fitted {
    /// `spectra` are those that `estimator` was trained on.
    pub fn new(estimator: Estimator, spectra: &ArrayRef2<f64>) -> orelab_core::Result<Self> {
        let means = spectra.sum_axis(Axis(1)) / spectra.ncols() as f64;
        let widen = |[least, most]: [f64; 2], &mean: &f64| [least.min(mean), most.max(mean)];
        let brightness = means.fold([f64::INFINITY, 0.0], widen);
        Ok(Self { estimator, resemblance: Resemblance::new(spectra)?, brightness })
    }
}

impl CalibratedModel {
    /// The name of what it estimates.
    pub fn target(&self) -> &str {
        &self.target
    }

    /// The bands that it reads, ascending.
    pub fn sensor(&self) -> &Sensor {
        &self.sensor
    }

    /// What it can tell.
    pub fn verdict(&self) -> Verdict {
        match self.estimator() {
            Some(Estimator::Regression(_)) => Verdict::Regression,
            Some(Estimator::Classification(_)) => Verdict::Classification,
            None => Verdict::None,
        }
    }

    /// Its learners, such as `kernel-ridge+svr` or `logistic`; or `none`.
    pub fn name(&self) -> String {
        match self.estimator() {
            Some(Estimator::Regression(average)) => average.name(),
            Some(Estimator::Classification(divider)) => divider.name.clone(),
            None => "none".to_owned(),
        }
    }

    /// For a classification, the value above which the target is high.
    pub fn cut(&self) -> Option<f64> {
        match self.estimator()? {
            Estimator::Classification(divider) => Some(divider.cut),
            Estimator::Regression(_) => None,
        }
    }

    /// For the verdict `none`, why.
    pub fn refusal(&self) -> Option<&str> {
        match &self.content {
            Content::Refused(reason) => Some(reason),
            Content::Fitted(_) => None,
        }
    }

    /// The names of the columns of its [`Estimates`](super::Estimates), for a target `Cu`:
    ///
    /// | Verdict | Columns |
    /// |---|---|
    /// | Regression | `Cu`; `lower` and `upper`, the ends of a 90% interval; `resembles_training` |
    /// | Classification | `Cu_high`, 1 or 0; `probability` that this is right; `resembles_training` |
    ///
    /// `resembles_training` is 1 for a spectrum like the training spectra and 0 for another, to which the
    /// calibration's scores, interval and probability do not apply. A target that is named like
    /// another column of a [table](super::EstimateTable) gets `_estimate` added.
    pub fn columns(&self) -> Vec<String> {
        const TAKEN: [&str; 5] = ["name", "lower", "upper", "resembles_training", "status"];
        let is_taken = TAKEN.iter().any(|it| it.eq_ignore_ascii_case(&self.target));
        let suffix = if is_taken { "_estimate" } else { "" };
        let (first, rest) = match self.verdict() {
            Verdict::Classification => (format!("{}_high", self.target), &["probability"][..]),
            _ => (format!("{}{suffix}", self.target), &["lower", "upper"][..]),
        };
        [&[first.as_str()], rest, &["resembles_training"]]
            .concat()
            .into_iter()
            .map(Into::into)
            .collect()
    }

    /// A plan for spectra at these ascending wavelengths, in nm, which may have gaps.
    ///
    /// Spectra on the model's own bands pass through, though their centres be rounded or those of a
    /// sister satellite. Others are resampled, if they are fine enough: a step of up to 12.5 nm, or
    /// one and a half times the width of the model's band.
    ///
    /// # Errors
    /// [`Error::NotCovered`], which names the wavelengths; [`Error::NoModel`] if the verdict is
    /// `none`; or if the wavelengths do not ascend.
    pub fn on_bands(&self, wavelengths_nm: &[f64]) -> Result<BandPlan<'_>> {
        let target = self.target.clone();
        let fitted = match &self.content {
            Content::Fitted(fitted) => fitted,
            Content::Refused(reason) => {
                return Err(Error::NoModel { target, reason: reason.clone() });
            }
        };
        let BandMap { resampler, uncovered } = BandMap::new(wavelengths_nm, &self.sensor)?;
        if !uncovered.is_empty() {
            let missing = ranges(&self.sensor, &uncovered);
            return Err(Error::NotCovered { target, missing, count: wavelengths_nm.len() });
        }
        Ok(BandPlan { fitted, resampler })
    }

    /// Checks a model that was just loaded, so that predicting can neither panic nor loop.
    ///
    /// # Errors
    /// [`Damaged`](Core::Damaged) if its parts contradict each other.
    pub fn validate(&self) -> orelab_core::Result<()> {
        let centres = self.sensor.centres();
        let is_sound = orelab_spectra::Resampler::new(&centres, &self.sensor).is_ok();
        Core::require_intact(is_sound, "its bands are out of order or have no width")?;
        let Content::Fitted(fitted) = &self.content else { return Ok(()) };
        let [darkest, brightest] = fitted.brightness;
        Core::require_intact(
            0.0 < darkest && darkest <= brightest,
            "its range of brightness is empty",
        )?;
        fitted.resemblance.validate(centres.len())?;
        match &fitted.estimator {
            Estimator::Regression(average) => average.validate(centres.len()),
            Estimator::Classification(divider) => divider.validate(centres.len()),
        }
    }

    fn estimator(&self) -> Option<&Estimator> {
        match &self.content {
            Content::Fitted(fitted) => Some(&fitted.estimator),
            Content::Refused(_) => None,
        }
    }
}
