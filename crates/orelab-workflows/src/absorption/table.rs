use std::path::Path;

use ndarray::{Array2, s};
use orelab_features::{Absorption, Feature};
use orelab_spectra::Spectra;
use orelab_table::Cells;

use super::{Detail, Error, metrics};
use crate::status_table::{NOT_COVERED, NOT_REFLECTANCE, StatusTable};
use crate::tally::Tally;

/// Writes the features of spectra to a table, a set at a time: `name`, the metrics, and `status`.
///
/// A set whose bands do not suit the window gets the status `not_covered`, and one of counts or
/// radiance `not_reflectance`. That is an error only if it is true of every set.
#[derive(Debug)]
pub struct FeatureTable {
    absorption: Absorption,
    detail: Detail,
    table: StatusTable<Error>,
}

impl FeatureTable {
    /// Starts the table, which appears only when it is [finished](Self::finish).
    ///
    /// # Errors
    /// If the file cannot be created.
    pub fn create(
        path: impl AsRef<Path>,
        absorption: Absorption,
        detail: Detail,
    ) -> Result<Self, Error> {
        Ok(Self { absorption, detail, table: StatusTable::create(path, detail.names())? })
    }

    /// Measures a set of spectra, and adds their rows.
    ///
    /// # Errors
    /// If a parameter is out of range, the wavelengths do not increase, quotients cannot be
    /// fractions, or the disk refuses.
    pub fn add(&mut self, spectra: Spectra) -> Result<(), Error> {
        let names = spectra.names().to_vec();
        let rows = match self.measure(spectra) {
            Ok(rows) => rows,
            Err(Error::Features(error)) if error.is_lack_of_bands() => {
                return Ok(self.table.refuse(&names, NOT_COVERED, error.into())?);
            }
            Err(error @ Error::Spectra(orelab_spectra::Error::NotReflectance { .. })) => {
                return Ok(self.table.refuse(&names, NOT_REFLECTANCE, error)?);
            }
            Err(error) => return Err(error),
        };
        let (numbers, statuses): (Vec<_>, Vec<_>) =
            rows.iter().map(|(_, feature)| (metrics(feature), feature.status.as_str())).unzip();
        let (numbers, width) = (Array2::from(numbers), self.detail.names().len());
        let names = Cells::from_fn(rows.len(), |at| &names[rows[at].0]);
        Ok(self.table.answer(names, numbers.slice(s![.., ..width]), &statuses)?)
    }

    /// Each feature, with the row of its spectrum.
    fn measure(&self, spectra: Spectra) -> Result<Vec<(usize, Feature)>, Error> {
        let spectra = match self.absorption.depends_on_scale() {
            true => spectra.into_reflectance()?,
            false => spectra.into_relative_reflectance()?,
        };
        let (wavelengths, values) = (spectra.wavelengths(), spectra.values());
        if self.detail != Detail::EveryFeature {
            return Ok(self
                .absorption
                .measure(wavelengths, values)?
                .into_iter()
                .enumerate()
                .collect());
        }
        let lists = self.absorption.measure_all(wavelengths, values)?.into_iter().enumerate();
        Ok(lists.flat_map(|(row, list)| list.into_iter().map(move |found| (row, found))).collect())
    }

    /// Puts the file in place, and counts the statuses of its rows.
    ///
    /// # Errors
    /// Why the first set was refused, if all were; or if the disk refuses.
    pub fn finish(self) -> Result<Tally, Error> {
        self.table.finish()
    }
}
