//! Any estimator, fitted on the named columns of a table and applied to other tables or to spectra.
//!
//! [`TableFit`] chooses the columns, and gives a [`TableModel`] that remembers their names and
//! ranges. [`Recipe`] builds one of orelab's estimators from its name, as the command line does.

mod bands;
mod columns;
mod error;
mod fit;
mod model;
mod preparation;
mod recipe;

pub use columns::identifying_columns;
pub use error::{Error, Result};
pub use fit::{Fitted, TableFit};
pub use model::{Answers, ColumnRepairs, Predictor, TableModel};
pub use preparation::Preparation;
pub use recipe::{Recipe, Setting};
