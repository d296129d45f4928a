use crate::{Error, Quantity, Result, Spectra, could_be_fractions};

/// From other quantities to reflectance.
impl Spectra {
    /// Reflectance as fractions, for a job that depends on scale.
    ///
    /// Absorbance becomes 10^-A. Unstated values are taken as fractions if each spectrum
    /// [could be](could_be_fractions).
    ///
    /// # Errors
    /// [`Error::UnitNeeded`], which names `--unit`, for unstated values that are too large;
    /// [`Error::NotReflectance`] for counts, radiance and the like.
    pub fn into_reflectance(self) -> Result<Self> {
        let spectra = self.into_relative_reflectance()?;
        if spectra.quantity == Quantity::Unstated
            && let Some(row) = spectra.values.outer_iter().position(|row| !could_be_fractions(row))
        {
            let value = spectra.values.row(row).fold(f64::MIN, |most, &value| most.max(value));
            return Err(Error::UnitNeeded { name: format!("{:?}", spectra.names[row]), value });
        }
        Ok(spectra.with_quantity(Quantity::Reflectance))
    }

    /// Reflectance on any scale, for a job such as hull removal that does not depend on it.
    ///
    /// Absorbance becomes 10^-A. Unstated values and transmittance pass as they are.
    ///
    /// # Errors
    /// [`Error::NotReflectance`] for counts, radiance and the like.
    pub fn into_relative_reflectance(mut self) -> Result<Self> {
        match self.quantity {
            Quantity::Reflectance | Quantity::Transmittance | Quantity::Unstated => Ok(self),
            Quantity::Absorbance => {
                self.values.par_mapv_inplace(|absorbance| 10_f64.powf(-absorbance));
                Ok(self.with_quantity(Quantity::Reflectance))
            }
            quantity => Err(Error::NotReflectance { name: self.first_name(), quantity }),
        }
    }
}
