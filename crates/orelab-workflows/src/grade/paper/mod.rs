//! The five models and the tables of the paper on iron grades that [`Method::Paper`] follows.
//!
//! [`Method::Paper`]: super::Method::Paper

mod models;
mod tables;

pub use models::{Candidate, PaperKriging, search_space};
pub use tables::{Statistics, Tables};
