//! One module per command.

pub mod calibrate;
pub mod compare;
pub mod composite;
pub mod convert;
pub mod demo;
pub mod domain;
pub mod features;
pub mod fit;
pub mod iron;
pub mod krige;
pub mod predict;
pub mod variogram;
