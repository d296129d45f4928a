//! Outputs that appear whole or not at all.

mod file;
mod folder;

pub use file::AtomicFile;
pub use folder::AtomicFolder;

/// Starts the name of an output in the making, which hides it from readers of folders.
const PREFIX: &str = ".orelab-";
