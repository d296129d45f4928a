//! A table of answers for spectra, in which one bad set does not stop the rest.

use std::path::Path;

use ndarray::{Array2, ArrayView2};
use orelab_table::{Cells, Result, TableWriter};

use crate::tally::Tally;

/// The status of spectra whose bands do not suit the job.
pub(crate) const NOT_COVERED: &str = "not_covered";
/// The status of counts, radiance and the like.
pub(crate) const NOT_REFLECTANCE: &str = "not_reflectance";

/// The columns are `name`, some numbers, and `status`.
#[derive(Debug)]
pub(crate) struct StatusTable<E> {
    writer: TableWriter,
    width: usize,
    tally: Tally,
    answered_any: bool,
    first_refusal: Option<E>,
}

impl<E: From<orelab_table::Error>> StatusTable<E> {
    pub fn create(path: impl AsRef<Path>, numbers: &[&str]) -> Result<Self> {
        Ok(Self {
            writer: TableWriter::create(path, [&["name"], numbers, &["status"]].concat())?,
            width: numbers.len(),
            tally: Tally::default(),
            answered_any: false,
            first_refusal: None,
        })
    }

    pub fn answer<'a>(
        &mut self,
        names: Cells<'a>,
        numbers: ArrayView2<'a, f64>,
        statuses: &'a [&'static str],
    ) -> Result<()> {
        self.answered_any = true;
        self.write(names, numbers, statuses)
    }

    /// Gives every spectrum of a set one status, and no numbers.
    pub fn refuse(&mut self, names: &[String], status: &'static str, reason: E) -> Result<()> {
        self.first_refusal.get_or_insert(reason);
        let blanks = Array2::from_elem((names.len(), self.width), f64::NAN);
        let statuses = vec![status; names.len()];
        self.write(Cells::text(names), blanks.view(), &statuses)
    }

    fn write<'a>(
        &mut self,
        names: Cells<'a>,
        numbers: ArrayView2<'a, f64>,
        statuses: &'a [&'static str],
    ) -> Result<()> {
        self.tally.extend(statuses.iter().copied());
        self.writer.write(&[names, Cells::matrix(numbers), Cells::text(statuses)])
    }

    /// Puts the file in place, unless every set was refused.
    pub fn finish(self) -> Result<Tally, E> {
        if let Some(reason) = self.first_refusal.filter(|_| !self.answered_any) {
            return Err(reason);
        }
        self.writer.finish()?;
        Ok(self.tally)
    }
}
