//! A calibration, on spectra.

use orelab::workflows::calibration::{CalibratedModel, EstimateStatus, EstimateTable};

use super::Args;
use crate::context::{Context, protect_inputs};

pub fn predict(model: &CalibratedModel, args: &Args, context: &Context) -> anyhow::Result<()> {
    let mut table = EstimateTable::create(&args.output, model)?;
    let files = args.spectra.for_each_chunk(&args.inputs, context, |set| Ok(table.add(set)?))?;
    protect_inputs(&args.output, files)?;
    let statuses = table.finish()?;
    context.note(format_args!("{}: {statuses}", args.output.display()));
    if statuses.count(EstimateStatus::Inverted.as_str()) > 0 {
        context.note(
            "inverted spectra mirror the training spectra: if either are absorbance, give \
             --unit absorbance to the command that reads them",
        );
    }
    if let Some(cut) = model.cut() {
        context.note(format_args!("{} is only classed: high is above {cut}", model.target()));
    }
    Ok(())
}
