use ndarray::ArrayRef2;
use orelab_core::{FittedRegressor, Monitor, Regressor, Training};
use orelab_features::{Absorption, Fit, Window};
use orelab_learn::RandomForestModel;
use orelab_spectra::Spectra;
use serde::{Deserialize, Serialize};

use super::training_set::TrainingSet;
use super::{BoomerangMetrics, Endmembers, IronBoomerang, IronPrediction, IronStatus, Method};
use super::{Mineral, Result, boomerang_metrics};

/// Where clays, micas and carbonates absorb.
const SWIR_MASK: Window = Window::new(2000.0, 2500.0);
/// The shape of a shallower absorption is mostly noise.
const MIN_DEPTH: f64 = 0.02;
/// How far a minimum may lie beyond those of the training mixtures.
const MARGIN_NM: f64 = 50.0;

/// A fitted iron model, made by [`IronBoomerang::fit`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct IronModel {
    parameters: IronBoomerang,
    endmember_names: [Vec<String>; 3],
    mixture_count: usize,
    /// Spans the minima of the training mixtures, and the margin.
    plausible_minima: Window,
    forest: RandomForestModel,
}

impl IronModel {
    pub(super) fn train(
        parameters: IronBoomerang,
        endmembers: &Endmembers,
        monitor: Monitor<'_>,
    ) -> Result<Self> {
        let TrainingSet { metrics, proportions } =
            TrainingSet::new(&parameters, endmembers, monitor)?;
        let inputs = BoomerangMetrics::table(&metrics);
        let training = Training::new(&inputs, &proportions)?.with_monitor(monitor);
        let minima = || metrics.iter().map(|metrics| metrics.iron_oxide.wavelength);
        let (least, most) = (minima().fold(f64::MAX, f64::min), minima().fold(f64::MIN, f64::max));
        Ok(Self {
            parameters,
            endmember_names: Mineral::ALL.map(|mineral| endmembers.names(mineral).to_vec()),
            mixture_count: metrics.len(),
            plausible_minima: Window::new(least - MARGIN_NM, most + MARGIN_NM),
            forest: parameters.forest().train(&training)?,
        })
    }

    /// The parameters that it was fitted with.
    pub fn parameters(&self) -> &IronBoomerang {
        &self.parameters
    }

    /// The names of the spectra that stood for a mineral.
    pub fn endmember_names(&self, mineral: Mineral) -> &[String] {
        &self.endmember_names[mineral as usize]
    }

    /// The number of mixtures that it learnt from.
    pub fn mixture_count(&self) -> usize {
        self.mixture_count
    }

    /// The proportions in each row of reflectance, on any scale and any instrument's bands.
    ///
    /// The paper's mask is applied only where the bands reach 2100 nm.
    ///
    /// # Errors
    /// As [`boomerang_metrics`].
    pub fn predict(&self, wavelengths: &[f64], spectra: &ArrayRef2<f64>) -> Result<IronPrediction> {
        let metrics = boomerang_metrics(wavelengths, spectra)?;
        let mut prediction = IronPrediction {
            proportions: self.forest.predict(&BoomerangMetrics::table(&metrics))?.values,
            statuses: metrics.iter().map(|metrics| metrics.status).collect(),
        };
        match self.parameters.method {
            Method::NoisyForest => {
                let band = |row: usize| metrics[row].iron_oxide;
                prediction.withhold(IronStatus::TooLittleIron, |row| band(row).depth < MIN_DEPTH);
                prediction.withhold(IronStatus::OutsideMixingSpace, |row| {
                    !self.plausible_minima.contains(band(row).wavelength)
                });
            }
            Method::Paper => {
                // Noise often masks the far end, and what is left of the window still shows clay.
                let mask = Absorption::new(SWIR_MASK).minimum_by(Fit::Band).max_gap_nm(400.0);
                match mask.measure(wavelengths, spectra) {
                    Ok(swir) => prediction.withhold(IronStatus::SwirAbsorption, |row| {
                        swir[row].depth > self.parameters.mask_depth
                    }),
                    Err(error) if error.is_lack_of_bands() => {}
                    Err(error) => return Err(error.into()),
                }
            }
        }
        Ok(prediction)
    }

    /// As [`predict`](Self::predict), for spectra as they were read: absorbance is converted, and
    /// a core scanner's mask is honoured.
    ///
    /// # Errors
    /// Those of `predict`, or if the spectra are counts or radiance.
    pub fn predict_spectra(&self, spectra: Spectra) -> Result<IronPrediction> {
        let spectra = spectra.into_relative_reflectance()?;
        let mut prediction = self.predict(spectra.wavelengths(), spectra.values())?;
        for (row, _) in
            spectra.usable().unwrap_or_default().iter().enumerate().filter(|(_, rock)| !**rock)
        {
            prediction.statuses[row] = IronStatus::NotRock;
            prediction.proportions.row_mut(row).fill(f64::NAN);
        }
        Ok(prediction)
    }

    /// Checks a model that was just loaded, so that predicting can neither panic nor loop.
    ///
    /// # Errors
    /// If its parts contradict each other.
    pub fn validate(&self) -> orelab_core::Result<()> {
        self.parameters.check()?;
        self.forest.validate()?;
        let shape = (self.forest.feature_count(), self.forest.target_count());
        let intact = shape == (BoomerangMetrics::INPUTS, Mineral::ALL.len());
        orelab_core::Error::require_intact(
            intact,
            "its forest does not map four metrics to three minerals",
        )
    }
}
