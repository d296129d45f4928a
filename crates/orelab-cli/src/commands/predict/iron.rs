//! An iron model.

use orelab::workflows::iron::{IronModel, ProportionTable};

use super::Args;
use crate::context::{Context, protect_inputs};

pub fn predict(model: &IronModel, args: &Args, context: &Context) -> anyhow::Result<()> {
    let mut table = ProportionTable::create(&args.output, model)?;
    let files = args.spectra.for_each_chunk(&args.inputs, context, |set| Ok(table.add(set)?))?;
    protect_inputs(&args.output, files)?;
    context.note(format_args!("{}: {}", args.output.display(), table.finish()?));
    Ok(())
}
