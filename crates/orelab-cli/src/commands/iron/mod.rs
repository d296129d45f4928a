mod fit;
mod library;
mod log;

use crate::context::Context;

/// Estimate the proportions of hematite, ochreous goethite and vitreous goethite
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Box<Command>,
}

#[derive(clap::Subcommand)]
enum Command {
    Fit(fit::Args),
    Log(log::Args),
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        match *self.command {
            Command::Fit(args) => args.run(context),
            Command::Log(args) => args.run(context),
        }
    }
}
