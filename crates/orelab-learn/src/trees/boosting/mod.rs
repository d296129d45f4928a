//! Gradient boosting on binned features.

mod bins;
mod branch;
mod grow;
mod histogram;
mod model;
mod parameters;
mod rounds;
mod rows;
#[cfg(test)]
mod tests;

pub use model::GradientBoostingModel;
pub use parameters::{Booster, GradientBoosting};
