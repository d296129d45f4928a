//! Neighbour search, least squares, k-means and scores for orelab.

pub use orelab_linalg as linalg;
pub mod neighbours;
