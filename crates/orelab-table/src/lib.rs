//! Tables as people save them: delimited text, gzip, xlsx and GSLIB.
//!
//! [`Table::read`] finds the separator, the header and the decimal mark. Cells stay text until a
//! [`Column`] is asked for its numbers, in one of three ways:
//!
//! | Call | For | Blank, `-`, `NA` | `-99`, `<0.01`, `>10` |
//! |---|---|---|---|
//! | [`Column::numbers`] | Coordinates, depths | Error | -99, error, error |
//! | [`Column::optional_numbers`], [`Table::matrix`] | Spectra | NaN | -99, error, error |
//! | [`Column::assays`] | Grades, targets, features | NaN | NaN, 0.005, 10 |
//!
//! [`TableWriter`] writes tables that read back exactly.
//!
//! ```
//! use orelab_table::{AssayRules, ColumnNames, Role, Table};
//!
//! let saved = "Batch 12\n\nHole;Easting;Cu\n007;1000,5;<0,01\n008;1010;-99\n";
//! let table = Table::from_bytes("assays.csv", saved)?;
//! let names = ColumnNames::default();
//! assert_eq!(names.require(&table, Role::Hole)?.text(0), "007");
//! assert_eq!(names.require(&table, Role::X)?.numbers()?, [1000.5, 1010.0]);
//!
//! let copper = table.column("CU")?.assays(&AssayRules::default())?;
//! assert_eq!(copper.values[0], 0.005);
//! assert!(copper.values[1].is_nan());
//! assert_eq!((copper.repairs.below_detection, copper.repairs.missing_codes), (1, 1));
//! # Ok::<(), orelab_table::Error>(())
//! ```

mod assay;
mod atomic;
mod column;
mod concentration;
mod error;
mod extract;
mod formula;
mod number;
mod read;
mod reading;
mod roles;
mod segment;
mod table;
mod text;
mod units;
mod write;

pub use assay::{AssayRules, Assays, Negatives, Repairs};
pub use atomic::{AtomicFile, AtomicFolder};
pub use column::Column;
pub use error::{Error, Result};
pub use number::{Decimal, is_missing, parse_number};
pub use orelab_core::LengthUnit;
pub use read::{Header, Reader, Separator};
pub use roles::{ColumnNames, Role};
pub use table::{Note, Table, nearest_name};
pub use text::{decode_text, read_text};
pub use units::length_unit_in;
pub use write::{Cells, TableWriter, write_table};
