//! Running the command.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::Command;

pub use orelab_tests::data;

pub const ORELAB: &str = env!("CARGO_BIN_EXE_orelab-under-test");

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
        let (found, stderr) = self.outcome(Command::new(ORELAB), line);
        assert_eq!(found, Some(status), "orelab {line}\n{stderr}");
        stderr
    }

    /// Runs a command line after some shell commands, such as `ulimit`. Returns its status, which
    /// is `None` if it was killed, and its standard error.
    pub fn after(&self, setup: &str, line: &str) -> (Option<i32>, String) {
        self.outcome(in_shell(setup, ORELAB), line)
    }

    fn outcome(&self, mut command: Command, line: &str) -> (Option<i32>, String) {
        let words = line.split('\'').enumerate().flat_map(|(index, part)| {
            if index % 2 == 1 { vec![part] } else { part.split_whitespace().collect() }
        });
        let arguments = words.map(|word| match word.strip_prefix("data/") {
            Some(relative) => data(relative).into_os_string(),
            None => OsStr::new(word).to_owned(),
        });
        let output = command.args(arguments).current_dir(self.0.path()).output().unwrap();
        (output.status.code(), String::from_utf8_lossy(&output.stderr).into_owned())
    }
}

/// A command that runs `program` after the shell commands in `setup`.
pub fn in_shell(setup: &str, program: impl AsRef<OsStr>) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("{setup} && exec \"$@\""), "sh"]).arg(program);
    shell
}
