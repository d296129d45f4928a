use std::io;
use std::path::PathBuf;

/// What is wrong with the text of a header. [`Error::Header`] adds the file's name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages explain the fields")]
pub enum HeaderError {
    /// The text is of some other kind.
    #[error("this is not an ENVI header: it does not start with the word ENVI")]
    NotEnvi,
    /// The file is larger than [`MAX_HEADER_BYTES`](crate::MAX_HEADER_BYTES).
    #[error("a header may hold at most {} bytes", crate::MAX_HEADER_BYTES)]
    TooLong,
    /// A list has no end.
    #[error("line {line}: the brace after `{key}` is never closed")]
    Unclosed { key: String, line: usize },
    /// A key that has no safe default is absent or empty.
    #[error("the header has no `{key}`; add that line")]
    Missing { key: String },
    /// A value cannot be understood, or is not supported.
    #[error("`{key}` holds `{found}`; expected {expected}")]
    Invalid { key: String, found: String, expected: &'static str },
    /// A list does not have one entry per band.
    #[error("`{key}` lists {found} values for {expected} bands (commas part the values)")]
    Count { key: String, found: usize, expected: usize },
}

impl HeaderError {
    /// `key` holds `found`, which is not what is `expected`.
    pub fn invalid(key: &str, found: &str, expected: &'static str) -> Self {
        Self::Invalid { key: key.to_owned(), found: found.chars().take(60).collect(), expected }
    }
}

/// Why a data set cannot be opened.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages explain the fields")]
pub enum Error {
    /// A file cannot be read.
    #[error("{path}: {cause}")]
    Io { path: PathBuf, cause: io::Error },
    /// The header is faulty.
    #[error("{path}: {cause}")]
    Header { path: PathBuf, cause: HeaderError },
    /// A data file has no header beside it.
    #[error("{path}: no ENVI header of the same name (.hdr) lies beside it")]
    NoHeader { path: PathBuf },
    /// A header has no data file beside it.
    #[error("{path}: no data file of the same name lies beside this header; name the data file")]
    NoData { path: PathBuf },
    /// The header claims more than the data file holds.
    #[error(
        "{path}: the header describes {claimed} bytes but the file holds {found}; is it cut short?"
    )]
    Truncated { path: PathBuf, claimed: u128, found: u64 },
}
