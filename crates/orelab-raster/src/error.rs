use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

/// The result of reading or writing an image.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an image cannot be read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages explain the fields")]
pub enum Error {
    /// The system refused.
    #[error("{path}: {cause}")]
    Io { path: PathBuf, cause: io::Error },
    /// An ENVI header is faulty, or does not match its data.
    #[error(transparent)]
    Envi(#[from] orelab_envi::Error),
    /// An input is damaged, past a limit, or of a kind that is not read.
    #[error("{path}: {reason}")]
    Unreadable { path: PathBuf, reason: String },
    /// An output cannot be written as asked.
    #[error("cannot write {path}: {reason}")]
    Unwritable { path: PathBuf, reason: String },
    /// The caller asked for something that the image does not have.
    #[error("{path}: {reason}")]
    Request { path: PathBuf, reason: String },
    /// The monitor asked to stop.
    #[error(transparent)]
    Cancelled(#[from] orelab_core::Cancelled),
}

impl Error {
    pub(crate) fn io(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Io { path: path.into(), cause }
    }

    pub(crate) fn unreadable(path: &Path, reason: impl Display) -> Self {
        Self::Unreadable { path: path.into(), reason: reason.to_string() }
    }

    pub(crate) fn unwritable(path: &Path, reason: impl Display) -> Self {
        Self::Unwritable { path: path.into(), reason: reason.to_string() }
    }
}
