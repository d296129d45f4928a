use fearless_simd::Level;
use ndarray::{Array2, ArrayRef2, ArrayView2, CowArray, Ix2};
use orelab_core::{Error as Core, FittedTransform};
use serde::{Deserialize, Serialize};

use super::stage::{Bands, Stage};
use super::{Preprocessing, Step, average_replicates};
use crate::bands::check_band_count;
use crate::batch::map_rows;
use crate::{Error, Result};

/// A fitted [`Preprocessing`] chain.
///
/// It is saved as its parameters and what it learnt. Loading rebuilds its tables, and so refuses a
/// chain that fitting would have refused.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Saved", into = "Saved")]
pub struct PreprocessingModel {
    saved: Saved,
    replicates: usize,
    output: Bands,
    workspace: Preprocessor,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Saved {
    parameters: Preprocessing,
    /// One for each scatter correction. A masked band is `None`, since JSON has no NaN.
    mean_spectra: Vec<Vec<Option<f64>>>,
}

impl PreprocessingModel {
    /// Prepares each step. `mean_spectrum` is shown the chain up to a step that needs one.
    pub(super) fn build(
        parameters: Preprocessing,
        mut mean_spectrum: impl FnMut(&Self) -> Result<Vec<f64>>,
    ) -> Result<Self> {
        let (steps, output) = (parameters.steps.clone(), Bands::new(&parameters.wavelengths));
        let workspace = Preprocessor::new(output.wavelengths.len());
        let saved = Saved { parameters, mean_spectra: Vec::new() };
        let mut model = Self { saved, replicates: 1, output, workspace };
        for (position, step) in steps.iter().enumerate() {
            if let &Step::AverageReplicates(count) = step {
                Core::require(position == 0, "the place of averaging", position, "0, the first")?;
                Core::require(count > 0, "the number of replicates", count, "at least 1")?;
                model.replicates = count;
            }
            let mut bands = model.output.clone();
            let Some(stage) = Stage::new(step, &mut bands, || mean_spectrum(&model))? else {
                continue;
            };
            if let Stage::Msc(mean) = &stage {
                let known = mean.iter().map(|&value| value.is_finite().then_some(value));
                model.saved.mean_spectra.push(known.collect());
            }
            model.workspace.stages.push((stage, bands.wavelengths.len()));
            model.output = bands;
        }
        Ok(model)
    }

    /// The chain that was fitted.
    pub fn parameters(&self) -> &Preprocessing {
        &self.saved.parameters
    }

    /// The wavelengths of the columns that it writes.
    pub fn output_wavelengths(&self) -> &[f64] {
        &self.output.wavelengths
    }

    /// Runs the chain on each row. Masked bands stay masked, and spoil no others.
    ///
    /// # Errors
    /// If there is not one column per wavelength, or the rows are not whole sets of replicates.
    pub fn apply(&self, spectra: &ArrayRef2<f64>) -> Result<Array2<f64>> {
        Ok(self.apply_without_copy(spectra)?.into_owned())
    }

    /// A workspace for one spectrum at a time. It runs every step but the averaging of replicates.
    pub fn preprocessor(&self) -> Preprocessor {
        self.workspace.clone()
    }

    pub(super) fn apply_without_copy<'a>(
        &self,
        spectra: &'a ArrayRef2<f64>,
    ) -> Result<CowArray<'a, f64, Ix2>> {
        check_band_count("spectra", self.workspace.bands, spectra.ncols())?;
        let (rows, replicates) = (spectra.nrows(), self.replicates);
        let whole_sets = format_args!("a multiple of the {replicates} replicates");
        Core::require(rows.is_multiple_of(replicates), "the number of spectra", rows, whole_sets)?;
        let mut spectra = CowArray::from(spectra.view());
        if replicates > 1 {
            let samples: Vec<usize> = (0..rows).map(|row| row / replicates).collect();
            spectra = average_replicates(&spectra, &samples)?.into();
        }
        if self.workspace.stages.is_empty() {
            return Ok(spectra);
        }
        Ok(map_rows(&spectra, self.output_count(), &self.workspace, Preprocessor::run).into())
    }
}

impl From<PreprocessingModel> for Saved {
    fn from(model: PreprocessingModel) -> Self {
        model.saved
    }
}

impl TryFrom<Saved> for PreprocessingModel {
    type Error = Error;

    fn try_from(saved: Saved) -> Result<Self> {
        let mut mean_spectra = saved.mean_spectra.into_iter();
        Self::build(saved.parameters, |_| {
            let mean = mean_spectra.next().unwrap_or_default();
            Ok(mean.into_iter().map(|value| value.unwrap_or(f64::NAN)).collect())
        })
    }
}

#[typetag::serde(name = "preprocessing")]
impl FittedTransform for PreprocessingModel {
    fn feature_count(&self) -> usize {
        self.workspace.bands
    }

    fn output_count(&self) -> usize {
        self.output.wavelengths.len()
    }

    fn transform_checked(&self, rows: ArrayView2<'_, f64>) -> orelab_core::Result<Array2<f64>> {
        Ok(self.apply(&rows)?)
    }

    fn validate(&self) -> orelab_core::Result<()> {
        self.parameters().check_fits_pipeline()
    }
}

/// A workspace that runs a fitted chain on one spectrum at a time. Made by
/// [`PreprocessingModel::preprocessor`].
#[derive(Clone, Debug)]
pub struct Preprocessor {
    level: Level,
    bands: usize,
    /// Each with the number of bands that it writes.
    stages: Vec<(Stage, usize)>,
    buffers: [Vec<f64>; 2],
}

impl Preprocessor {
    fn new(bands: usize) -> Self {
        Self { level: Level::new(), bands, stages: Vec::new(), buffers: Default::default() }
    }

    /// Writes the prepared `spectrum` to `output`.
    ///
    /// # Errors
    /// [`Error::BandCount`] unless they have the lengths that the chain reads and writes.
    pub fn apply(&mut self, spectrum: &[f64], output: &mut [f64]) -> Result<()> {
        check_band_count("spectrum", self.bands, spectrum.len())?;
        let written = self.stages.last().map_or(self.bands, |&(_, bands)| bands);
        check_band_count("output", written, output.len())?;
        self.run(spectrum, output);
        Ok(())
    }

    fn run(&mut self, spectrum: &[f64], output: &mut [f64]) {
        let Some(((last, _), earlier)) = self.stages.split_last_mut() else {
            return output.copy_from_slice(spectrum);
        };
        let [done, next] = &mut self.buffers;
        for (position, (stage, bands)) in earlier.iter_mut().enumerate() {
            next.resize(*bands, 0.0);
            stage.run(self.level, if position == 0 { spectrum } else { done }, next);
            std::mem::swap(done, next);
        }
        last.run(self.level, if earlier.is_empty() { spectrum } else { done }, output);
    }

    #[cfg(test)]
    pub(crate) fn at_baseline(self) -> Self {
        Self { level: Level::baseline(), ..self }
    }
}
