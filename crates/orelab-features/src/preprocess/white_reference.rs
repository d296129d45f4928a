use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::bands::check_band_count;
use crate::lanes::{self, finite_or};

/// Calibration against a white panel: reflectance = panel × (target - dark) / (white - dark).
///
/// A band in which the white reading is not above the dark one becomes NaN.
///
/// ```
/// use orelab_features::{Preprocessing, WhiteReference, ndarray::array};
///
/// let chain = Preprocessing::new(&[500.0]).then(WhiteReference::new(&[500.0]).dark(&[100.0]));
/// assert_eq!(chain.apply(&array![[300.0]])?, array![[0.5]]);
/// # Ok::<(), orelab_features::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WhiteReference {
    white: Vec<f64>,
    dark: Vec<f64>,
    panel: Vec<f64>,
}

impl WhiteReference {
    /// The reading of the panel in each band, with no dark current and a perfect panel.
    pub fn new(white: &[f64]) -> Self {
        Self { white: white.to_vec(), dark: vec![0.0; white.len()], panel: vec![1.0; white.len()] }
    }

    /// The reading in each band with the shutter closed.
    pub fn dark(self, dark: &[f64]) -> Self {
        Self { dark: dark.to_vec(), ..self }
    }

    /// The panel's certified reflectance in each band, as a fraction.
    pub fn panel(self, panel: &[f64]) -> Self {
        Self { panel: panel.to_vec(), ..self }
    }

    pub(super) fn prepare(&self, bands: usize) -> Result<Calibration> {
        check_band_count("white reference", bands, self.white.len())?;
        check_band_count("dark reading", bands, self.dark.len())?;
        check_band_count("panel's reflectance", bands, self.panel.len())?;
        let full_scale = |band: usize| {
            let counts = (self.white[band] - self.dark[band]) / self.panel[band];
            if counts > 0.0 && counts.is_finite() { counts } else { f64::NAN }
        };
        Ok(Calibration {
            dark: self.dark.clone(),
            full_scale: (0..bands).map(full_scale).collect(),
        })
    }
}

#[derive(Debug)]
pub(super) struct Calibration {
    dark: Vec<f64>,
    /// What a perfect reflector would read, above the dark reading.
    full_scale: Vec<f64>,
}

impl Calibration {
    pub fn run(&self, level: Level, input: &[f64], output: &mut [f64]) {
        dispatch!(level, simd => calibrate(simd, self, input, output));
    }
}

#[simd]
fn calibrate<S: Simd>(simd: S, calibration: &Calibration, input: &[f64], output: &mut [f64]) {
    lanes::map(
        simd,
        [input, &calibration.dark, &calibration.full_scale],
        output,
        #[inline(always)]
        |[value, dark, full_scale]| finite_or(simd, (value - dark) / full_scale, f64::NAN),
    );
}
