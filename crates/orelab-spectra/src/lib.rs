//! Spectra, their instrument and library formats, sensors and resampling.
//!
//! [`Spectra`] is a set of spectra on one axis of nanometres. [`read`] takes any supported file, or
//! a folder of them, and a [`Reader`] adds units, selection and reading in chunks. A
//! [`Resampler`] takes spectra to the bands of a [`Sensor`], and a [`Conversion`] gathers files into
//! one table or library.
//!
//! The readers and writers are behind the default feature `files`.

mod axis;
mod column;
mod error;
#[cfg(feature = "files")]
mod formats;
mod quantity;
#[cfg(feature = "files")]
mod read;
mod resample;
mod spectra;
#[cfg(feature = "files")]
mod write;

pub use axis::{AxisUnit, OverlapMerge, require_ascending};
pub use column::{Column, ColumnValues};
pub use error::{Error, Result};
#[cfg(feature = "files")]
pub use orelab_envi::{Error as EnviError, HeaderError};
pub use quantity::{Quantity, Unit, could_be_fractions};
#[cfg(feature = "files")]
pub use read::{Chunks, Collection, MAX_VALUES, Note, Reader, Repair, Source, is_table, read};
pub use resample::{Band, Resampler, Response, RowWeight, Sensor};
pub use spectra::Spectra;
#[cfg(feature = "files")]
pub use write::{Conversion, Prepared, Written, write_library, write_table};
