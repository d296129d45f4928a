//! From spectra to chemistry: models of assays, scored as new samples will find them.
//!
//! | To | Use |
//! |---|---|
//! | Pair spectra with their assays | [`Join`], [`Assayed`] |
//! | Choose, score and fit a model of each target | [`Study`], [`Findings`] |
//! | Apply one to spectra or pixels | [`CalibratedModel::on_bands`], [`EstimateTable`] |
//! | Know what R² a regression needs | [`Scale`], [`simulate_threshold`] |
//!
//! ```
//! use orelab_core::Monitor;
//! use orelab_workflows::calibration::{Study, Verdict};
//! use orelab_workflows::simulate::assayed_spectra;
//!
//! let samples = assayed_spectra(60, 0)?;
//! let findings = Study::new().run(&samples, Monitor::default())?;
//! let model = &findings.outcomes[0].model;
//! assert_eq!((model.target(), model.verdict()), ("hematite", Verdict::Regression));
//!
//! let new = assayed_spectra(10, 0)?;
//! let found = model.on_bands(new.spectra().wavelengths())?.predict(new.spectra().values())?;
//! assert!((found.values[[0, 0]] - new.assays()[[0, 0]]).abs() < 10.0);
//! # Ok::<(), orelab_workflows::calibration::Error>(())
//! ```

mod assayed;
mod average;
mod bands;
mod chance;
mod classes;
mod error;
mod findings;
mod join;
mod learner;
mod model;
mod nested;
mod networks;
mod outliers;
mod output;
mod paper;
mod plan;
mod report;
mod resemblance;
mod run;
mod search;
mod study;
mod table;
#[cfg(test)]
mod tests;
mod threshold;
mod view;

pub use assayed::Assayed;
pub use error::{Error, Result};
pub use findings::{Findings, HighOrLow, Outcome, Regression};
pub use join::Join;
pub use learner::Learner;
pub use model::{CalibratedModel, Verdict};
pub use networks::NetworkScores;
pub use plan::{BandPlan, EstimateStatus, Estimates};
pub use study::{MAX_FOLDS, MAX_SPECTRA, MIN_SAMPLES, Method, Study};
pub use table::EstimateTable;
pub use threshold::{Scale, simulate_threshold};

/// A few of `items` for a message, and a count of the rest.
fn some_of(items: impl IntoIterator<Item: ToString>) -> String {
    const MOST: usize = 20;
    let mut items = items.into_iter();
    let shown: Vec<String> = items.by_ref().take(MOST).map(|item| item.to_string()).collect();
    match items.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
