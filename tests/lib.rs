//! What the tests share with the manual's code samples, which are this crate's doc tests.

mod stand_ins;

use std::path::{Path, PathBuf};

pub use stand_ins::{enter_stand_ins, write_stand_ins};

include!(concat!(env!("OUT_DIR"), "/manual.rs"));

/// A file or folder of the real data, which lie in `ORELAB_TEST_DATA` or `../shared/data`.
///
/// # Panics
/// If there is no such folder.
pub fn data(relative: &str) -> PathBuf {
    let beside = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/data");
    let root = std::env::var_os("ORELAB_TEST_DATA").map_or_else(beside, PathBuf::from);
    assert!(root.is_dir(), "no real data in {}: set ORELAB_TEST_DATA", root.display());
    root.join(relative)
}
