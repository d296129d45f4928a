//! Resampling from one axis to the bands of a sensor.

mod sensor;
mod weights;

use std::ops::Range;

use fearless_simd::{Level, dispatch, f64x4, prelude::*};
use fearless_simd_macros::simd;
use ndarray::{Array2, ArrayRef2, Axis};
use rayon::prelude::*;
pub use sensor::{Band, Response, RowWeight, Sensor};
use weights::Weights;

use crate::{Error, Result, Spectra, require_ascending};

const LANES: usize = 4;
/// Spectra in one thread's task.
const TASK_ROWS: usize = 64;

/// A plan for resampling spectra on one axis to a sensor's bands: made once, applied to any number.
///
/// A band is the mean of the spectrum under its response, over the part where the spectrum has
/// values. If that is under 90% of the response, the band is missing (NaN). Nothing is
/// extrapolated, nor interpolated over a missing value or a gap in the axis.
///
/// ```
/// use ndarray::Array2;
/// use orelab_spectra::{Resampler, Sensor};
///
/// let wavelengths: Vec<f64> = (400..=1000).map(f64::from).collect();
/// let ramp = Array2::from_shape_fn((1, 601), |(_, band)| wavelengths[band] / 1000.0);
/// let bands = Resampler::new(&wavelengths, &Sensor::landsat8())?.apply(&ramp)?;
/// assert!((bands[[0, 1]] - 0.482).abs() < 1e-12);
/// assert!(bands[[0, 6]].is_nan(), "2200 nm is beyond the spectrum");
/// # Ok::<(), orelab_spectra::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Resampler {
    source: Vec<f64>,
    centres: Vec<f64>,
    fwhm: Option<Vec<f64>>,
    targets: Vec<Target>,
    weights: Vec<f64>,
    min_coverage: f64,
}

#[derive(Clone, Debug)]
struct Target {
    /// The first source band that counts.
    first: usize,
    /// Its part of [`Resampler::weights`], which adds up to 1.
    weights: Range<usize>,
    /// The share of the response that the source axis covers.
    coverage: f64,
    is_point: bool,
}

impl Resampler {
    /// Plans the way from the `source` wavelengths to `sensor`.
    ///
    /// # Errors
    /// Unless `source` ascends, and each band has a positive centre and width.
    pub fn new(source: &[f64], sensor: &Sensor) -> Result<Self> {
        Error::require_length("wavelengths", source.len().max(1), source.len())?;
        require_ascending(source)?;
        sensor.validate()?;
        let all: Vec<_> = sensor.bands.par_iter().map(|band| Weights::new(source, band)).collect();
        let (mut targets, mut packed) = (Vec::new(), Vec::new());
        for (Weights { first, weights }, band) in all.into_iter().zip(&sensor.bands) {
            let (start, coverage) = (packed.len(), weights.iter().sum());
            packed.extend(weights.iter().map(|weight| weight / coverage));
            // Zeros that fill the last vector save a scalar tail.
            let padded = weights.len().next_multiple_of(LANES);
            if weights.len() > 2 && first + padded <= source.len() {
                packed.resize(start + padded, 0.0);
            }
            let is_point = band.response == Response::Point;
            targets.push(Target { first, weights: start..packed.len(), coverage, is_point });
        }
        Ok(Self {
            source: source.to_vec(),
            centres: sensor.centres(),
            fwhm: sensor.bands.iter().map(Band::fwhm).collect(),
            targets,
            weights: packed,
            min_coverage: 0.9,
        })
    }

    /// Plans linear interpolation from the `source` wavelengths to `targets`.
    ///
    /// # Errors
    /// As [`new`](Self::new).
    pub fn interpolating(source: &[f64], targets: &[f64]) -> Result<Self> {
        Self::new(source, &Sensor::points(targets))
    }

    /// The least share of a band's response that must fall on values. The default is 0.9.
    ///
    /// # Errors
    /// Unless it is above 0 and at most 1.
    pub fn min_coverage(self, min_coverage: f64) -> Result<Self> {
        if !(min_coverage > 0.0 && min_coverage <= 1.0) {
            return Err(Error::parameter("min_coverage", min_coverage, "above 0 and at most 1"));
        }
        Ok(Self { min_coverage, ..self })
    }

    /// The wavelengths that the plan starts from.
    pub fn source(&self) -> &[f64] {
        &self.source
    }

    /// The centres of the bands that it gives.
    pub fn centres(&self) -> &[f64] {
        &self.centres
    }

    /// The bands, counted from 0, that the source axis does not cover, and are always missing.
    pub fn uncovered(&self) -> Vec<usize> {
        (0..self.targets.len())
            .filter(|&band| !self.suffices(self.targets[band].coverage))
            .collect()
    }

    /// Resamples a batch, a spectrum a row, on all threads.
    ///
    /// # Errors
    /// [`Error::Length`] unless there is a column per source wavelength.
    pub fn apply(&self, spectra: &ArrayRef2<f64>) -> Result<Array2<f64>> {
        Error::require_length("bands", self.source.len(), spectra.ncols())?;
        let mut resampled = orelab_memory::matrix(spectra.nrows(), self.targets.len());
        let outputs = resampled.as_slice_mut().expect("a new array is contiguous");
        let (level, tasks) = (Level::new(), spectra.axis_chunks_iter(Axis(0), TASK_ROWS));
        tasks.into_par_iter().zip(outputs.par_chunks_mut(TASK_ROWS * self.targets.len())).for_each(
            |(rows, outputs)| {
                let rows = rows.as_standard_layout();
                let rows = rows.as_slice().expect("standard layout is contiguous");
                dispatch!(level, simd => resample_rows(simd, self, rows, outputs));
            },
        );
        Ok(resampled)
    }

    /// Resamples one spectrum into `bands`, without allocating.
    ///
    /// # Errors
    /// [`Error::Length`] if either slice has the wrong length.
    pub fn apply_into(&self, spectrum: &[f64], bands: &mut [f64]) -> Result<()> {
        Error::require_length("bands", self.source.len(), spectrum.len())?;
        Error::require_length("output bands", self.targets.len(), bands.len())?;
        dispatch!(Level::new(), simd => resample_rows(simd, self, spectrum, bands));
        Ok(())
    }

    /// Allows for rounding, so that a `min_coverage` of 1 can be met.
    fn suffices(&self, coverage: f64) -> bool {
        coverage > 0.0 && coverage >= self.min_coverage - 1e-9
    }

    #[cold]
    fn mean_of_present(&self, target: &Target, values: &[f64], weights: &[f64]) -> f64 {
        let present = values.iter().zip(weights).filter(|(value, _)| value.is_finite());
        let (sum, share) =
            present.fold((0.0, 0.0), |(sum, share), (v, w)| (sum + v * w, share + w));
        let enough = !target.is_point && self.suffices(share * target.coverage);
        if enough { sum / share } else { f64::NAN }
    }
}

#[simd]
fn resample_rows<S: Simd>(simd: S, plan: &Resampler, rows: &[f64], outputs: &mut [f64]) {
    let outputs = outputs.chunks_exact_mut(plan.targets.len());
    for (spectrum, bands) in rows.chunks_exact(plan.source.len()).zip(outputs) {
        for (band, target) in bands.iter_mut().zip(&plan.targets) {
            let weights = &plan.weights[target.weights.clone()];
            let values = &spectrum[target.first..][..weights.len()];
            let mean = match (values, weights) {
                _ if !plan.suffices(target.coverage) => f64::NAN,
                ([only], _) => *only,
                ([a, b], [u, v]) => a * u + b * v,
                _ => dot(simd, values, weights),
            };
            *band =
                if mean.is_finite() { mean } else { plan.mean_of_present(target, values, weights) };
        }
    }
}

/// Four lanes and no fused multiply-add at every level, so that all processors agree exactly.
#[inline(always)]
fn dot<S: Simd>(simd: S, values: &[f64], weights: &[f64]) -> f64 {
    let ((values, last_values), (weights, last_weights)) =
        (values.as_chunks::<LANES>(), weights.as_chunks::<LANES>());
    let mut sums = f64x4::splat(simd, 0.0);
    for (values, weights) in values.iter().zip(weights) {
        sums += f64x4::from_slice(simd, values) * f64x4::from_slice(simd, weights);
    }
    let sum = (sums[0] + sums[2]) + (sums[1] + sums[3]);
    last_values.iter().zip(last_weights).fold(sum, |sum, (value, weight)| sum + value * weight)
}

impl Spectra {
    /// These spectra on the bands of `sensor`, by the rules of [`Resampler`].
    ///
    /// # Errors
    /// As [`Resampler::new`].
    pub fn resample(self, sensor: &Sensor) -> Result<Self> {
        let plan = Resampler::new(&self.wavelengths, sensor)?;
        let values = plan.apply(&self.values)?;
        Ok(Self { fwhm: plan.fwhm, ..self.with_values(plan.centres, values)? })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_vector_level_gives_the_same_bits() {
        let source: Vec<f64> = (0..700).map(|band| 380.0 + 3.0 * f64::from(band)).collect();
        let spectrum: Vec<f64> = source.iter().map(|nm| (nm / 37.0).sin()).collect();
        let plan = Resampler::new(&source, &Sensor::sentinel2()).unwrap();
        let [best, baseline] = [Level::new(), Level::baseline()].map(|level| {
            let mut bands = [0.0; 13];
            dispatch!(level, simd => resample_rows(simd, &plan, &spectrum, &mut bands));
            bands
        });
        assert_eq!(best, baseline);
    }
}
