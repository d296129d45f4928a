use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// An output that appears whole or not at all.
///
/// Bytes go to a temporary file beside the destination, which [`commit`](Self::commit) renames.
/// Dropping it instead leaves an earlier file of that name as it was. Writes are not buffered.
///
/// ```
/// use std::io::Write;
/// use orelab_table::AtomicFile;
///
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("blocks.csv");
/// let mut file = AtomicFile::create(&path)?;
/// file.write_all(b"x,y\n")?;
/// assert!(!path.exists());
/// file.commit()?;
/// assert_eq!(std::fs::read(&path)?, b"x,y\n");
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Debug)]
pub struct AtomicFile {
    temporary: NamedTempFile,
    destination: PathBuf,
}

impl AtomicFile {
    /// Starts writing `path`. A link is followed, and an earlier file's permissions are kept.
    ///
    /// # Errors
    /// If the folder is missing or read-only, or `path` is something other than a file.
    pub fn create(path: impl AsRef<Path>) -> io::Result<Self> {
        let destination = path.as_ref().canonicalize().or_else(|_| std::path::absolute(&path))?;
        let earlier = destination.metadata().ok();
        if earlier.as_ref().is_some_and(|earlier| !earlier.is_file()) {
            return Err(io::Error::other("it is a folder or a device, not a file"));
        }
        // `File::create_new` honours the umask, where tempfile's own files are private.
        let temporary = tempfile::Builder::new()
            .prefix(super::PREFIX)
            .make_in(destination.parent().unwrap_or(&destination), |path| File::create_new(path))?;
        if let Some(earlier) = earlier {
            temporary.as_file().set_permissions(earlier.permissions())?;
        }
        Ok(Self { temporary, destination })
    }

    /// The temporary file, for writers that seek.
    pub fn as_file(&self) -> &File {
        self.temporary.as_file()
    }

    /// Puts the file in place, replacing an earlier one.
    ///
    /// # Errors
    /// If the rename fails.
    pub fn commit(self) -> io::Result<()> {
        self.temporary.persist(&self.destination).map(drop).map_err(|failure| failure.error)
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.temporary.as_file_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.temporary.as_file_mut().flush()
    }
}
