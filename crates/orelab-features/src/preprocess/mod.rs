//! Chains of preprocessing steps.

mod kernels;
mod model;
mod replicates;
mod savitzky_golay;
mod splice;
mod stage;
mod step;
mod white_reference;

use ndarray::{Array2, ArrayRef2};
use orelab_core::{Training, Transform};
use serde::{Deserialize, Serialize};

pub use model::{PreprocessingModel, Preprocessor};
pub use replicates::average_replicates;
pub use savitzky_golay::SavitzkyGolay;
pub use splice::{Splice, SpliceCorrection};
pub use step::Step;
pub use white_reference::WhiteReference;

use crate::Result;
use crate::bands::check_band_count;

/// A chain of [`Step`]s for spectra on one set of bands.
///
/// Each spectrum goes through the whole chain while it is in the cache, so a chain costs less than
/// its steps would one at a time. As a [`Transform`] it can stand first in a pipeline.
///
/// ```
/// use orelab_features::{Preprocessing, Step, Window, ndarray::array};
///
/// let model = Preprocessing::new(&[400.0, 500.0, 600.0, 1400.0])
///     .then(Step::Drop(Window::WATER_VAPOUR.to_vec()))
///     .then(Step::Msc)
///     .learn(&array![[0.1, 0.2, 0.4, f64::NAN]])?;
/// assert_eq!(model.output_wavelengths(), [400.0, 500.0, 600.0]);
/// let brighter = array![[0.3, 0.5, 0.9, 7.0]];
/// assert!(model.apply(&brighter)?.abs_diff_eq(&array![[0.1, 0.2, 0.4]], 1e-12));
/// # Ok::<(), orelab_features::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Preprocessing {
    wavelengths: Vec<f64>,
    steps: Vec<Step>,
}

impl Preprocessing {
    /// An empty chain for spectra at `wavelengths`, in nm.
    pub fn new(wavelengths: &[f64]) -> Self {
        Self { wavelengths: wavelengths.to_vec(), steps: Vec::new() }
    }

    /// Adds a step at the end.
    pub fn then(mut self, step: impl Into<Step>) -> Self {
        self.steps.push(step.into());
        self
    }

    /// The steps, in order.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// The wavelengths that the chain reads.
    pub fn wavelengths(&self) -> &[f64] {
        &self.wavelengths
    }

    /// Fits the chain. Unlike [`Transform::fit`], this takes spectra with masked bands. Only
    /// [`Step::Msc`] looks at their values, so without it there need be no rows.
    ///
    /// # Errors
    /// If a step's parameters are out of range or do not suit the bands that reach it, or there is
    /// not one wavelength per column.
    pub fn learn(&self, spectra: &ArrayRef2<f64>) -> Result<PreprocessingModel> {
        check_band_count("spectra", self.wavelengths.len(), spectra.ncols())?;
        PreprocessingModel::build(self.clone(), |so_far| {
            if spectra.is_empty() {
                return Err(orelab_core::Error::Empty { what: "spectra" }.into());
            }
            let prepared = so_far.apply_without_copy(spectra)?;
            Ok(average_replicates(&prepared, &vec![0; prepared.nrows()])?.into_iter().collect())
        })
    }

    /// Fits the chain to `spectra`, and runs it on them.
    ///
    /// # Errors
    /// Those of [`learn`](Self::learn) and of [`PreprocessingModel::apply`].
    pub fn apply(&self, spectra: &ArrayRef2<f64>) -> Result<Array2<f64>> {
        self.learn(spectra)?.apply(spectra)
    }

    /// A pipeline needs a finite row out for each row in.
    fn check_fits_pipeline(&self) -> orelab_core::Result<()> {
        self.steps.iter().try_for_each(|step| {
            let (name, advice) = match step {
                Step::AverageReplicates(_) => ("AverageReplicates", "run before the pipeline"),
                Step::Mask(_) => ("Mask", "Drop, which leaves no NaN"),
                _ => return Ok(()),
            };
            orelab_core::Error::require(false, "a pipeline's step", name, advice)
        })
    }
}

impl Transform for Preprocessing {
    type Model = PreprocessingModel;

    fn train(&self, training: &Training<'_, ()>) -> orelab_core::Result<PreprocessingModel> {
        self.check_fits_pipeline()?;
        Ok(self.learn(&training.features())?)
    }
}
