mod domains;
mod iron;
mod table;

use std::ffi::OsString;
use std::path::PathBuf;

use orelab::workflows::model_file::Model;

use crate::context::{Context, protect_inputs};
use crate::spectra_input::SpectraOptions;

/// Apply a saved model to tables or spectra
#[derive(clap::Args)]
#[command(after_help = "Examples:
  orelab predict iron.orelab core.tsg -o proportions.csv
  orelab predict fe.orelab points.csv -o fe.csv")]
pub struct Args {
    /// A model file
    model: PathBuf,
    /// Tables that have the model's columns, or files and folders of spectra
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<OsString>,
    #[command(flatten)]
    spectra: SpectraOptions,
    /// For domains: coordinate columns with unusual names, as in x=East,y=North
    #[arg(long, value_name = "ROLE=NAME,...")]
    columns: Option<orelab::table::ColumnNames>,
    /// The table to write, with a row per input row
    #[arg(short, long, value_name = "OUT.csv")]
    output: PathBuf,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        protect_inputs(&self.output, [&self.model])?;
        match Model::load(&self.model)? {
            Model::Table(model) => table::predict(&model, &self, context),
            Model::Domains(model) => domains::predict(&model, &self, context),
            Model::Iron(model) => iron::predict(&model, &self, context),
        }
    }
}
