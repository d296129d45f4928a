use ndarray::ArrayRef2;
use orelab_core::{FittedRegressor, Monitor, Regressor, Training};
use orelab_features::{Absorption, Fit, Window};
use orelab_learn::RandomForestModel;
use orelab_spectra::Spectra;
use serde::{Deserialize, Serialize};

use super::spectral::SpectralModel;
use super::training_set::TrainingSet;
use super::{BoomerangMetrics, Endmembers, Flags, IronBoomerang, IronPrediction, IronStatus};
use super::{Method, Mineral, Result, boomerang_metrics};

/// Where clays, micas and carbonates absorb.
const SWIR_MASK: Window = Window::new(2000.0, 2500.0);

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Engine {
    Spectral(Box<SpectralModel>),
    Forest(Box<RandomForestModel>),
    /// Fewer than two minerals have endmembers.
    Unresolved,
}

/// A fitted iron model, made by [`IronBoomerang::fit`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct IronModel {
    parameters: IronBoomerang,
    endmembers: Endmembers,
    mixture_count: usize,
    engine: Engine,
}

impl IronModel {
    pub(super) fn train(
        parameters: IronBoomerang,
        endmembers: &Endmembers,
        monitor: Monitor<'_>,
    ) -> Result<Self> {
        parameters.check()?;
        let (engine, mixture_count) = if endmembers.unresolved().len() > 1 {
            (Engine::Unresolved, 0)
        } else if parameters.method == Method::Unmixing {
            let model = SpectralModel::fit(endmembers, parameters.seed)?;
            monitor.task("models", 1).advance(1).map_err(orelab_core::Error::from)?;
            (Engine::Spectral(model.into()), SpectralModel::MIXTURES)
        } else {
            let set = TrainingSet::new(&parameters, endmembers, monitor)?;
            let inputs = BoomerangMetrics::table(&set.metrics);
            let training = Training::new(&inputs, &set.proportions)?.with_monitor(monitor);
            (Engine::Forest(parameters.forest().train(&training)?.into()), set.metrics.len())
        };
        Ok(Self { parameters, endmembers: endmembers.clone(), mixture_count, engine })
    }

    /// The parameters that it was fitted with.
    pub fn parameters(&self) -> &IronBoomerang {
        &self.parameters
    }

    /// The spectra that it was fitted to.
    pub fn endmembers(&self) -> &Endmembers {
        &self.endmembers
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
        self.predict_rock(wavelengths, spectra, None)
    }

    /// As [`predict`](Self::predict), for spectra as they were read: absorbance is converted, and
    /// a core scanner's mask is honoured.
    ///
    /// # Errors
    /// Those of `predict`, or if the spectra are counts or radiance.
    pub fn predict_spectra(&self, spectra: Spectra) -> Result<IronPrediction> {
        let spectra = spectra.into_relative_reflectance()?;
        self.predict_rock(spectra.wavelengths(), spectra.values(), spectra.usable())
    }

    fn predict_rock(
        &self,
        wavelengths: &[f64],
        spectra: &ArrayRef2<f64>,
        is_rock: Option<&[bool]>,
    ) -> Result<IronPrediction> {
        let mut prediction = IronPrediction::blank(boomerang_metrics(wavelengths, spectra)?);
        prediction.flags = Flags::measure(wavelengths, spectra)?;
        for (row, _) in is_rock.unwrap_or_default().iter().enumerate().filter(|(_, rock)| !**rock) {
            prediction.statuses[row] = IronStatus::NotRock;
            prediction.flags[row] = Flags::default();
        }
        match &self.engine {
            Engine::Spectral(model) => model.predict(wavelengths, spectra, &mut prediction)?,
            Engine::Forest(forest) => {
                let found = forest.predict(&BoomerangMetrics::table(&prediction.metrics))?.values;
                for row in
                    (0..found.nrows()).filter(|&row| prediction.statuses[row] == IronStatus::Ok)
                {
                    prediction.proportions.row_mut(row).assign(&found.row(row));
                }
            }
            Engine::Unresolved => prediction.withhold(IronStatus::Unresolved, |_| true),
        }
        if self.parameters.method == Method::Paper {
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
        if let [missing] = self.endmembers.unresolved()[..] {
            prediction.leave_out(missing);
        }
        Ok(prediction)
    }

    /// Checks a model that was just loaded, so that predicting can neither panic nor loop.
    ///
    /// # Errors
    /// If its parts contradict each other.
    pub fn validate(&self) -> orelab_core::Result<()> {
        self.parameters.check()?;
        let intact = match &self.engine {
            Engine::Spectral(model) => model.is_intact(),
            Engine::Forest(forest) => {
                forest.validate()?;
                (forest.feature_count(), forest.target_count())
                    == (BoomerangMetrics::INPUTS, Mineral::ALL.len())
            }
            Engine::Unresolved => true,
        };
        let intact = intact && self.endmembers.is_intact();
        orelab_core::Error::require_intact(
            intact,
            "its parts do not have the sizes of an iron model",
        )
    }
}
