//! Grade estimation: models compared on held-out holes, intervals, and a report.
//!
//! | To | Use |
//! |---|---|
//! | Estimate as well as orelab can | [`Auto`] |
//! | Krige what a learner misses | [`ResidualKriging`] |
//! | Tune a model, and give it a 90% interval | [`Contender`] |
//! | Rank models, or run the paper's protocol | [`Compare`] |
//! | Add a variogram and a block model, and write a report | [`Study`] |
//!
//! ```
//! use orelab_core::Monitor;
//! use orelab_workflows::grade::{Compare, Folds};
//! use orelab_workflows::simulate::Deposit;
//!
//! let (samples, covariates) = Deposit::new().holes(16).samples(10.0)?;
//! let compare = Compare::new().models(["kriging", "idw"]);
//! let compared = compare.run(&samples, &covariates, Monitor::default())?;
//! assert_eq!(compared.runs[0].folds, Folds::Holes);
//! assert!(compared.runs[0].best().scores.r2 > 0.0);
//! # Ok::<(), orelab_core::Error>(())
//! ```

mod auto;
mod block_average;
mod compare;
mod contender;
mod covariates;
mod folds;
mod interval;
mod output;
pub mod paper;
mod report;
mod residual;
mod study;
#[cfg(test)]
mod tests;

pub use auto::{Auto, AutoModel};
pub use block_average::BlockAverage;
pub use compare::{Compare, Compared, Method, PredictionIntervals, Run};
pub use contender::Contender;
pub use covariates::Covariates;
pub use folds::{Folds, Holding};
pub(crate) use interval::ErrorBands;
pub use interval::IntervalModel;
pub use residual::{ResidualKriging, ResidualKrigingModel};
pub use study::{Findings, Study};
