//! ENVI headers and raw sample layouts, shared by image cubes and spectral libraries.
//!
//! An ENVI data set is two files: a text [`Header`], and bare numbers whose [`Layout`] the header
//! describes. [`Dataset::open`] takes either file, and a [`Decoder`] turns the bytes into values.
//!
//! ```
//! use orelab_envi::{DataType, Dataset, Header, Layout};
//!
//! let folder = tempfile::tempdir()?;
//! let mut header = Header::new(&Layout::new(2, 1, 1, DataType::U8));
//! header.set("file type", "ENVI Spectral Library").set("reflectance scale factor", 100);
//! header.set("wavelength units", "Micrometers").set_list("wavelength", [2.2, 2.3]);
//! std::fs::write(folder.path().join("clay.hdr"), header.to_string())?;
//! std::fs::write(folder.path().join("clay.sli"), [40, 55])?;
//!
//! let library = Dataset::open(folder.path().join("clay.sli"))?;
//! assert_eq!(library.header.wavelengths_nm()?, Some(vec![2200.0, 2300.0]));
//! let mut values = [0.0; 2];
//! library.header.decoder()?.decode(&std::fs::read(&library.data_path)?, &mut values);
//! assert_eq!(values, [0.4, 0.55]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bands;
mod dataset;
mod decode;
mod error;
mod header;
mod layout;

pub use dataset::{Dataset, find_data, find_header};
pub use decode::{ByteOrder, DataType, Decoder};
pub use error::{Error, HeaderError};
pub use header::{Header, MAX_HEADER_BYTES};
pub use layout::{Interleave, Layout};
