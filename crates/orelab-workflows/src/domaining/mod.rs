//! Ore-body domains from a table: the labelled table, a saved model and a report.

mod findings;
mod report;
mod saved;
mod study;
mod table;
#[cfg(test)]
mod tests;

pub use findings::{Findings, Indices};
pub use saved::{Assigned, SavedDomains};
pub use study::Study;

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
