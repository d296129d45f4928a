use std::path::Path;

use orelab_spectra::Spectra;
use orelab_table::Cells;

use super::{Error, IronModel, Mineral, Result};
use crate::status_table::{NOT_COVERED, NOT_REFLECTANCE, StatusTable};
use crate::tally::Tally;

/// Writes proportions to a table, a set of spectra at a time: `name`, `hematite`, `ochreous`,
/// `vitreous` and `status`.
///
/// A set whose bands do not cover both windows gets the status `not_covered`, and one of counts or
/// radiance `not_reflectance`. That is an error only if it is true of every set.
#[derive(Debug)]
pub struct ProportionTable<'a> {
    model: &'a IronModel,
    table: StatusTable<Error>,
}

impl<'a> ProportionTable<'a> {
    /// Starts the table, which appears only when it is [finished](Self::finish).
    ///
    /// # Errors
    /// If the file cannot be created.
    pub fn create(path: impl AsRef<Path>, model: &'a IronModel) -> Result<Self> {
        Ok(Self { model, table: StatusTable::create(path, &Mineral::ALL.map(Mineral::as_str))? })
    }

    /// Predicts a set of spectra, and adds their rows.
    ///
    /// # Errors
    /// If the wavelengths do not increase, or the disk refuses.
    pub fn add(&mut self, spectra: Spectra) -> Result<()> {
        let names = spectra.names().to_vec();
        Ok(match self.model.predict_spectra(spectra) {
            Ok(found) => {
                let statuses: Vec<_> =
                    found.statuses.iter().map(|status| status.as_str()).collect();
                self.table.answer(Cells::text(&names), found.proportions.view(), &statuses)
            }
            Err(error @ Error::Bands { .. }) => self.table.refuse(&names, NOT_COVERED, error),
            Err(error @ Error::Spectra(_)) => self.table.refuse(&names, NOT_REFLECTANCE, error),
            Err(error) => return Err(error),
        }?)
    }

    /// Puts the file in place, and counts the statuses of its rows.
    ///
    /// # Errors
    /// Why the first set was refused, if all were; or if the disk refuses.
    pub fn finish(self) -> Result<Tally> {
        self.table.finish()
    }
}
