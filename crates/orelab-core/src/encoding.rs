//! Models as bytes: MessagePack with named fields, which keeps every number exactly.
//!
//! A boxed model is a map from its kind name to its fields.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, Result};

/// Deeper than any real stack of pipelines, and shallow enough for a small thread stack.
const MAX_NESTING: usize = 64;

/// Encodes a model, or anything else that serialises.
///
/// # Errors
/// Whatever the value's own `Serialize` reports.
pub fn to_bytes<T: Serialize + ?Sized>(value: &T) -> Result<Vec<u8>> {
    rmp_serde::to_vec_named(value).map_err(Error::other)
}

/// Decodes what [`to_bytes`] wrote. Call `validate` on a model from a source you do not trust.
///
/// # Errors
/// [`Error::Damaged`] if the bytes are not a `T`, or name a kind that this program lacks.
///
/// ```
/// use orelab_core::encoding::{from_bytes, to_bytes};
///
/// assert_eq!(from_bytes::<Vec<f64>>(&to_bytes(&[0.1, 0.2])?)?, [0.1, 0.2]);
/// assert!(from_bytes::<Vec<f64>>(b"\x92").is_err());
/// # Ok::<(), orelab_core::Error>(())
/// ```
pub fn from_bytes<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let mut decoder = rmp_serde::Deserializer::from_read_ref(bytes);
    decoder.set_max_depth(MAX_NESTING);
    T::deserialize(&mut decoder).map_err(|error| Error::Damaged { reason: error.to_string() })
}
