//! The parameters of a calibration.

use orelab_core::{Error as Core, Monitor};
use orelab_features::Window;
use orelab_spectra::Sensor;
use orelab_validation::statistics::pearson;
use serde::{Deserialize, Serialize};

use super::bands::{Measured, binned};
use super::run::Run;
use super::{Assayed, Findings, Learner, Outcome, Result, Scale, some_of};

/// The most assayed spectra. Time grows with their cube, and memory with their square.
pub const MAX_SPECTRA: usize = 5000;
/// A target with fewer samples gets the verdict `none`.
pub const MIN_SAMPLES: usize = 12;
/// The most folds.
pub const MAX_FOLDS: usize = 100;

/// How models are chosen and scored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Method {
    /// Nested cross-validation: every choice is made again without each fold, which then scores it.
    #[default]
    Nested,
    /// The tailings paper's: the best of PLSR and a forest on one split of 80 to 20, which also
    /// gives the score, and so flatters it.
    Paper,
}

/// The parameters of a calibration. The [module](super) has an example.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct Study {
    pub(super) method: Method,
    pub(super) scale: Scale,
    threshold: Option<f64>,
    sensor: Option<Sensor>,
    dropped: Option<Vec<Window>>,
    pub(super) learners: Vec<Learner>,
    pub(super) folds: usize,
    pub(super) networks: bool,
    pub(super) seed: u64,
}

impl Default for Study {
    fn default() -> Self {
        Self {
            method: Method::Nested,
            scale: Scale::Laboratory,
            threshold: None,
            sensor: None,
            dropped: None,
            learners: Learner::DEFAULT.to_vec(),
            folds: 10,
            networks: false,
            seed: 0,
        }
    }
}

impl Study {
    /// Ten nested folds of laboratory spectra, on their own bands in bins of 5 nm.
    pub fn new() -> Self {
        Self::default()
    }

    /// The protocol. The paper's has its own learners and split.
    pub fn method(self, method: Method) -> Self {
        Self { method, ..self }
    }

    /// Where the spectra were measured. It sets the threshold and, outside the laboratory, drops
    /// the bands of water vapour.
    pub fn scale(self, scale: Scale) -> Self {
        Self { scale, ..self }
    }

    /// The held-out R² that a regression needs, from 0 to 1, instead of the scale's.
    pub fn threshold(self, threshold: f64) -> Self {
        Self { threshold: Some(threshold), ..self }
    }

    /// Calibrates on this sensor's bands. Those that the spectra do not cover are left out, and
    /// named in the notes.
    pub fn sensor(self, sensor: Sensor) -> Self {
        Self { sensor: Some(sensor), ..self }
    }

    /// Leaves out the bands in these windows, instead of those that the scale drops.
    pub fn drop_bands(self, windows: impl IntoIterator<Item = Window>) -> Self {
        Self { dropped: Some(windows.into_iter().collect()), ..self }
    }

    /// The learners to choose among and average, instead of [`Learner::DEFAULT`].
    pub fn learners(self, learners: impl IntoIterator<Item = Learner>) -> Self {
        Self { learners: learners.into_iter().collect(), ..self }
    }

    /// The number of random folds, from 2 to [`MAX_FOLDS`], unless the samples bring their own.
    pub fn folds(self, folds: usize) -> Self {
        Self { folds, ..self }
    }

    /// Whether also to compare BN-ELM, ELM, back-propagation and RBF networks over repeated folds.
    pub fn networks(self, networks: bool) -> Self {
        Self { networks, ..self }
    }

    /// The seed of the folds and the learners.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The held-out R² that a regression needs.
    pub(crate) fn r2_threshold(&self) -> f64 {
        self.threshold.unwrap_or(self.scale.threshold())
    }

    /// Checks the parameters, as [`run`](Self::run) does first.
    ///
    /// # Errors
    /// If one is out of range.
    pub fn check(&self) -> orelab_core::Result<()> {
        let (threshold, folds) = (self.r2_threshold(), self.folds);
        Core::require((0.0..=1.0).contains(&threshold), "the threshold", threshold, "from 0 to 1")?;
        let range = format_args!("from 2 to {MAX_FOLDS}");
        Core::require((2..=MAX_FOLDS).contains(&folds), "the number of folds", folds, range)?;
        Core::require(!self.learners.is_empty(), "the number of learners", 0, "at least 1")
    }

    /// Chooses, scores and fits a model of each target, on the spectra that have its assay.
    ///
    /// # Errors
    /// If a parameter is out of range; there are under [`MIN_SAMPLES`] or over [`MAX_SPECTRA`] usable
    /// spectra with an assay; they cover no band; or the work is cancelled.
    pub fn run(&self, assayed: &Assayed, monitor: Monitor<'_>) -> Result<Findings> {
        self.check()?;
        let is_free = self.method == Method::Nested || assayed.folds.is_none();
        Core::require(is_free, "the method", "the paper's", "nested, to use given folds")?;
        let (measured, mut notes) = self.measure(assayed)?;
        let run = Run::new(self, assayed, &measured, monitor)?;
        let (outcomes, moved, names) = (run.outcomes()?, run.moved(), assayed.spectra.names());
        if !moved.is_empty() {
            let names = some_of(moved.iter().map(|&row| &names[row]));
            notes.push(format!("spectra were moved to the fold of an identical one: {names}"));
        }
        for Outcome { model, outliers, .. } in &outcomes {
            let target = model.target();
            if !outliers.is_empty() {
                let names = some_of(outliers.iter().map(|&row| &names[row]));
                notes.push(format!("{target}: outliers were not learnt from: {names}"));
            }
            notes.extend(model.refusal().map(|reason| format!("{target} has no model: {reason}")));
        }
        Ok(Findings {
            parameters: self.clone(),
            outcomes,
            names: names.to_vec(),
            mean_spectrum: measured.mean_spectrum(),
            wavelengths: measured.sensor.centres(),
            correlations: pearson(&assayed.assays),
            notes,
            notice: None,
        })
    }

    pub(super) fn r2_heading(&self) -> &'static str {
        if self.scale == Scale::Airborne { "R²cv" } else { "R²p" }
    }

    fn measure(&self, assayed: &Assayed) -> Result<(Measured, Vec<String>)> {
        let spectra = &assayed.spectra;
        let has_assay = |&row: &usize| assayed.assays.row(row).iter().any(|it| !it.is_nan());
        let rows: Vec<usize> = (0..spectra.len()).filter(has_assay).collect();
        let what = "the number of spectra with an assay";
        let advice = "average the replicates, or calibrate on a subset";
        Core::require_within(what, rows.len(), MAX_SPECTRA, advice)?;
        orelab_spectra::require_ascending(spectra.wavelengths())?;
        let sensor = self.sensor.clone().unwrap_or_else(|| match self.method {
            Method::Nested => binned(spectra.wavelengths()),
            Method::Paper => Sensor::points(spectra.wavelengths()),
        });
        let in_air = if self.scale == Scale::Laboratory { &[][..] } else { &Window::WATER_VAPOUR };
        let dropped = self.dropped.as_deref().unwrap_or(in_air);
        let measured =
            Measured::new(spectra.wavelengths(), spectra.values(), rows.clone(), sensor, dropped)?;
        let what = "a calibration, counting only complete spectra with an assay,";
        Core::require_enough(what, MIN_SAMPLES, measured.rows.len())?;

        let mut notes = [&assayed.notes[..], &measured.notes].concat();
        let lost = rows.iter().filter(|row| measured.rows.binary_search(row).is_err());
        if rows.len() > measured.rows.len() {
            let names = some_of(lost.map(|&row| &spectra.names()[row]));
            notes.push(format!("spectra with missing or impossible values were left out: {names}"));
        }
        Ok((measured, notes))
    }
}
