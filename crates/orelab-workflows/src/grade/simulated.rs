//! The simulated deposit, as this module takes it.

use std::path::Path;

use ndarray::{Axis, s};
use orelab_core::{Error, Monitor, Result};
use orelab_drillhole::Compositor;
use orelab_geostat::blocks::{Density, LengthUnit};

use super::{Compare, Covariates, Findings, Study};
use crate::samples::{Categories, Samples};
use crate::simulate::Deposit;

/// Drills a simulated deposit, and gives its copper in composites of `length` metres, with the other
/// assays and the rock types.
///
/// # Errors
/// No holes, or a length that is not above 0.
pub fn simulated_samples(deposit: &Deposit, length: f64) -> Result<(Samples, Covariates)> {
    let drilling = deposit.drill().map_err(Error::other)?;
    let all = Compositor::new(length).composite(&drilling.drillholes).map_err(Error::other)?;
    let (rows, unassayed): (Vec<_>, Vec<_>) =
        (0..all.len()).partition(|&row| all.grades[[row, 0]].is_finite());
    let (points, grades) =
        (all.positions.select(Axis(0), &rows), all.grades.select(Axis(0), &rows));
    let copper = grades.slice(s![.., ..1]).to_owned();
    let mut samples = Samples::from_arrays(points, copper, &all.assay_names[..1])?;
    samples.holes = Some(Categories::new(rows.iter().map(|&row| &*all.hole_names[all.hole[row]])));
    samples.unvalued_points = all.positions.select(Axis(0), &unassayed);

    let mut covariates = Covariates::new();
    for (name, values) in all.assay_names.iter().zip(grades.columns()).skip(1) {
        covariates = covariates.assay(name, values.iter().copied());
    }
    for category in &all.categories {
        let classes = rows.iter().map(|&row| category.codes[row].map(|code| code as usize));
        covariates = covariates.class(&category.name, classes);
    }
    (samples.rows, samples.unvalued_rows) = (rows, unassayed);
    Ok((samples, covariates))
}

/// Studies the copper of a simulated deposit, with short searches, and [writes](Findings::write) the
/// tables and a report that says it is simulated.
///
/// # Errors
/// Cancellation, or a file that cannot be written.
pub fn demo(folder: impl AsRef<Path>, seed: u64, monitor: Monitor<'_>) -> Result<Findings> {
    let (samples, covariates) = simulated_samples(&Deposit::new().seed(seed), 10.0)?;
    let study = Study::new(Compare::new().candidates(4).seed(seed))
        .density(Density::constant(2.8)?, LengthUnit::Metres);
    let mut findings = study.run(&samples, &covariates, monitor)?;
    findings.notice = Some("The deposit and its drillholes are simulated.".to_owned());
    findings.write(folder).map(|()| findings)
}
