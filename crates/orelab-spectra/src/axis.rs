//! Wavelength axes: their units, their order, and detectors that overlap.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// The unit in which a file gives the positions of its bands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AxisUnit {
    /// Written `nm`.
    Nanometres,
    /// Written `um`.
    Micrometres,
    /// Waves per centimetre, written `cm-1`.
    Wavenumbers,
}

impl AxisUnit {
    /// A position in nanometres.
    ///
    /// Micrometres are rounded to seven digits, since libraries store them in single precision:
    /// 0.34999999 is 350 nm, and matches the same band of another file.
    pub fn to_nanometres(self, position: f64) -> f64 {
        match self {
            Self::Nanometres => position,
            Self::Wavenumbers => 1e7 / position,
            Self::Micrometres if position > 0.0 => {
                let scale = 10_f64.powi(3 - position.log10().floor() as i32);
                (position * 1e3 * scale).round() / scale
            }
            Self::Micrometres => position,
        }
    }
}

impl FromStr for AxisUnit {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.to_lowercase().as_str() {
            "nm" => Ok(Self::Nanometres),
            "um" | "µm" => Ok(Self::Micrometres),
            "cm-1" => Ok(Self::Wavenumbers),
            _ => Err(Error::parameter("the axis unit", text, "nm, um or cm-1")),
        }
    }
}

pub(crate) fn require_positive(what: &'static str, values: &[f64]) -> Result<()> {
    let is_positive = |value: &f64| (*value > 0.0) & (*value < f64::INFINITY);
    // A pass that never stops early runs in vectors, and every file's axis comes this way.
    if values.iter().fold(true, |all, value| all & is_positive(value)) {
        return Ok(());
    }
    match values.iter().position(|value| !is_positive(value)) {
        Some(index) => Err(Error::NotPositive { what, band: index, value: values[index] }),
        None => Ok(()),
    }
}

/// Checks that wavelengths are positive and rise from band to band.
///
/// # Errors
/// [`Error::NotPositive`] or [`Error::UnorderedBands`], naming the first band at fault.
pub fn require_ascending(wavelengths: &[f64]) -> Result<()> {
    require_positive("wavelength", wavelengths)?;
    match wavelengths.array_windows().enumerate().find(|(_, [a, b])| b <= a) {
        Some((index, &[previous, wavelength])) => {
            Err(Error::UnorderedBands { band: index + 1, wavelength, previous })
        }
        None => Ok(()),
    }
}

/// The bands that make an axis ascending where its detectors overlap.
///
/// Each overlap is cut in the middle: the earlier detector is kept up to and including that
/// wavelength, and the later one above it. Detectors are noisiest at their ends, and no value is
/// altered. Bands that are merely out of order are sorted, keeping the first of any that repeat.
///
/// ```
/// let merge = orelab_spectra::OverlapMerge::of(&[990., 1000., 1010., 1000., 1010., 1020.]);
/// assert_eq!(merge.bands, [0, 1, 4, 5]);
/// assert_eq!(merge.cuts, [1005.0]);
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct OverlapMerge {
    /// The bands to keep, counted from 0, in order of wavelength.
    pub bands: Vec<usize>,
    /// The wavelengths at which one detector gives way to the next.
    pub cuts: Vec<f64>,
}

impl OverlapMerge {
    /// Plans the merge of an axis.
    pub fn of(wavelengths: &[f64]) -> Self {
        let Some(detectors) = detectors(wavelengths) else {
            let mut bands = sorted_bands(wavelengths);
            bands.dedup_by_key(|band| wavelengths[*band]);
            return Self { bands, cuts: Vec::new() };
        };
        let cuts: Vec<f64> =
            detectors.array_windows().map(|[a, b]| a[a.len() - 1].midpoint(b[0])).collect();
        let owner = |wavelength: f64| cuts.partition_point(|&cut| cut < wavelength);
        let bands = (detectors.iter().enumerate())
            .flat_map(|(detector, run)| run.iter().map(move |&nm| owner(nm) == detector))
            .enumerate()
            .filter_map(|(band, kept)| kept.then_some(band))
            .collect();
        Self { bands, cuts }
    }
}

/// The ascending runs of an axis, if each starts and ends beyond the one before.
pub(crate) fn detectors(wavelengths: &[f64]) -> Option<Vec<&[f64]>> {
    let runs: Vec<&[f64]> = wavelengths.chunk_by(|a, b| a < b).collect();
    let advances = |[a, b]: &[&[f64]; 2]| a[0] < b[0] && a.last() < b.last();
    runs.array_windows().all(advances).then_some(runs)
}

pub(crate) fn sorted_bands(wavelengths: &[f64]) -> Vec<usize> {
    let mut bands: Vec<usize> = (0..wavelengths.len()).collect();
    bands.sort_by(|&a, &b| wavelengths[a].total_cmp(&wavelengths[b]));
    bands
}
