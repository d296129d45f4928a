//! Steps made ready for one set of bands.

use std::ops::Range;
use std::sync::Arc;

use fearless_simd::{Level, dispatch};
use orelab_core::Error as Core;

use super::savitzky_golay::Filter;
use super::splice::Splicer;
use super::white_reference::Calibration;
use super::{Step, kernels};
use crate::bands::{ROUNDING_NM, check_band_count, check_increasing};
use crate::{Hull, Removal, Result, Window};

/// The bands that reach a step.
#[derive(Clone, Debug)]
pub(super) struct Bands {
    pub wavelengths: Vec<f64>,
    /// Equal for neighbours that have had no band removed from between them.
    pub pieces: Vec<usize>,
}

impl Bands {
    pub fn new(wavelengths: &[f64]) -> Self {
        Self { wavelengths: wavelengths.to_vec(), pieces: vec![0; wavelengths.len()] }
    }

    /// The runs of bands that `chosen` picks, given each one's number and wavelength.
    fn runs(&self, chosen: impl Fn(usize, f64) -> bool) -> Vec<Range<usize>> {
        let mut runs: Vec<Range<usize>> = Vec::new();
        for band in (0..self.wavelengths.len()).filter(|&band| chosen(band, self.wavelengths[band]))
        {
            match runs.last_mut() {
                Some(run) if run.end == band => run.end += 1,
                _ => runs.push(band..band + 1),
            }
        }
        runs
    }

    fn select(&mut self, kept: impl Fn(usize, f64) -> bool) -> Result<Stage> {
        let runs = self.runs(kept);
        Core::require(!runs.is_empty(), "the number of bands kept", 0, "at least 1")?;
        let bands =
            || runs.iter().enumerate().flat_map(|(at, run)| run.clone().map(move |b| (at, b)));
        self.pieces = bands().map(|(run, band)| self.pieces[band] + run).collect();
        self.wavelengths = bands().map(|(_, band)| self.wavelengths[band]).collect();
        Ok(Stage::Select(runs))
    }
}

/// A step's tables, and the scratch space that it needs for one spectrum.
#[derive(Clone, Debug)]
pub(super) enum Stage {
    Calibrate(Arc<Calibration>),
    Select(Vec<Range<usize>>),
    Mask(Vec<Range<usize>>),
    Splice(Splicer),
    Filter(Filter),
    Absorbance,
    Snv,
    Msc(Arc<[f64]>),
    Hull(Box<Hull>, Removal),
}

impl Stage {
    /// Prepares `step` for `bands`, and leaves them as it will. Only scatter correction calls
    /// `reference`. Averaging, which works on rows, has no stage.
    pub fn new(
        step: &Step,
        bands: &mut Bands,
        reference: impl FnOnce() -> Result<Vec<f64>>,
    ) -> Result<Option<Self>> {
        let band_count = bands.wavelengths.len();
        Ok(Some(match step {
            Step::AverageReplicates(_) => return Ok(None),
            Step::WhiteReference(white) => Self::Calibrate(white.prepare(band_count)?.into()),
            &Step::JoinSensors { vnir_bands, at_nm } => {
                let in_vnir = |nm: f64| nm <= at_nm + ROUNDING_NM;
                let (vnir, swir) = bands.wavelengths.split_at(vnir_bands.min(band_count));
                let both =
                    vnir.iter().any(|&nm| in_vnir(nm)) && swir.iter().any(|&nm| !in_vnir(nm));
                Core::require(
                    both,
                    "at_nm",
                    at_nm,
                    "a wavelength that keeps bands of both sensors",
                )?;
                let stage = bands.select(|band, nm| (band < vnir_bands) == in_vnir(nm))?;
                check_increasing(&bands.wavelengths)?;
                stage
            }
            Step::Splice(splice) => Self::Splice(splice.prepare(&bands.wavelengths)?),
            Step::Mask(windows) => {
                let inside = any_of(windows)?;
                Self::Mask(bands.runs(|_, nm| inside(nm)))
            }
            Step::Drop(windows) => {
                let inside = any_of(windows)?;
                bands.select(|_, nm| !inside(nm))?
            }
            Step::Keep(window) => {
                window.check()?;
                bands.select(|_, nm| window.contains(nm))?
            }
            Step::SavitzkyGolay(filter) => Self::Filter(filter.prepare(bands)?),
            Step::Absorbance => Self::Absorbance,
            Step::Snv => Self::Snv,
            Step::Msc => {
                let reference = reference()?;
                check_band_count("mean spectrum", band_count, reference.len())?;
                let finite = || reference.iter().filter(|value| value.is_finite());
                let varies = finite().any(|value| Some(value) != finite().next());
                Core::require(
                    varies,
                    "the mean spectrum",
                    "constant",
                    "varied, to correct scatter",
                )?;
                Self::Msc(reference.into())
            }
            &Step::Hull(removal) => Self::Hull(Hull::new(&bands.wavelengths)?.into(), removal),
        }))
    }

    pub fn run(&mut self, level: Level, input: &[f64], output: &mut [f64]) {
        match self {
            Self::Calibrate(calibration) => calibration.run(level, input, output),
            Self::Select(runs) => {
                let mut end = 0;
                for run in runs {
                    end += run.len();
                    output[end - run.len()..end].copy_from_slice(&input[run.clone()]);
                }
            }
            Self::Mask(runs) => {
                output.copy_from_slice(input);
                runs.iter().for_each(|run| output[run.clone()].fill(f64::NAN));
            }
            Self::Splice(splicer) => splicer.run(level, input, output),
            Self::Filter(filter) => filter.run(level, input, output),
            Self::Absorbance => dispatch!(level, simd => kernels::absorbance(simd, input, output)),
            Self::Snv => dispatch!(level, simd => kernels::snv(simd, input, output)),
            Self::Msc(mean) => dispatch!(level, simd => kernels::msc(simd, mean, input, output)),
            Self::Hull(hull, removal) => hull.remove_checked(input, *removal, output),
        }
    }
}

fn any_of(windows: &[Window]) -> Result<impl Fn(f64) -> bool> {
    windows.iter().try_for_each(|window| window.check())?;
    Ok(|nm| windows.iter().any(|window| window.contains(nm)))
}
