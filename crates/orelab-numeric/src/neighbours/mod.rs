//! The one neighbour search.
