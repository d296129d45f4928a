//! The workflows that write a report of their own.

use orelab_geostat::blocks::{Density, LengthUnit};

use super::{Stage, Step};
use crate::grade::{Compare, Study};
use crate::simulate::Deposit;

pub(super) fn calibration(stage: &mut Stage<'_>) -> Step<()> {
    let outcome = super::calibration::to_verdicts(stage, &stage.subfolder("calibration")?)?;
    link(stage, "Spectra to assays", outcome, "calibration", "Verdicts, errors and wavelengths");
    Ok(())
}

pub(super) fn comparison(stage: &mut Stage<'_>) -> Step<()> {
    let (folder, deposit) = (stage.subfolder("comparison")?, Deposit::new().seed(stage.seed));
    deposit.drill()?.write(&folder)?;
    let (samples, covariates) = deposit.samples(10.0)?;
    let study = Study::new(Compare::new().candidates(4).seed(stage.seed))
        .density(Density::constant(2.8)?, LengthUnit::Metres);
    let mut findings = study.run(&samples, &covariates, stage.monitor)?;
    findings.notice = Some("The deposit and its drillholes are simulated.".to_owned());
    findings.write(folder)?;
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
