//! Tests of orelab as a whole: through the command, across crates, and on real data.
//!
//! Those that need the real data are ignored by default; run them with `-- --ignored`.

mod as_saved;
#[cfg(target_os = "linux")]
mod bad_input;
mod calibration;
mod demo;
mod domaining;
mod drillholes;
mod features;
mod grade;
mod iron;
mod kriging;
mod learners;
#[cfg(unix)]
mod manual;
mod mapping;
mod models;
mod rasters;
mod spectra;
mod stored_models;
mod support;
mod tables;
mod trees;
mod variograms;
