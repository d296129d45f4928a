//! simulate

mod deposit;
mod spectra;

pub use deposit::*;
pub use spectra::*;
