//! The endmembers and the method, as `fit` and `log` both take them.

use std::ffi::OsString;
use std::path::PathBuf;

use orelab::workflows::iron::{Endmembers, Error, IronBoomerang, IronModel, Method, Mineral};

use crate::context::{BadUsage, Context};
use crate::spectra_input::{SPECTRA_HELP, SpectraOptions};

#[derive(clap::Args)]
pub struct Library {
    #[arg(long, num_args = 1.., value_name = "SPECTRA")]
    #[arg(help = format!("Spectra of hematite. {SPECTRA_HELP}"))]
    hematite: Vec<OsString>,
    /// Spectra of ochreous goethite
    #[arg(long, num_args = 1.., value_name = "SPECTRA")]
    ochreous: Vec<OsString>,
    /// Spectra of vitreous goethite
    #[arg(long, num_args = 1.., value_name = "SPECTRA")]
    vitreous: Vec<OsString>,
    /// Spectra of other minerals in the ore, such as its clays, to allow for
    #[arg(long, num_args = 1.., value_name = "SPECTRA")]
    other: Vec<OsString>,
    /// How the model is made
    #[arg(long, value_enum, default_value_t)]
    method: MethodName,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum MethodName {
    /// Bayesian unmixing, and a regression on band shape for rock that it does not fit
    #[default]
    Default,
    /// As published: a forest trained on clean mixtures, masking absorptions in 2000-2500 nm
    Paper,
}

impl Library {
    /// The endmembers given, and the files that they are in.
    pub fn read(
        &self,
        options: &SpectraOptions,
        context: &Context,
    ) -> anyhow::Result<(Endmembers, Vec<PathBuf>)> {
        if self.method == MethodName::Paper && !self.other.is_empty() {
            anyhow::bail!(BadUsage("--method paper masks other minerals: drop --other".into()));
        }
        let (mut endmembers, mut files) = (Endmembers::default(), Vec::new());
        let minerals = Mineral::ALL.map(Some).into_iter().chain([None]);
        let lists = [&self.hematite, &self.ochreous, &self.vitreous, &self.other];
        for (mineral, sources) in minerals.zip(lists).filter(|(_, sources)| !sources.is_empty()) {
            let collection = options.read(sources, context)?;
            files.extend(collection.files);
            endmembers = match mineral {
                Some(mineral) => endmembers.with_mineral(mineral, &collection.sets)?,
                None => endmembers.with_others(&collection.sets)?,
            };
            if let Some(mineral) = mineral.filter(|&mineral| endmembers.names(mineral).is_empty()) {
                anyhow::bail!(Error::NoEndmember { mineral });
            }
        }
        if let left_out @ 1.. = endmembers.not_rock() {
            context.note(format_args!("left out {left_out} spectra that the core scanner masks"));
        }
        endmembers.order_note().into_iter().for_each(|note| context.note(note));
        Ok((endmembers, files))
    }

    pub fn fit(&self, endmembers: &Endmembers, context: &Context) -> anyhow::Result<IronModel> {
        let method = match self.method {
            MethodName::Default => Method::default(),
            MethodName::Paper => Method::Paper,
        };
        let parameters = IronBoomerang::new().method(method).seed(context.seed);
        Ok(context.with_progress(|monitor| parameters.train(endmembers, monitor))?)
    }
}
