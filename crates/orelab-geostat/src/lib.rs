//! Variograms, kriging, block models and spatial clustering.

pub mod blocks;
pub mod domaining;
pub mod kriging;
pub mod variography;
