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
