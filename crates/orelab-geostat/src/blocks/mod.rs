//! Regular block models, filled by any estimator and streamed a piece at a time.
//!
//! A [`BlockModel`] says which blocks of a [`BlockGrid`] deserve an estimate. Filling it hands each
//! piece to the caller and returns a [`Summary`] (grade-tonnage, swaths, a plan and a section), so
//! memory does not grow with the number of blocks.
//!
//! ```
//! use ndarray::array;
//! use orelab_core::{Regressor, Training};
//! use orelab_geostat::blocks::{BlockGrid, BlockModel};
//! use orelab_geostat::kriging::Kriging;
//!
//! let (points, grades) = (array![[5.0, 5.0], [35.0, 5.0]], array![1.0, 3.0]);
//! let samples = Training::new(&points, &grades)?;
//! let grid = BlockGrid::covering(&points, [10.0, 10.0, 2.0], 0.0, None)?;
//! let kriging = Kriging::new().variogram("spherical(1, 50)".parse()?).block(grid.block());
//!
//! let model = BlockModel::new(grid).cutoffs([2.0]);
//! let summary = model.summarise(&samples, &kriging.train(&samples)?)?;
//! assert_eq!((summary.total.blocks, summary.total.volume), (4, 800.0));
//! assert_eq!(summary.grade_tonnage[0].1.blocks, 2);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod declustering;
mod density;
mod grid;
mod ground;
mod model;
mod summary;
mod surface;
#[cfg(test)]
mod tests;
mod top_cut;

pub use declustering::cell_declustering;
pub use density::Density;
pub use grid::{BlockGrid, MAX_BLOCKS};
pub use ground::{BlockStatus, Reach};
pub use model::{BlockModel, Piece};
pub use orelab_core::LengthUnit;
pub use summary::{Inventory, Slice, Summary, SwathBand};
pub use surface::Surface;
pub use top_cut::{TopCut, top_cut};
