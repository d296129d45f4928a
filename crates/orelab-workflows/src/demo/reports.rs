//! The workflows that write a report of their own.

use super::{Stage, Step};
use crate::grade;

pub(super) fn calibration(stage: &mut Stage<'_>) -> Step<()> {
    let outcome = super::calibration::to_verdicts(stage, &stage.subfolder("calibration")?)?;
    link(stage, "Spectra to assays", outcome, "calibration", "Verdicts, errors and wavelengths");
    Ok(())
}

pub(super) fn comparison(stage: &mut Stage<'_>) -> Step<()> {
    let findings = grade::demo(stage.subfolder("comparison")?, stage.seed, stage.monitor)?;
    let run = findings.compared.runs.first().ok_or("no folds were run")?;
    let outcome = format!(
        "Of {} estimators tested on held-out simulated holes, {} did best, with R² of {:.2}.",
        run.comparison.entries.len(),
        run.best().name,
        run.best().scores.r2
    );
    link(stage, "Estimators compared", outcome, "comparison", "Scores, swaths and grade-tonnage");
    Ok(())
}

fn link(stage: &mut Stage<'_>, heading: &str, outcome: String, folder: &str, contents: &str) {
    stage.report(heading, outcome).link("Report", &format!("{folder}/report.html"), contents);
}
