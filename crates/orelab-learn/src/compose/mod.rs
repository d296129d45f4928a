//! Transforms, and estimators made of other estimators.

mod bagging;
mod pca;
mod pipeline;
mod scaled_targets;
mod scalers;

pub use bagging::{Bagging, BaggingModel};
pub use pca::{Pca, PcaModel};
pub use pipeline::{Pipeline, PipelineModel};
pub use scaled_targets::{ScaledTargets, ScaledTargetsModel};
pub use scalers::{NormalScoreScaler, NormalScoreScalerModel};
pub use scalers::{StandardScaler, StandardScalerModel};
