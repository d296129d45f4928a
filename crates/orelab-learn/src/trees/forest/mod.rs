//! Forests: averages of trees that each see the samples, or choose their splits, at random.

mod few_rows;
mod grow;
mod lists;
mod model;
mod out_of_bag;
mod parameters;
mod quantiles;
mod random_cut;
mod sample;
mod scan;
#[cfg(test)]
mod tests;

pub use model::{ExtraTreesModel, ForestModel, RandomForestClassifierModel, RandomForestModel};
pub use out_of_bag::OutOfBag;
pub use parameters::{ExtraTrees, RandomForest, RandomForestClassifier};
pub use parameters::{Forest, MaxFeatures, forest_kind};
