//! Ore-body domains from a table: the labelled table, a saved model and a report.

mod planted;
mod report;
mod saved;
mod study;
mod table;
#[cfg(test)]
mod tests;

use std::path::Path;

use orelab_core::Monitor;
use orelab_geostat::domaining::Domaining;
use orelab_table::{Cells, Table, write_table};

pub use planted::{Layout, Planted, PlantedSamples};
pub use saved::{Assigned, SavedDomains};
pub use study::{Indices, OUTPUTS, Study};

use crate::samples::SampleReader;
use crate::staged::create_folder;

/// Why domains could not be found, assigned or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The samples or the parameters do not suit the method.
    #[error(transparent)]
    Method(#[from] orelab_core::Error),
    /// A table could not be read, or a file written.
    #[error(transparent)]
    Table(#[from] orelab_table::Error),
    /// The report could not be drawn.
    #[error(transparent)]
    Report(#[from] orelab_report::Error),
}

/// Runs the whole job on a simulated channel deposit of four domains. `folder` gets the input, as
/// `simulated_samples.csv`, and the [`OUTPUTS`].
///
/// # Errors
/// If the files cannot be written, or on cancellation.
pub fn demo(folder: &Path, seed: u64, monitor: Monitor<'_>) -> Result<Study, Error> {
    const NAMES: [&str; 10] = ["Fe", "SiO2", "Al2O3", "P", "Mn", "TiO2", "CaO", "MgO", "K2O", "S"];
    let planted = Planted { variables: NAMES.len(), ..Planted::new(Layout::Channel, 4, seed) };
    let PlantedSamples { points, values, domains } = planted.simulate();
    let [points, values] = [points, values].map(|numbers| (numbers * 1e3).round() / 1e3);
    let cells = [
        Cells::from_fn(domains.len(), |row| format!("SIM{:03}", row / planted.samples_per_hole)),
        Cells::matrix(&points),
        Cells::matrix(&values),
        Cells::from_fn(domains.len(), |row| format!("unit {}", domains[row] + 1)),
    ];
    create_folder(folder)?;
    let path = folder.join("simulated_samples.csv");
    write_table(&path, [&["hole", "x", "y", "z"][..], &NAMES, &["planted"]].concat(), &cells)?;

    let table = Table::read(path)?;
    let study =
        Study::run(&Domaining::new().seed(seed), &SampleReader::new(), &table, &NAMES, monitor)?;
    study.write(&table, "Domains of a simulated deposit", folder)?;
    Ok(study)
}
