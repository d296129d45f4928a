//! Samples with a known answer.

use ndarray::Array2;
use orelab_core::random::stream;
use rand::RngExt;
use rand_distr::StandardNormal;

use super::IronOre;
use crate::calibration::{Assayed, Result};

/// Simulated spectra of iron ore, with three simulated assays, one for each verdict.
///
/// | Target | Is |
/// |---|---|
/// | `hematite` | Its share in percent, with a laboratory error of 2 |
/// | `phosphorus` | Loosely tied to ochreous goethite |
/// | `gold` | Unrelated to the spectra |
///
/// # Errors
/// If the spectra would take over 2 GB.
pub fn assayed_spectra(count: usize, seed: u64) -> Result<Assayed> {
    let mixtures = IronOre::new().seed(seed).mixtures(count);
    let (spectra, shares) = mixtures.map_err(orelab_core::Error::other)?;
    let mut random = stream(seed, u64::MAX);
    let assays = Array2::from_shape_fn((count, 3), |(row, target)| {
        let noise: f64 = random.sample(StandardNormal);
        match target {
            0 => (100.0 * shares[[row, 0]] + 2.0 * noise).max(0.0),
            1 => 0.05 * (2.0 * shares[[row, 1]] + 0.45 * noise).exp(),
            _ => 0.02 * (0.5 * noise).exp(),
        }
    });
    Assayed::new(spectra, ["hematite", "phosphorus", "gold"], assays)
}
