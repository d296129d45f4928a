use orelab_core::ndarray::{Array2, ArrayRef2, Axis};
use orelab_numeric::order::sorted;
use orelab_spectra::{Quantity, Sensor, Spectra, could_be_fractions};
use serde::{Deserialize, Serialize};

use super::{Error, Result};
use crate::band_map::BandMap;

/// The bands and the scale of the spectra that a model was fitted on.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Bands {
    pub wavelengths: Vec<f64>,
    quantity: Quantity,
    /// With no stated unit, this is all that tells fractions from per cent.
    fractional: bool,
}

fn mostly_fractions(spectra: &ArrayRef2<f64>) -> bool {
    2 * spectra.outer_iter().filter(|row| could_be_fractions(row.view())).count() >= spectra.nrows()
}

impl Bands {
    pub fn of(spectra: &Spectra) -> Self {
        let (wavelengths, quantity) = (spectra.wavelengths().to_vec(), spectra.quantity());
        Self { wavelengths, quantity, fractional: mostly_fractions(spectra.values()) }
    }

    /// The values of `spectra` in the training spectra's unit, and at their wavelengths.
    pub fn conform(&self, spectra: Spectra) -> Result<Array2<f64>> {
        let spectra = match (self.quantity, spectra.quantity()) {
            (Quantity::Reflectance, _) => spectra.into_reflectance()?,
            (fitted, given) if fitted == given && given != Quantity::Unstated => spectra,
            (Quantity::Unstated, _) | (_, Quantity::Unstated) => {
                if !spectra.is_empty() && mostly_fractions(spectra.values()) != self.fractional {
                    return Err(Error::OtherScale);
                }
                spectra
            }
            (fitted, given) => return Err(Error::OtherQuantity { fitted, given }),
        };
        if spectra.wavelengths() == self.wavelengths {
            return Ok(spectra.into_values());
        }
        // A model's features may come in any order.
        let ascending = sorted(self.wavelengths.iter().copied());
        let BandMap { resampler, uncovered } =
            BandMap::new(spectra.wavelengths(), &Sensor::points(&ascending))?;
        if let Some(&first) = uncovered.first() {
            return Err(Error::NotCovered { count: uncovered.len(), first_nm: ascending[first] });
        }
        let values = resampler.apply(spectra.values())?;
        if ascending == self.wavelengths {
            return Ok(values);
        }
        let place = |nm: &f64| ascending.partition_point(|other| other.total_cmp(nm).is_lt());
        Ok(values.select(Axis(1), &Vec::from_iter(self.wavelengths.iter().map(place))))
    }
}
