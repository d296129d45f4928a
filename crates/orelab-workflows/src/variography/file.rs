//! A saved variogram is its text, so it can be read and edited.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use orelab_geostat::variography::{SpecError, Variogram};
use orelab_table::{AtomicFile, read_text};

/// Far more than the text of any model.
const MAX_BYTES: u64 = 1 << 20;

/// Why a variogram could not be loaded or saved.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file could not be read.
    #[error(
        "cannot read {}: {cause}. A variogram is a saved file, or text such as \
         'nugget(1) + spherical(9, 300)'",
        path.display()
    )]
    Read {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// The file could not be written.
    #[error("cannot write {}: {cause}", path.display())]
    Write {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// The file holds something else.
    #[error("{}: {cause}", path.display())]
    Content {
        /// The file.
        path: PathBuf,
        /// What is wrong with its text.
        cause: SpecError,
    },
    /// The text is not a variogram.
    #[error(transparent)]
    Text(#[from] SpecError),
}

/// The model in the file that `spec` names, or else the model that `spec` spells.
///
/// # Errors
/// If it is neither.
///
/// ```
/// use orelab_workflows::variography::{load, save};
///
/// let model = load("nugget(1) + spherical(9, 300)")?;
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("copper (oxide).txt");
/// save(&model, &path)?;
/// assert_eq!(load(&path)?, model);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn load(spec: impl AsRef<Path>) -> Result<Variogram, Error> {
    let path = spec.as_ref().to_owned();
    if let Some(text) = path.to_str().filter(|text| text.contains('(') && !path.exists()) {
        return Ok(text.parse()?);
    }
    match read_text(&path, MAX_BYTES) {
        Ok(text) => text.parse().map_err(|cause| Error::Content { path, cause }),
        Err(cause) => Err(Error::Read { path, cause }),
    }
}

/// Writes the model's text, whole or not at all.
///
/// # Errors
/// If the file cannot be written.
pub fn save(model: &Variogram, path: impl AsRef<Path>) -> Result<(), Error> {
    let write = || {
        let mut file = AtomicFile::create(&path)?;
        writeln!(file, "{model}")?;
        file.commit()
    };
    write().map_err(|cause| Error::Write { path: path.as_ref().to_owned(), cause })
}
