use std::path::Path;

use orelab_spectra::Spectra;
use orelab_table::Cells;

use super::{CalibratedModel, Error, Result};
use crate::status_table::{NOT_COVERED, NOT_REFLECTANCE, StatusTable};
use crate::tally::Tally;

/// Writes a calibration's estimates to a table, a set of spectra at a time: `name`, the model's
/// [columns](CalibratedModel::columns), and `status`.
///
/// A set that lacks the model's bands gets the status `not_covered`, and one of counts or of an
/// unstated scale `not_reflectance`. That is an error only if it is true of every set.
#[derive(Debug)]
pub struct EstimateTable<'a> {
    model: &'a CalibratedModel,
    table: StatusTable<Error>,
}

impl<'a> EstimateTable<'a> {
    /// Starts the table, which appears only when it is [finished](Self::finish).
    ///
    /// # Errors
    /// If the file cannot be created.
    pub fn create(path: impl AsRef<Path>, model: &'a CalibratedModel) -> Result<Self> {
        let columns = model.columns();
        let columns: Vec<&str> = columns.iter().map(String::as_str).collect();
        Ok(Self { model, table: StatusTable::create(path, &columns)? })
    }

    /// Predicts a set of spectra, and adds their rows.
    ///
    /// # Errors
    /// If the verdict is `none`, the wavelengths do not ascend, or the disk refuses.
    pub fn add(&mut self, spectra: Spectra) -> Result<()> {
        let names = spectra.names().to_vec();
        let plan = match self.model.on_bands(spectra.wavelengths()) {
            Err(error @ Error::NotCovered { .. }) => {
                return Ok(self.table.refuse(&names, NOT_COVERED, error)?);
            }
            plan => plan?,
        };
        let found = match spectra.into_reflectance() {
            Ok(spectra) => plan.predict(spectra.values())?,
            Err(error) => return Ok(self.table.refuse(&names, NOT_REFLECTANCE, error.into())?),
        };
        let statuses: Vec<_> = found.statuses.iter().map(|status| status.as_str()).collect();
        Ok(self.table.answer(Cells::text(&names), found.values.view(), &statuses)?)
    }

    /// Puts the file in place, and counts the statuses of its rows.
    ///
    /// # Errors
    /// Why the first set was refused, if all were; or if the disk refuses.
    pub fn finish(self) -> Result<Tally> {
        self.table.finish()
    }
}
