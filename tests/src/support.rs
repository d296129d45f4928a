//! Finding the real data, and running the command.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

/// A file or folder of the real data, which lie in `ORELAB_TEST_DATA` or `../shared/data`.
pub fn data(relative: &str) -> PathBuf {
    let beside = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/data");
    let root = std::env::var_os("ORELAB_TEST_DATA").map_or_else(beside, PathBuf::from);
    assert!(root.is_dir(), "no real data in {}: set ORELAB_TEST_DATA", root.display());
    root.join(relative)
}

/// An empty folder in which to run `orelab`.
pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// Runs a command line that must succeed, and returns its standard error.
    ///
    /// The line is split at spaces, except inside single quotes. A word that starts with `data/`
    /// names the real data.
    #[track_caller]
    pub fn run(&self, line: &str) -> String {
        self.exits_with(0, line)
    }

    /// Runs a command line that must end with `status`, and returns its standard error.
    #[track_caller]
    pub fn exits_with(&self, status: i32, line: &str) -> String {
        let words = line.split('\'').enumerate().flat_map(|(index, part)| {
            if index % 2 == 1 { vec![part] } else { part.split_whitespace().collect() }
        });
        let arguments = words.map(|word| match word.strip_prefix("data/") {
            Some(relative) => data(relative).into_os_string(),
            None => OsStr::new(word).to_owned(),
        });
        let mut command = Command::new(env!("CARGO_BIN_EXE_orelab-under-test"));
        let output = command.args(arguments).current_dir(self.0.path()).output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
        assert_eq!(output.status.code(), Some(status), "orelab {line}\n{stderr}");
        stderr
    }
}
