//! The way to a model's bands from any others.

use orelab_spectra::{Resampler, Response, Sensor};

/// A step up to this resolves any band, as those of imaging spectrometers do.
pub(crate) const FINE_STEP_NM: f64 = 12.5;
/// The widest that a band of unstated width is taken to be.
const WIDEST_POINT_NM: f64 = 16.0;

/// The distance from a band to the nearer of its neighbours.
pub(crate) fn spacing(centres: &[f64], band: usize) -> f64 {
    let around = &centres[band.saturating_sub(1)..centres.len().min(band + 2)];
    around.windows(2).map(|pair| pair[1] - pair[0]).fold(f64::INFINITY, f64::min)
}

/// The way from spectra on one axis to a model's bands.
#[derive(Clone, Debug)]
pub(crate) struct BandMap {
    pub resampler: Resampler,
    /// The bands that the axis does not reach, or is too coarse for.
    pub uncovered: Vec<usize>,
}

impl BandMap {
    /// The centres of `sensor` must ascend.
    pub fn new(source: &[f64], sensor: &Sensor) -> orelab_spectra::Result<Self> {
        orelab_spectra::require_ascending(source)?;
        let centres = sensor.centres();
        let width = |band: usize| {
            sensor.bands[band].fwhm().unwrap_or(spacing(&centres, band).min(WIDEST_POINT_NM))
        };
        let twins = twins(source, &centres, width);
        let mut route = sensor.clone();
        for (band, twin) in route.bands.iter_mut().zip(&twins) {
            if let Some(centre) = *twin {
                (band.centre, band.response) = (centre, Response::Point);
            }
        }
        let resampler = Resampler::new(source, &route)?;
        let is_too_coarse = |&band: &usize| {
            let above = source.partition_point(|&nm| nm < centres[band]);
            let around = &source[above.saturating_sub(1)..source.len().min(above + 1)];
            let step = around[around.len() - 1] - around[0];
            twins[band].is_none() && step > FINE_STEP_NM.max(1.5 * width(band))
        };
        let mut uncovered = resampler.uncovered();
        uncovered.extend((0..centres.len()).filter(is_too_coarse));
        uncovered.sort_unstable();
        uncovered.dedup();
        Ok(Self { resampler, uncovered })
    }
}

/// For each of the model's bands, the source's band that is the same one but for rounding.
///
/// There are none unless the source is much the same instrument: a laboratory spectrum has a band
/// at Landsat's every centre, but also dozens more under each of its filters.
fn twins(source: &[f64], centres: &[f64], width: impl Fn(usize) -> f64) -> Vec<Option<f64>> {
    fn near(axis: &[f64], centre: f64, reach: f64) -> &[f64] {
        let rest = &axis[axis.partition_point(|&nm| nm < centre - reach)..];
        &rest[..rest.partition_point(|&nm| nm <= centre + reach)]
    }

    let twin = |(band, &centre): (usize, &f64)| {
        let reach = (0.1 * width(band)).max(0.55).min(0.3 * spacing(centres, band));
        let distance = |nm: &f64| (nm - centre).abs();
        near(source, centre, reach)
            .iter()
            .copied()
            .min_by(|a, b| distance(a).total_cmp(&distance(b)))
    };
    let twins: Vec<_> = centres.iter().enumerate().map(twin).collect();
    let under_bands = |axis: &[f64]| -> usize {
        (0..centres.len()).map(|band| near(axis, centres[band], 0.75 * width(band)).len()).sum()
    };
    let is_alike = 4 * twins.iter().flatten().count() >= 3 * centres.len()
        && 2 * under_bands(source) <= 3 * under_bands(centres);
    if is_alike { twins } else { vec![None; centres.len()] }
}
