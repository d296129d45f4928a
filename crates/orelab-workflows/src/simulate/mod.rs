//! Simulated spectra and deposits, whose truth is known: for demonstrations, tests and benchmarks.

mod assayed;
mod deposit;
mod field;
mod iron_deposit;
mod planted;
mod samples;
mod spectra;

pub use assayed::assayed_spectra;
pub use deposit::{Deposit, Drilling};
pub use iron_deposit::{IronDeposit, IronDrilling};
pub use planted::{Layout, Planted, PlantedSamples};
pub use spectra::{IronCore, IronOre};
