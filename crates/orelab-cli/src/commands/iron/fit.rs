use std::path::PathBuf;

use orelab::workflows::iron::Mineral;
use orelab::workflows::model_file::Model;

use super::library::Library;
use crate::context::{Context, protect_inputs};
use crate::spectra_input::SpectraOptions;

/// Fit a model to spectra of the three pure minerals
///
/// `orelab predict` and `orelab iron log` then take spectra from any instrument that covers
/// 740-1850 nm. The default method does best when all spectra also cover 460-2000 nm.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  orelab iron fit --hematite hematite/ --ochreous ochreous/ --vitreous vitreous/ -o iron.orelab
  orelab iron fit --hematite 'hole.tsg#3-5' --ochreous lib.csv#OG1 lib.csv#OG2 \\
      --vitreous lib.csv#VG1 --other lib.csv#kaolinite -o iron.orelab
  orelab predict iron.orelab hole.tsg -o proportions.csv")]
#[command(
    mut_arg("hematite", |arg| arg.required(true)),
    mut_arg("ochreous", |arg| arg.required(true)),
    mut_arg("vitreous", |arg| arg.required(true))
)]
pub struct Args {
    #[command(flatten)]
    library: Library,
    /// The model file
    #[arg(long, short, value_name = "MODEL")]
    output: PathBuf,
    #[command(flatten)]
    options: SpectraOptions,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let (endmembers, files) = self.library.read(&self.options, context)?;
        protect_inputs(&self.output, files)?;
        let model = self.library.fit(&endmembers, context)?;
        let counts =
            Mineral::ALL.map(|mineral| format!("{} {mineral}", endmembers.names(mineral).len()));
        let (output, mixtures) = (self.output.display(), model.mixture_count());
        Model::Iron(model.into()).save(&self.output)?;
        context
            .note(format_args!("{output}: {mixtures} mixtures of {} spectra", counts.join(", ")));
        Ok(())
    }
}
