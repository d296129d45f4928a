use crate::context::Context;

#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self, _: &Context) -> anyhow::Result<()> {
        anyhow::bail!("demo is not built yet")
    }
}
