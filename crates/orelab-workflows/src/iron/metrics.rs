use ndarray::{Array2, ArrayRef2};
use orelab_features::{Absorption, Feature, FeatureStatus, Fit, Window};
use serde::{Deserialize, Serialize};

use super::{Error, IronStatus, Result};

/// Where one spectrum lies in the iron boomerang.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BoomerangMetrics {
    /// The deepest absorption over 740-1360 nm.
    pub iron_oxide: Feature,
    /// The hull depth over 1550-1850 nm, which grows with vitreous goethite.
    pub swir_drop_off: f64,
    /// Whether both were measured.
    pub status: IronStatus,
}

impl BoomerangMetrics {
    pub(super) const INPUTS: usize = 4;

    fn new(iron_oxide: Feature, swir: Feature) -> Self {
        use FeatureStatus::{Masked, NotPositive, Ok};
        let status = match (iron_oxide.status, swir.status) {
            (Masked, _) | (_, Masked) => IronStatus::MaskedBands,
            (NotPositive, _) | (_, NotPositive) => IronStatus::NotPositive,
            (Ok, _) => IronStatus::Ok,
            _ => IronStatus::TooLittleIron,
        };
        Self { iron_oxide, swir_drop_off: swir.depth, status }
    }

    pub(super) fn none(status: IronStatus) -> Self {
        Self { iron_oxide: Feature::none(FeatureStatus::Masked), swir_drop_off: f64::NAN, status }
    }

    /// The forest's inputs: wavelength, FWHM, asymmetry and drop-off.
    pub(super) fn table(metrics: &[Self]) -> Array2<f64> {
        let row = |&Self { iron_oxide: band, swir_drop_off, .. }: &Self| -> [f64; Self::INPUTS] {
            [band.wavelength, band.fwhm, band.asymmetry, swir_drop_off]
        };
        metrics.iter().map(row).collect::<Vec<_>>().into()
    }
}

/// The paper's metrics for each row of reflectance, on any scale and any instrument's bands.
///
/// # Errors
/// If the wavelengths do not increase, do not match the columns, or do not cover both windows.
pub fn boomerang_metrics(
    wavelengths: &[f64],
    spectra: &ArrayRef2<f64>,
) -> Result<Vec<BoomerangMetrics>> {
    let measure = |absorption: Absorption| {
        absorption.measure(wavelengths, spectra).map_err(|error| {
            if !error.is_lack_of_bands() {
                return error.into();
            }
            let [first, last] =
                [wavelengths.first(), wavelengths.last()].map(|nm| *nm.unwrap_or(&0.0));
            Error::Bands { count: wavelengths.len(), first, last }
        })
    };
    let iron_oxide = measure(Absorption::new(Window::IRON_OXIDE))?;
    let swir = measure(Absorption::new(Window::SWIR_DROP_OFF).minimum_by(Fit::Band))?;
    Ok(iron_oxide.into_iter().zip(swir).map(|(a, b)| BoomerangMetrics::new(a, b)).collect())
}
