use std::path::Path;

use orelab_spectra::Spectra;
use orelab_table::{Cells, TableWriter};

use super::{BoomerangMetrics, Error, IronModel, IronPrediction, IronStatus, Mineral, Result};
use crate::tally::Tally;

const DETAILS: [&str; 10] = [
    "status",
    "flags",
    "hematite_sd",
    "ochreous_sd",
    "vitreous_sd",
    "unmixed",
    "wavelength",
    "fwhm",
    "asymmetry",
    "swir_drop_off",
];

/// Writes an [`IronPrediction`] to a table, a set of spectra at a time: `name`, `hematite`,
/// `ochreous`, `vitreous`, `status`, `flags`, three standard deviations, `unmixed` and four metrics.
///
/// A set whose bands do not cover both windows gets the status `not_covered`, and one of counts or
/// radiance `not_reflectance`. That is an error only if it is true of every set.
#[derive(Debug)]
pub struct ProportionTable<'a> {
    model: &'a IronModel,
    writer: TableWriter,
    tally: Tally,
    answered_any: bool,
    first_refusal: Option<Error>,
}

impl<'a> ProportionTable<'a> {
    /// Starts the table, which appears only when it is [finished](Self::finish).
    ///
    /// # Errors
    /// If the file cannot be created.
    pub fn create(path: impl AsRef<Path>, model: &'a IronModel) -> Result<Self> {
        Self::with_columns(path.as_ref(), model, &[])
    }

    /// With more columns after `name`.
    pub(super) fn with_columns(path: &Path, model: &'a IronModel, more: &[&str]) -> Result<Self> {
        let names = [&["name"], more, &Mineral::ALL.map(Mineral::as_str), &DETAILS].concat();
        let (writer, tally) = (TableWriter::create(path, names)?, Tally::default());
        Ok(Self { model, writer, tally, answered_any: false, first_refusal: None })
    }

    /// Predicts a set of spectra, and adds their rows.
    ///
    /// # Errors
    /// If the wavelengths do not increase, or the disk refuses.
    pub fn add(&mut self, spectra: Spectra) -> Result<()> {
        self.add_with(spectra, None).map(drop)
    }

    /// With each spectrum's hole and depth, if the table has those columns.
    pub(super) fn add_with(
        &mut self,
        spectra: Spectra,
        places: Option<(&[String], &[f64])>,
    ) -> Result<IronPrediction> {
        let names = spectra.names().to_vec();
        let answer = self.model.predict_spectra(spectra);
        self.answered_any |= answer.is_ok();
        let found = answer.or_else(|error| {
            let status = match error {
                Error::Bands { .. } => IronStatus::NotCovered,
                Error::Spectra(_) => IronStatus::NotReflectance,
                error => return Err(error),
            };
            self.first_refusal.get_or_insert(error);
            Ok(IronPrediction::blank(vec![BoomerangMetrics::none(status); names.len()]))
        })?;
        self.tally.extend(found.statuses.iter().map(|status| status.as_str()));
        let metrics = BoomerangMetrics::table(&found.metrics);
        let mut columns = vec![Cells::text(&names)];
        if let Some((holes, depths)) = places {
            columns.extend([Cells::text(holes), Cells::numbers(depths)]);
        }
        columns.extend([
            Cells::matrix(&found.proportions),
            Cells::text(&found.statuses),
            Cells::text(&found.flags),
            Cells::matrix(&found.deviations),
            Cells::numbers(&found.unmixed),
            Cells::matrix(&metrics),
        ]);
        self.writer.write(&columns)?;
        drop(columns);
        Ok(found)
    }

    pub(super) fn tally(&self) -> &Tally {
        &self.tally
    }

    /// Puts the file in place, and counts the statuses of its rows.
    ///
    /// # Errors
    /// Why the first set was refused, if all were; or if the disk refuses.
    pub fn finish(self) -> Result<Tally> {
        if let Some(reason) = self.first_refusal.filter(|_| !self.answered_any) {
            return Err(reason);
        }
        self.writer.finish()?;
        Ok(self.tally)
    }
}
