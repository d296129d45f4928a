//! Files that wait for the rest of a job's output.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use orelab_table::{AtomicFile, Error, Result};

/// A file that is written but not yet in place, so that a later failure leaves the earlier one.
#[derive(Debug)]
pub(crate) struct Staged {
    path: PathBuf,
    file: AtomicFile,
}

impl Staged {
    pub fn new(path: PathBuf, content: impl AsRef<[u8]>) -> Result<Self> {
        let mut file = AtomicFile::create(&path).map_err(unwritable(&path))?;
        file.write_all(content.as_ref()).map_err(unwritable(&path))?;
        Ok(Self { path, file })
    }

    pub fn commit(self) -> Result<()> {
        self.file.commit().map_err(unwritable(&self.path))
    }
}

/// Makes an output folder, if it is not there.
pub(crate) fn create_folder(folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder).map_err(unwritable(folder))
}

fn unwritable(path: &Path) -> impl Fn(io::Error) -> Error {
    move |cause| Error::Write { file: path.display().to_string(), cause }
}
