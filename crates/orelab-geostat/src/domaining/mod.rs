//! Ore-body domains: groups of samples that are alike in their values and together in space.
//!
//! [`Domaining`] finds them, by one of several [`Method`]s. Its [`Domains`] hold a [`DomainModel`],
//! which assigns new samples and blocks.

mod candidates;
mod contiguous;
mod dissimilarity;
mod eigen;
mod encoding;
mod field;
mod fit;
mod kernel;
mod model;
mod parameters;
mod partition;
mod spectral;
#[cfg(test)]
mod tests;

pub use candidates::{Candidate, MAX_PAPER_COLUMNS, MAX_PAPER_SAMPLES};
pub use encoding::{MAX_COLUMNS, MAX_LEVELS};
pub use fit::Domains;
pub use kernel::KernelVariograms;
pub use model::DomainModel;
pub use parameters::{Domaining, MAX_DOMAINS, Method};
