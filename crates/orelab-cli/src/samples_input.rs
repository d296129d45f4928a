//! The arguments of every command that reads SAMPLES.

use std::path::{Path, PathBuf};

use orelab::table::{AssayRules, ColumnNames, Negatives, Reader, Table};
use orelab::workflows::samples::{SampleReader, Samples};

use crate::context::Context;

#[derive(clap::Args)]
pub struct SamplesInput {
    /// A table (CSV, xlsx or GSLIB) with x, y, and optionally z and hole columns
    #[arg(value_name = "SAMPLES")]
    samples: PathBuf,
    /// Columns whose names are unusual, as in x=East,hole=FURO. `z=` makes the job 2-D
    #[arg(long, value_name = "ROLE=NAME,...", help_heading = "Reading the table")]
    columns: Option<ColumnNames>,
    /// Numbers that mean "no value" [default: -99,-999,-9999,-99999,-999.25]
    #[arg(long, value_name = "CODES", value_delimiter = ',', allow_hyphen_values = true)]
    #[arg(help_heading = "Reading the table")]
    missing: Option<Vec<f64>>,
    /// What a negative value is: detection-limit, keep, missing, or by-name (a limit in a grade)
    #[arg(
        long,
        value_name = "RULE",
        default_value = "by-name",
        help_heading = "Reading the table"
    )]
    negatives: Negatives,
}

impl SamplesInput {
    /// The file, for `protect_inputs`.
    pub fn file(&self) -> &Path {
        Reader::file_of(&self.samples)
    }

    pub fn reader(&self) -> SampleReader {
        let mut rules = AssayRules::default().negatives(self.negatives);
        if let Some(codes) = &self.missing {
            rules = rules.missing_codes(codes.iter().copied());
        }
        SampleReader::new().columns(self.columns.clone().unwrap_or_default()).assay_rules(rules)
    }

    /// Reads the table, and tells the user what was mended.
    pub fn table(&self, context: &Context) -> anyhow::Result<Table> {
        let table = Table::read(&self.samples)?;
        table
            .notes()
            .iter()
            .for_each(|note| context.note(format_args!("{}: {note}", table.file())));
        Ok(table)
    }

    /// Reads the rows that have all these variables, and tells the user what was left out.
    pub fn read(
        &self,
        context: &Context,
        names: &[impl AsRef<str>],
    ) -> anyhow::Result<(Table, Samples)> {
        let table = self.table(context)?;
        let samples = self.reader().read(&table, names)?;
        samples.notes().iter().for_each(|note| context.note(note));
        Ok((table, samples))
    }
}
