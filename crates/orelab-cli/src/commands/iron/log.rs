use std::ffi::OsString;
use std::path::PathBuf;

use orelab::spectra::Source;
use orelab::workflows::iron::{CoreSample, IronLog, IronModel, Zoning};
use orelab::workflows::model_file::Model;

use super::library::Library;
use crate::context::{Context, protect_inputs};
use crate::spectra_input::{SPECTRA_HELP, SpectraOptions};

/// Turn a core's spectra into proportions per spectrum and per metre, zones and a report
///
/// Without --model, endmembers are picked from the core. A mineral that has no tip in the core's
/// boomerang is taken from --hematite, --ochreous or --vitreous, or is reported as unresolved.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  orelab iron log hole.tsg -o hole/
  orelab iron log hole.tsg --vitreous lib.csv#VG1 -o hole/
  orelab iron log holes/ --model iron.orelab -o logs/")]
pub struct Args {
    #[arg(required = true, value_name = "CORE")]
    #[arg(help = format!("Spectra with depths in metres. {SPECTRA_HELP}"))]
    core: Vec<OsString>,
    /// A model from `orelab iron fit`, to use as it is
    #[arg(long, conflicts_with = "Library")]
    model: Option<PathBuf>,
    #[command(flatten)]
    library: Library,
    /// The fewest metres in a zone
    #[arg(long, value_name = "METRES", default_value_t = Zoning::default().min_metres)]
    min_zone: usize,
    /// The folder for log.csv, metres.csv, zones.csv and report.html
    #[arg(long, short, value_name = "DIR")]
    output: PathBuf,
    #[command(flatten)]
    options: SpectraOptions,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let (model, mut inputs) = match &self.model {
            Some(path) => match Model::load(path)? {
                Model::Iron(model) => (*model, vec![path.clone()]),
                _ => {
                    anyhow::bail!("{} is not an iron model: use `orelab iron fit`", path.display())
                }
            },
            None => self.fit_to_core(context)?,
        };
        let first = Source::parse(&self.core[0]);
        let name = first.path().file_stem().map_or("core".into(), |stem| stem.to_string_lossy());
        let zoning = Zoning { min_metres: self.min_zone, ..Zoning::default() };
        let mut log = IronLog::create(&self.output, &name, &model)?.zoning(zoning);
        let options = SpectraOptions { logs: true, ..self.options };
        inputs.extend(options.for_each_chunk(&self.core, context, |set| Ok(log.add(set)?))?);
        for file in IronLog::FILES {
            protect_inputs(&self.output.join(file), &inputs)?;
        }
        let summary = log.finish()?;
        summary.depth_note().into_iter().for_each(|note| context.note(note));
        let zones: usize = summary.holes.iter().map(|hole| hole.zones.len()).sum();
        context.note(format_args!(
            "{}: {}; zones: {zones}",
            self.output.display(),
            summary.statuses
        ));
        Ok(())
    }

    /// The model, and the library's files.
    fn fit_to_core(&self, context: &Context) -> anyhow::Result<(IronModel, Vec<PathBuf>)> {
        let (library, files) = self.library.read(&self.options, context)?;
        let mut sample = CoreSample::new();
        // The reader's notes are printed on the second pass.
        let quiet = Context::new(context.seed, true);
        self.options.for_each_chunk(&self.core, &quiet, |set| Ok(sample.add(&set)?))?;
        let endmembers = sample.pick(library)?;
        endmembers.origin_notes().iter().for_each(|note| context.note(note));
        Ok((self.library.fit(&endmembers, context)?, files))
    }
}
