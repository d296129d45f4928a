//! Ensembles of decision trees: random forests, extra trees and gradient boosting.

mod boosting;
mod columns;
mod ensemble;
mod forest;
mod leader;
mod partition;
mod saved;
mod shallow;
#[cfg(test)]
mod testing;
mod tree;

pub use boosting::{Booster, GradientBoosting, GradientBoostingModel};
pub use forest::{ExtraTrees, ExtraTreesModel, RandomForest, RandomForestModel};
pub use forest::{Forest, ForestModel, MaxFeatures, OutOfBag, forest_kind};
pub use forest::{RandomForestClassifier, RandomForestClassifierModel};
