//! Applying a calibration to spectra on one set of bands.

use std::fmt;

use ndarray::{Array2, ArrayRef2, ArrayView1, ArrayView2, ArrayViewMut2, Axis, s};
use orelab_core::Error as Core;
use orelab_spectra::{Resampler, could_be_fractions};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Result;
use super::bands::DARKEST;
use super::model::{Estimator, Fitted};

/// Spectra that one thread takes through the whole model, while they are in its cache.
const BLOCK: usize = 128;
/// A block is filled up to a multiple of this, since matrix products round the rows of a ragged edge
/// differently.
const WHOLE_ROWS: usize = 32;
/// No rock is on average brighter than a white panel, though training spectra may say otherwise.
const BRIGHTEST: f64 = 1.0;
/// A spectrum this many times darker than any in training is shadow or fill, or was scaled twice.
const MOST_DARKENING: f64 = 5.0;
/// The factor by which a spectrum may pass the training spectra's range of brightness, and be like them.
const LEEWAY: f64 = 1.1;

/// What became of one spectrum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum EstimateStatus {
    /// Estimated.
    Ok,
    /// Estimated, but the spectrum does not resemble those that the model was trained on.
    UnlikeTraining,
    /// Not estimated: a band that the model reads has no value.
    MissingInput,
    /// Not estimated: the values are too high for fractions, as percent and scaled integers are.
    NotFraction,
    /// Not estimated: the spectrum is far darker than any in training.
    TooDark,
    /// Not estimated: the spectrum is the training spectra upside down, as absorbance is when it is
    /// read as reflectance.
    Inverted,
}

impl EstimateStatus {
    /// The word written in a `status` column.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::UnlikeTraining => "unlike_training",
            Self::MissingInput => "missing_input",
            Self::NotFraction => "not_fraction",
            Self::TooDark => "too_dark",
            Self::Inverted => "inverted",
        }
    }

    /// Whether the spectrum has values.
    pub fn is_estimated(self) -> bool {
        matches!(self, Self::Ok | Self::UnlikeTraining)
    }
}

impl fmt::Display for EstimateStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// A calibration's answers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Estimates {
    /// A row per spectrum, with the model's [columns](super::CalibratedModel::columns): the
    /// estimate first, and `resembles_training` last. A row that was not estimated is NaN.
    pub values: Array2<f64>,
    /// One per spectrum.
    pub statuses: Vec<EstimateStatus>,
}

/// A [`CalibratedModel`](super::CalibratedModel) made ready for spectra on one set of bands, by
/// [`on_bands`](super::CalibratedModel::on_bands). Threads can share it.
#[derive(Clone, Debug)]
pub struct BandPlan<'a> {
    pub(super) fitted: &'a Fitted,
    pub(super) resampler: Resampler,
}

impl BandPlan<'_> {
    /// Estimates each row of reflectance, as fractions, on all threads. A row's answer does not
    /// depend on the others, and working memory does not grow with their number.
    ///
    /// # Errors
    /// Unless there is a column per wavelength of the plan.
    pub fn predict(&self, spectra: &ArrayRef2<f64>) -> Result<Estimates> {
        Core::require_columns("spectra", self.resampler.source().len(), spectra.ncols())?;
        let columns = if matches!(self.fitted.estimator, Estimator::Regression(_)) { 4 } else { 3 };
        let mut values = Array2::from_elem((spectra.nrows(), columns), f64::NAN);
        let mut statuses = vec![EstimateStatus::Ok; spectra.nrows()];
        (spectra.axis_chunks_iter(Axis(0), BLOCK).into_par_iter())
            .zip(values.axis_chunks_iter_mut(Axis(0), BLOCK))
            .zip(statuses.par_chunks_mut(BLOCK))
            .try_for_each(|((spectra, values), statuses)| self.block(spectra, values, statuses))?;
        Ok(Estimates { values, statuses })
    }

    fn block(
        &self,
        spectra: ArrayView2<'_, f64>,
        mut values: ArrayViewMut2<'_, f64>,
        statuses: &mut [EstimateStatus],
    ) -> Result<()> {
        let bands = self.resampler.apply(&spectra)?;
        statuses.iter_mut().zip(bands.rows()).for_each(|(status, row)| *status = self.screen(row));
        let rows: Vec<usize> =
            (0..statuses.len()).filter(|&row| statuses[row].is_estimated()).collect();
        if rows.is_empty() {
            return Ok(());
        }
        let shape = (rows.len().next_multiple_of(WHOLE_ROWS), bands.ncols());
        let mut sound = Array2::from_elem(shape, DARKEST);
        for (mut to, &row) in sound.outer_iter_mut().zip(&rows) {
            to.zip_mut_with(&bands.row(row), |to, value| *to = value.max(DARKEST));
        }

        let mut put = |row: usize, answer: &[f64]| {
            values.slice_mut(s![row, ..answer.len()]).assign(&ArrayView1::from(answer));
        };
        match &self.fitted.estimator {
            Estimator::Regression(average) => {
                for (&row, estimate) in rows.iter().zip(average.estimates(&sound)?) {
                    let [lower, upper] = average.around(estimate);
                    put(row, &[estimate, lower, upper]);
                }
            }
            Estimator::Classification(divider) => {
                rows.iter().zip(divider.classify(&sound)?).for_each(|(&row, it)| put(row, &it));
            }
        }
        let last = values.ncols() - 1;
        let resemblance = &self.fitted.resemblance;
        for (&row, is_near) in rows.iter().zip(resemblance.holds(&sound)?) {
            if is_near && statuses[row] == EstimateStatus::Ok {
                values[[row, last]] = 1.0;
            } else if resemblance.is_mirrored_by(bands.row(row)) {
                values.row_mut(row).fill(f64::NAN);
                statuses[row] = EstimateStatus::Inverted;
            } else {
                (values[[row, last]], statuses[row]) = (0.0, EstimateStatus::UnlikeTraining);
            }
        }
        Ok(())
    }

    /// Judges the level before any view can normalise it away.
    fn screen(&self, bands: ArrayView1<'_, f64>) -> EstimateStatus {
        let (mean, [darkest, brightest]) =
            (bands.sum() / bands.len() as f64, self.fitted.brightness);
        if !mean.is_finite() {
            EstimateStatus::MissingInput
        } else if mean > BRIGHTEST.max(LEEWAY * brightest) || !could_be_fractions(bands) {
            EstimateStatus::NotFraction
        } else if mean < darkest / MOST_DARKENING {
            EstimateStatus::TooDark
        } else if !(darkest / LEEWAY..=brightest * LEEWAY).contains(&mean) {
            // Darkening shrinks every other difference, so the distance alone lets it through.
            EstimateStatus::UnlikeTraining
        } else {
            EstimateStatus::Ok
        }
    }
}
