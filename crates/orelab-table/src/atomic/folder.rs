use std::path::{Path, PathBuf};
use std::{fs, io};

use tempfile::TempDir;

use crate::{Error, Result};

/// A folder of outputs, none of which appears until all are written.
///
/// Files go to a hidden folder, from which [`commit`](Self::commit) moves them. Dropping it instead
/// leaves an earlier folder as it was, and makes no new one. Other files there are never touched.
///
/// ```
/// let scratch = tempfile::tempdir()?;
/// let destination = scratch.path().join("results");
/// let folder = orelab_table::AtomicFolder::create(&destination)?;
/// folder.write("scores.csv", "model,r2\n")?;
/// assert!(!destination.exists());
/// folder.commit()?;
/// assert!(destination.join("scores.csv").is_file());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct AtomicFolder {
    temporary: TempDir,
    destination: PathBuf,
}

impl AtomicFolder {
    /// Starts writing the folder `path`, which need not exist.
    ///
    /// # Errors
    /// If `path` is a file, or nothing can be written there.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        let destination = path.as_ref().to_owned();
        let start = || {
            // The nearest folder that exists is on the destination's disk, so files move by renaming.
            let absolute = std::path::absolute(&destination)?;
            let nearest = absolute.ancestors().find(|place| place.exists()).unwrap_or(&absolute);
            if !nearest.is_dir() {
                return Err(io::Error::other(format!("{} is not a folder", nearest.display())));
            }
            tempfile::Builder::new().prefix(super::PREFIX).tempdir_in(nearest)
        };
        Ok(Self { temporary: start().map_err(failure(&destination))?, destination })
    }

    /// Where to write the files, and any folders of them.
    pub fn path(&self) -> &Path {
        self.temporary.path()
    }

    /// Writes one file whole.
    ///
    /// # Errors
    /// If the disk refuses it.
    pub fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) -> Result<()> {
        let name = name.as_ref();
        fs::write(self.path().join(name), content).map_err(failure(&self.destination.join(name)))
    }

    /// Puts the files in place, replacing earlier ones and keeping their permissions.
    ///
    /// # Errors
    /// If a file would replace a folder, or the reverse, which is found before any is moved; or if
    /// a rename fails.
    pub fn commit(self) -> Result<()> {
        let mut moves = Vec::new();
        plan(self.path(), &self.destination, &mut moves).map_err(failure(&self.destination))?;
        moves.iter().try_for_each(|(from, to)| {
            let parent = to.parent().map_or(Ok(()), fs::create_dir_all);
            parent.and_then(|()| fs::rename(from, to)).map_err(failure(to))
        })
    }
}

/// Lists each file under `from` with its place under `to`.
fn plan(from: &Path, to: &Path, moves: &mut Vec<(PathBuf, PathBuf)>) -> io::Result<()> {
    for entry in from.read_dir()? {
        let entry = entry?;
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        match to.metadata() {
            Ok(earlier) if earlier.is_dir() != from.is_dir() => {
                return Err(io::Error::other(format!("{} is in the way", to.display())));
            }
            _ if from.is_dir() => plan(&from, &to, moves)?,
            Ok(earlier) => {
                fs::set_permissions(&from, earlier.permissions())?;
                moves.push((from, to));
            }
            Err(_) => moves.push((from, to)),
        }
    }
    Ok(())
}

fn failure(path: &Path) -> impl Fn(io::Error) -> Error {
    move |cause| Error::Write { file: path.display().to_string(), cause }
}
