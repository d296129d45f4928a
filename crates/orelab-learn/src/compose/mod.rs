//! Transforms, and estimators made of other estimators.

mod bagged_knn;
mod bagging;
mod pca;
mod pipeline;
mod scaled_targets;
mod scalers;

pub use bagged_knn::{BaggedKnn, BaggedKnnModel};
pub use bagging::{Bagging, BaggingModel};
pub use pca::{Pca, PcaModel};
pub use pipeline::{Pipeline, PipelineModel};
pub use scaled_targets::{ScaledTargets, ScaledTargetsModel};
pub use scalers::{NormalScoreScaler, NormalScoreScalerModel};
pub use scalers::{StandardScaler, StandardScalerModel};
