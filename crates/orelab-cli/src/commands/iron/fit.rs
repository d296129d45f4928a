use std::ffi::OsString;
use std::path::PathBuf;

use orelab::workflows::iron::{Endmembers, IronBoomerang, Method, Mineral};
use orelab::workflows::model_file::Model;

use crate::context::{Context, protect_inputs};
use crate::spectra_input::{SPECTRA_HELP, SpectraOptions};

/// Fit a model to spectra of the three pure minerals
///
/// Every triple of endmembers is mixed in steps of 5%, and a forest learns the proportions from the
/// shape of the absorption near 900 nm and the drop-off near 1700 nm. `orelab predict` then takes
/// spectra from any instrument that covers 740-1850 nm.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  orelab iron fit --hematite hematite/ --ochreous ochreous/ --vitreous vitreous/ -o iron.orelab
  orelab iron fit --hematite 'hole.tsg#3.2-3.4' --ochreous lib.csv#OG1 lib.csv#OG2 \\
      --vitreous lib.csv#VG1 -o iron.orelab
  orelab predict iron.orelab hole.tsg -o proportions.csv")]
pub struct Args {
    #[arg(long, required = true, num_args = 1.., value_name = "SPECTRA")]
    #[arg(help = format!("Spectra of hematite. {SPECTRA_HELP}"))]
    hematite: Vec<OsString>,
    /// Spectra of ochreous goethite
    #[arg(long, required = true, num_args = 1.., value_name = "SPECTRA")]
    ochreous: Vec<OsString>,
    /// Spectra of vitreous goethite
    #[arg(long, required = true, num_args = 1.., value_name = "SPECTRA")]
    vitreous: Vec<OsString>,
    /// How the model is trained
    #[arg(long, value_enum, default_value_t)]
    method: MethodName,
    /// The model file
    #[arg(long, short, value_name = "MODEL")]
    output: PathBuf,
    #[command(flatten)]
    options: SpectraOptions,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum MethodName {
    /// Trained with noise, and giving proportions where there is clay too
    #[default]
    Default,
    /// As published: trained on clean mixtures, and masking absorptions in 2000-2500 nm
    Paper,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let read = |sources: &[OsString]| -> anyhow::Result<_> {
            let collection = self.options.read(sources, context)?;
            protect_inputs(&self.output, &collection.files)?;
            Ok(collection.sets)
        };
        let endmembers = Endmembers::new(
            &read(&self.hematite)?,
            &read(&self.ochreous)?,
            &read(&self.vitreous)?,
        )?;
        if let left_out @ 1.. = endmembers.not_rock() {
            context.note(format_args!("left out {left_out} spectra that the core scanner masks"));
        }
        let method = match self.method {
            MethodName::Default => Method::default(),
            MethodName::Paper => Method::Paper,
        };
        let parameters = IronBoomerang::new().method(method).seed(context.seed);
        let model = context.with_progress(|monitor| parameters.train(&endmembers, monitor))?;
        let counts =
            Mineral::ALL.map(|mineral| format!("{} {mineral}", endmembers.names(mineral).len()));
        let (output, mixtures) = (self.output.display(), model.mixture_count());
        Model::Iron(model.into()).save(&self.output)?;
        context
            .note(format_args!("{output}: {mixtures} mixtures of {} spectra", counts.join(", ")));
        Ok(())
    }
}
