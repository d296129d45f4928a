use std::path::PathBuf;

use orelab::workflows::demo;

use crate::context::Context;

/// Run every workflow on simulated data, and write a page that shows the results
#[derive(clap::Args)]
#[command(after_help = "Example:\n  orelab demo -o tour")]
pub struct Args {
    /// The folder to write, with index.html in it
    #[arg(short, long, value_name = "DIR", default_value = "orelab-demo")]
    output: PathBuf,
}

impl Args {
    pub fn run(self, context: &Context) -> anyhow::Result<()> {
        let demo =
            context.with_progress(|monitor| demo::run(self.output, context.seed, monitor))?;
        demo.outcomes.iter().for_each(|outcome| context.note(outcome));
        context.note(format_args!("Open {}", demo.index.display()));
        Ok(())
    }
}
