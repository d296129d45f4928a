//! A calibration, on spectra.

use orelab::workflows::calibration::{CalibratedModel, EstimateTable};

use super::Args;
use crate::context::{Context, protect_inputs};

pub fn predict(model: &CalibratedModel, args: &Args, context: &Context) -> anyhow::Result<()> {
    let mut table = EstimateTable::create(&args.output, model)?;
    let files = args.spectra.for_each_chunk(&args.inputs, context, |set| Ok(table.add(set)?))?;
    protect_inputs(&args.output, files)?;
    context.note(format_args!("{}: {}", args.output.display(), table.finish()?));
    if let Some(cut) = model.cut() {
        context.note(format_args!("{} is only classed: high is above {cut}", model.target()));
    }
    Ok(())
}
