//! From a table of samples to a file of estimates, at points or in blocks.
//!
//! [`write_blocks`] streams a [`BlockModel`](orelab_geostat::blocks::BlockModel) filled by any
//! fitted regressor, and returns its summary. [`write_points`] does the same for given targets.
//!
//! ```
//! use orelab_core::Regressor;
//! use orelab_geostat::blocks::{BlockGrid, BlockModel};
//! use orelab_geostat::kriging::Kriging;
//! use orelab_table::Table;
//! use orelab_workflows::block_model::{NamedModel, write_blocks};
//! use orelab_workflows::samples::SampleReader;
//!
//! let table = Table::from_bytes("soil.csv", "x,y,Zn\n5,5,10\n15,5,\n25,5,30\n")?;
//! let samples = SampleReader::new().read(&table, &["Zn"])?;
//! let grid = BlockGrid::covering(&samples.points, [10.0, 10.0, 1.0], 0.0, None)?;
//! let blocks = BlockModel::new(grid).unassayed(samples.unvalued_points.clone());
//! let kriging = Kriging::new().variogram("spherical(50, 40)".parse()?).block(grid.block());
//! let model = kriging.train(&samples.training()?)?;
//!
//! let folder = tempfile::tempdir()?;
//! let path = folder.path().join("blocks.csv");
//! let summary = write_blocks(&path, &blocks, &samples.training()?, NamedModel::new(&model))?;
//! assert_eq!(summary.total.blocks, 2);
//! assert!(std::fs::read_to_string(path)?.contains("15,5,,,,near_unassayed_core"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod estimator;
pub mod figures;
mod grid_files;
mod inputs;
mod notes;
mod output;
#[cfg(test)]
mod tests;

pub use estimator::{NamedModel, WithDiagnostics, WithDiagnosticsModel};
pub use inputs::{DomainColumn, collar_surface, measured_density, read_surface, read_targets};
pub use notes::{kriging_notes, status_notes, summary_notes};
pub use output::{write_blocks, write_grade_tonnage, write_points, write_swaths};
