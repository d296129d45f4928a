//! Absorbance in broad bins, which is the same whatever the instrument.

use std::sync::LazyLock;

use ndarray::{Array1, Array2, ArrayRef1, ArrayRef2, Axis, s};
use orelab_features::Window;
use orelab_spectra::{Resampler, Sensor};

use super::Result;

/// Every 20 nm across the colour edge and the iron band, then every 40 nm.
pub(super) static CENTRES: LazyLock<Vec<f64>> = LazyLock::new(|| {
    (480..=1360).step_by(20).chain((1400..=1960).step_by(40)).map(f64::from).collect()
});
pub(super) const BINS: usize = 60;
/// The wavelengths that reach any bin.
const REACH: Window = Window::new(380.0, 2120.0);
/// A bin that is covered less would be off centre.
const MIN_COVERAGE: f64 = 0.97;

/// The FWHM of the Gaussian bin at `centre`.
pub(super) fn width(centre: f64) -> f64 {
    if centre > 1360.0 { 40.0 } else { 20.0 }
}

/// The index of the first bin at or past `nm`.
pub(super) fn bin(nm: f64) -> usize {
    CENTRES.partition_point(|&centre| centre < nm)
}

/// ln(1 / R) of each row, averaged in each bin; NaN where a bin is not covered.
///
/// The logarithm comes first, so that a mixture's profile is the mixture of the profiles.
pub(super) fn profiles(wavelengths: &[f64], spectra: &ArrayRef2<f64>) -> Result<Array2<f64>> {
    let widths: Vec<f64> = CENTRES.iter().copied().map(width).collect();
    let bands = REACH.bands(wavelengths);
    let resampler =
        Resampler::new(&wavelengths[bands.clone()], &Sensor::gaussian(&CENTRES, &widths)?)?;
    let mut absorbance = spectra.slice(s![.., bands]).to_owned();
    absorbance.par_mapv_inplace(|r| if r > 0.0 && r.is_finite() { -r.ln() } else { f64::NAN });
    Ok(resampler.min_coverage(MIN_COVERAGE)?.apply(&absorbance)?)
}

/// A profile with its gaps bridged by lines and its ends held level. An empty one becomes zeros.
pub(super) fn bridged(profile: &ArrayRef1<f64>) -> Array1<f64> {
    let known = |&at: &usize| profile[at].is_finite();
    Array1::from_shape_fn(BINS, |at| match ((0..=at).rfind(known), (at..BINS).find(known)) {
        (Some(left), Some(right)) if left < right => {
            let part = (CENTRES[at] - CENTRES[left]) / (CENTRES[right] - CENTRES[left]);
            profile[left] + part * (profile[right] - profile[left])
        }
        (left, right) => left.or(right).map_or(0.0, |nearest| profile[nearest]),
    })
}

/// [`bridged`], for each row.
pub(super) fn bridged_rows(mut profiles: Array2<f64>) -> Array2<f64> {
    for mut row in profiles.outer_iter_mut() {
        let whole = bridged(&row);
        row.assign(&whole);
    }
    profiles
}

/// Each row less its mean, which takes out illumination and scale.
pub(super) fn centred(rows: Array2<f64>) -> Array2<f64> {
    let means = rows.sum_axis(Axis(1)) / rows.ncols() as f64;
    rows - means.insert_axis(Axis(1))
}
