//! The arguments of every command that reads SAMPLES.

use std::path::{Path, PathBuf};

use orelab::table::{ColumnNames, Negatives, Reader, Table};
use orelab::workflows::samples::{SampleReader, Samples};

use crate::context::Context;
use crate::table_input::{READING, TableOptions};

#[derive(clap::Args)]
pub struct SamplesInput {
    /// A table (CSV, xlsx or GSLIB) with x, y, and optionally z and hole columns
    #[arg(value_name = "SAMPLES")]
    samples: PathBuf,
    /// Columns whose names are unusual, as in x=East,hole=FURO. `z=` makes the job 2-D
    #[arg(long, value_name = "ROLE=NAME,...", help_heading = READING)]
    columns: Option<ColumnNames>,
    #[command(flatten)]
    pub options: TableOptions,
}

impl SamplesInput {
    /// The file, for `protect_inputs`.
    pub fn file(&self) -> &Path {
        Reader::file_of(&self.samples)
    }

    pub fn reader(&self) -> SampleReader {
        let rules = self.options.rules(Negatives::ByName);
        SampleReader::new().columns(self.columns.clone().unwrap_or_default()).assay_rules(rules)
    }

    /// Reads the table, and tells the user what was mended.
    pub fn table(&self, context: &Context) -> anyhow::Result<Table> {
        self.options.read(&self.samples, context)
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
