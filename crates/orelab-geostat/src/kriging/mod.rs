//! Kriging: the best linear unbiased estimate under a variogram, and its error variance.
//!
//! | To get | Use |
//! |---|---|
//! | Ordinary, simple or universal kriging | [`Kriging`], with a [`Trend`] |
//! | External drift | [`Kriging::external_drift`] |
//! | Indicator or lognormal kriging | [`Response`] |
//! | Block averages | [`Kriging::block`] |
//! | Ellipsoids, octants, caps per hole and several passes | [`SearchPass`] |
//! | Hard domain boundaries | [`ByDomain`] |
//! | Slope of regression, efficiency and weights | [`KrigingModel::estimate`], [`KrigingModel::weights`] |
//! | Cross-validation without refitting | [`KrigingModel::leave_out`] |
//!
//! The equations are those of Chilès and Delfiner, *Geostatistics: Modeling Spatial Uncertainty*.
//!
//! ```
//! use ndarray::array;
//! use orelab_core::{FittedRegressor, Regressor};
//! use orelab_geostat::kriging::Kriging;
//!
//! let kriging = Kriging::new().variogram("spherical(1, 50)".parse()?);
//! let model = kriging.fit(&array![[0.0, 0.0], [10.0, 0.0]], &array![2.0, 5.0])?;
//! let midway = model.predict(&array![[5.0, 0.0]])?;
//! assert!((midway.estimates()[0] - 3.5).abs() < 1e-12);
//! assert!(midway.variances.is_some());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod dense;
mod domains;
mod drift;
mod estimates;
mod lanes;
mod model;
mod moving;
mod neighbourhood;
mod parameters;
mod sites;
mod system;
#[cfg(test)]
mod tests;

pub use domains::{ByDomain, ByDomainModel};
pub use estimates::{Estimates, Weights};
pub use model::{KrigingModel, LeaveOut};
pub use neighbourhood::{Distance, MAX_SYSTEM, Neighbourhood, SearchPass};
pub use parameters::{Block, Duplicates, Kriging, Response, Trend};
pub use sites::CoincidentSamples;
