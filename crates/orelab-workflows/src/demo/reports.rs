//! The workflows that write a report of their own.

use super::{Stage, Step};
use crate::iron::IronLog;
use crate::simulate::IronOre;
use crate::{domaining, grade};

pub(super) fn iron_log(stage: &mut Stage<'_>) -> Step<()> {
    let core = IronOre::new().members(1).seed(stage.seed).core(10)?;
    let log = IronLog::of_core(core.spectra, stage.subfolder("iron_log")?, "Simulated core")?;
    let zones: usize = log.holes.iter().map(|hole| hole.zones.len()).sum();
    let planted = core.boundaries.len() + 1;
    let outcome = format!("A simulated core of {planted} zones was logged as {zones}.");
    link(stage, "Core to a zoned log", outcome, "iron_log", "The log, boomerang and endmembers");
    Ok(())
}

pub(super) fn calibration(stage: &mut Stage<'_>) -> Step<()> {
    let outcome = super::calibration::to_verdicts(stage, &stage.subfolder("calibration")?)?;
    link(stage, "Spectra to assays", outcome, "calibration", "Verdicts, errors and wavelengths");
    Ok(())
}

pub(super) fn domains(stage: &mut Stage<'_>) -> Step<()> {
    let study = domaining::demo(&stage.subfolder("domains")?, stage.seed, stage.monitor)?;
    let found = study.domains.labels.iter().flatten().max().map_or(0, |last| last + 1);
    let outcome = format!(
        "A simulated channel deposit of 4 domains was split into {found}, with a contiguity of \
         {:.2} against {:.2} for k-means.",
        study.domains.contiguity, study.baseline.contiguity
    );
    link(stage, "Assays to domains", outcome, "domains", "Plans, sections and statistics");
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
