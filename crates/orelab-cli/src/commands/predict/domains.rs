//! Domains for new samples or blocks.

use orelab::table::Reader;
use orelab::workflows::domaining::SavedDomains;
use orelab::workflows::tally::Tally;

use super::Args;
use crate::context::{BadUsage, Context, protect_inputs};

pub fn predict(model: &SavedDomains, args: &Args, context: &Context) -> anyhow::Result<()> {
    let [input] = &args.inputs[..] else {
        return Err(BadUsage("domains are assigned to one table at a time".into()).into());
    };
    protect_inputs(&args.output, [Reader::file_of(input.as_ref())])?;
    let table = args.layout.read(input.as_ref(), context)?;
    let renamed = args.columns.clone().map(|names| model.clone().columns(names));
    let assigned = renamed.as_ref().unwrap_or(model).assign(&table)?;
    assigned.notes().iter().for_each(|note| context.note(note));
    let mut tally = Tally::default();
    tally.extend(assigned.domains.statuses.iter().map(|status| status.as_str()));
    context.note(tally);
    Ok(assigned.write(&table, &args.output)?)
}
