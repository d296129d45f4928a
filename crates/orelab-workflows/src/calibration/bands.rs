//! The bands that a model reads.

use ndarray::{Array2, ArrayRef2, Axis};
use orelab_features::Window;
use orelab_numeric::order::{quantile, sorted};
use orelab_spectra::{Band, Response, Sensor, could_be_fractions};

use super::{Error, Result, some_of};
use crate::band_map::{BandMap, FINE_STEP_NM, spacing};

/// Finer bands than this add noise and time, but no information about solids.
const BIN_NM: f64 = 5.0;
/// A shorter range keeps its ends.
const FEWEST_BINS_TO_TRIM: f64 = 50.0;
/// The range beyond which bins, and the windows of filters, widen in proportion.
const USUAL_RANGE_NM: f64 = 2500.0;
/// Training values outside this range are the noise of a band with no light in it.
const PLAUSIBLE: std::ops::RangeInclusive<f64> = -0.2..=2.0;
/// A band that more of the training spectra lack is left out. Otherwise those spectra are.
const MOST_LACKING: f64 = 0.05;
/// Dark pixels dip under zero, where there is no absorbance.
pub(super) const DARKEST: f64 = 0.002;

/// How many times the usual bin and filter widths suit these wavelengths.
pub(super) fn stretch(wavelengths: &[f64]) -> f64 {
    let ends = wavelengths.first().zip(wavelengths.last());
    ends.map_or(1.0, |(first, last)| ((last - first) / USUAL_RANGE_NM).max(1.0))
}

/// The median distance between neighbouring bands; NaN for a single band.
pub(super) fn usual_step(wavelengths: &[f64]) -> f64 {
    quantile(&sorted(wavelengths.windows(2).map(|pair| pair[1] - pair[0])), 0.5)
}

/// The spectra's own bands, averaged into bins where they are finer than that.
pub(super) fn binned(wavelengths: &[f64]) -> Sensor {
    let bin = BIN_NM * stretch(wavelengths);
    if wavelengths.len() < 2 || usual_step(wavelengths) > 0.8 * bin {
        return Sensor::points(wavelengths);
    }
    // Without its outermost bins, a model also suits an instrument that stops a little short.
    let (first, last) = (wavelengths[0], wavelengths[wavelengths.len() - 1]);
    let margin = if last - first > FEWEST_BINS_TO_TRIM * bin { bin } else { 0.0 };
    let (mut bands, mut from) = (Vec::new(), first + margin);
    loop {
        let at = wavelengths.partition_point(|&nm| nm <= from) - 1;
        let width = bin.max(spacing(wavelengths, at));
        if from + width > last - margin + 1e-6 {
            return if bands.is_empty() { Sensor::points(wavelengths) } else { Sensor { bands } };
        }
        let (name, response) = (format!("B{}", bands.len() + 1), Response::Flat { width });
        bands.push(Band { name, centre: from + width / 2.0, response });
        from += width;
    }
}

/// Some bands of a sensor, ascending, as ranges of wavelength.
pub(super) fn ranges(sensor: &Sensor, bands: &[usize]) -> String {
    let centre = |band: usize| sensor.bands[band].centre;
    let runs = bands.chunk_by(|&a, &b| a + 1 == b && centre(b) - centre(a) < 2.0 * FINE_STEP_NM);
    let spelled = runs.map(|run| match *run {
        [first, .., last] => format!("{:.0}-{:.0}", centre(first), centre(last)),
        _ => format!("{:.0}", centre(run[0])),
    });
    format!("{} nm", some_of(spelled))
}

/// Interpolates across short gaps in bands that few spectra lack, since a stray empty cell would
/// otherwise cost a whole spectrum. Returns how many values that made.
fn bridge_short_gaps(values: &mut Array2<f64>, centres: &[f64]) -> usize {
    let most = MOST_LACKING * values.nrows() as f64;
    let is_usual = values
        .map_axis(Axis(0), |band| band.iter().filter(|it| it.is_nan()).count() as f64 <= most);
    let mut count = 0;
    for mut row in values.outer_iter_mut() {
        let known = Vec::from_iter((0..row.len()).filter(|&band| !row[band].is_nan()));
        for &[low, high] in known.array_windows() {
            let span = centres[high] - centres[low];
            for band in (low + 1..high).filter(|&band| is_usual[band] && span <= 2.0 * FINE_STEP_NM)
            {
                row[band] =
                    row[low] + (row[high] - row[low]) * (centres[band] - centres[low]) / span;
                count += 1;
            }
        }
    }
    count
}

/// Training spectra on the bands that a model will read.
pub(super) struct Measured {
    pub sensor: Sensor,
    /// The spectra that have all those bands.
    pub rows: Vec<usize>,
    /// A row for each of them, at least [`DARKEST`].
    pub values: Array2<f64>,
    pub notes: Vec<String>,
}

impl Measured {
    /// Takes the `rows` of `spectra` to the bands of `sensor` that they cover, outside `dropped`.
    pub fn new(
        wavelengths: &[f64],
        spectra: &ArrayRef2<f64>,
        mut rows: Vec<usize>,
        mut sensor: Sensor,
        dropped: &[Window],
    ) -> Result<Self> {
        sensor.bands.sort_by(|a, b| a.centre.total_cmp(&b.centre));
        sensor.bands.dedup_by(|a, b| a.centre == b.centre);
        sensor.bands.retain(|band| !dropped.iter().any(|window| window.contains(band.centre)));
        if sensor.bands.is_empty() {
            return Err(Error::NoBands("every one was dropped"));
        }
        let map = BandMap::new(wavelengths, &sensor)?;
        let mut values = map.resampler.apply(spectra)?;
        let bridged = bridge_short_gaps(&mut values, &sensor.centres());
        let has = |row: usize, band: usize| PLAUSIBLE.contains(&values[[row, band]]);
        let all_bands = 0..sensor.bands.len();
        rows.retain(|&row| {
            could_be_fractions(spectra.row(row)) && all_bands.clone().any(|band| has(row, band))
        });
        let is_usable = |&band: &usize| {
            let lacking = rows.iter().filter(|&&row| !has(row, band)).count();
            lacking as f64 <= MOST_LACKING * rows.len() as f64
                && map.uncovered.binary_search(&band).is_err()
        };
        let (bands, left_out): (Vec<usize>, Vec<usize>) = all_bands.clone().partition(is_usable);
        if bands.is_empty() {
            return Err(Error::NoBands("the spectra cover none of them"));
        }
        let mut notes = Vec::from_iter((!left_out.is_empty()).then(|| {
            let ranges = ranges(&sensor, &left_out);
            format!("bands that the spectra do not cover were left out: {ranges}")
        }));
        if bridged > 0 {
            notes.push(format!("values were interpolated from the bands beside them: {bridged}"));
        }
        rows.retain(|&row| bands.iter().all(|&band| has(row, band)));
        let values = Array2::from_shape_fn((rows.len(), bands.len()), |(row, band)| {
            values[[rows[row], bands[band]]].max(DARKEST)
        });
        let sensor =
            Sensor { bands: bands.iter().map(|&band| sensor.bands[band].clone()).collect() };
        Ok(Self { sensor, rows, values, notes })
    }

    /// The mean reflectance in each band.
    pub fn mean_spectrum(&self) -> Vec<f64> {
        self.values.mean_axis(Axis(0)).unwrap_or_default().to_vec()
    }
}
