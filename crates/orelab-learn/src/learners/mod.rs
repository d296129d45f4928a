//! Every estimator that is not a tree or a composition of others.

mod affine;
mod elementwise;
mod kernel;
mod kernel_ridge;
mod leave_out;
#[cfg(feature = "smartcore")]
mod linear;
mod logistic;
mod neighbours;
mod network;
mod parameters;
mod pls;
mod precision;
mod svm;
#[cfg(test)]
mod tests;

pub use kernel_ridge::{KernelRidge, KernelRidgeModel, LeftOut, RidgeKernel, RidgeTrial};
#[cfg(feature = "smartcore")]
pub use linear::*;
pub use logistic::{LogisticRegression, LogisticRegressionModel};
pub use neighbours::*;
pub use network::*;
pub use parameters::{Convergence, Tuned};
pub use pls::{Pls, PlsCrossValidation, PlsModel};
pub use svm::*;
