//! Exact nearest-neighbour search, in any number of columns.
//!
//! Build a [`NeighbourIndex`] once. Ask it about a whole batch with [`NeighbourIndex::table`] or
//! [`NeighbourIndex::for_each`], or about one point at a time through a [`Searcher`]. Neighbours
//! come nearest first, and the lower sample number wins a tie, so an answer depends on nothing but
//! its query: not on the batch, the thread count or the processor.
//!
//! ```
//! use ndarray::array;
//! use orelab_numeric::neighbours::{Metric, NeighbourIndex, Search};
//!
//! let samples = array![[0.0, 0.0], [3.0, 4.0], [-3.0, 4.0], [9.0, 9.0]];
//! let index = NeighbourIndex::new(&samples, Metric::Euclidean)?;
//! let table = index.table(&array![[0.0, 0.0]], Search::nearest(2))?;
//! assert_eq!(table.row(0).samples, [0, 1]);
//! assert_eq!(table.row(0).distances, [0.0, 5.0]);
//! # Ok::<(), orelab_core::Error>(())
//! ```

mod batch;
mod candidates;
mod index;
mod order;
mod scan;
mod searcher;
#[cfg(test)]
mod tests;
mod tree;

pub use batch::NeighbourTable;
pub use index::{Metric, NeighbourIndex};
pub use order::spatial_order;
pub use searcher::{Neighbours, Search, Searcher};
