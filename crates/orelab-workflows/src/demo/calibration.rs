use std::path::Path;

use orelab_spectra::write_table;
use orelab_table::{Cells, TableWriter};

use super::{Stage, Step};
use crate::calibration::{Assayed, Outcome, Study};
use crate::simulate::assayed_spectra;

const SAMPLES: usize = 150;

/// Calibrates three simulated assays into `folder`, and says what came of each.
pub(super) fn to_verdicts(stage: &Stage<'_>, folder: &Path) -> Step<String> {
    let samples = assayed_spectra(SAMPLES, stage.seed)?;
    write_samples(&samples, folder)?;
    let mut findings = Study::new().seed(stage.seed).run(&samples, stage.monitor)?;
    findings.notice = Some("These spectra and assays are simulated.".to_owned());
    let verdict =
        |Outcome { model, .. }: &Outcome| format!("{} for {}", model.verdict(), model.target());
    let verdicts: Vec<String> = findings.outcomes.iter().map(verdict).collect();
    findings.write(folder)?;
    Ok(format!(
        "Three assays of {SAMPLES} simulated samples, tied to their spectra closely, loosely and \
         not at all, got the verdicts {}.",
        verdicts.join(", ")
    ))
}

pub(super) fn write_samples(samples: &Assayed, folder: &Path) -> Step<()> {
    write_table(folder.join("simulated_spectra.csv"), std::slice::from_ref(samples.spectra()))?;
    let headers = ["name"].into_iter().chain(samples.targets().iter().map(String::as_str));
    let mut assays = TableWriter::create(folder.join("simulated_assays.csv"), headers)?;
    assays.write(&[Cells::text(samples.spectra().names()), Cells::matrix(samples.assays())])?;
    Ok(assays.finish()?)
}
