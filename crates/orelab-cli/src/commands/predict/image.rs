//! Any model over an image.

use orelab::workflows::mapping::companions_of;
use orelab::workflows::model_file::Model;

use super::Args;
use crate::context::{BadUsage, Context, protect_inputs};

pub fn predict(model: &Model, args: &Args, context: &Context) -> anyhow::Result<()> {
    let [input] = &args.inputs[..] else {
        return Err(BadUsage("an image must be the only input".into()).into());
    };
    let ground = args.image.open(input, args.spectra.unit)?.sensor(args.sensor.clone());
    let [picture, report] = companions_of(&args.output);
    [&picture, &report].into_iter().try_for_each(|path| protect_inputs(path, [&args.model]))?;
    let summary = context.with_progress(|monitor| ground.map(model, &args.output, monitor))?;
    summary.notes().iter().for_each(|note| context.note(note));
    context.note(format_args!("{}: {}", args.output.display(), summary.statuses));
    context.note(format_args!("Pictured in {} and {}", picture.display(), report.display()));
    Ok(())
}
