//! Runs the `orelab` command in a process of its own. This program stands in for it, so that it is
//! always the same build as the library, and can tell its own peak memory.

use std::process::{Command, ExitCode};

use anyhow::{Result, ensure};

use crate::inputs::Inputs;
use crate::referee;

const STAND_IN: &str = "ORELAB_BENCHES_STAND_IN";
const STATUS_FILE: &str = "/proc/self/status";

pub fn is_this_process() -> bool {
    std::env::var_os(STAND_IN).is_some()
}

pub fn stand_in() -> Result<ExitCode> {
    let code = orelab_cli::main();
    // Only Linux has the file.
    eprint!("{}", std::fs::read_to_string(STATUS_FILE).unwrap_or_default());
    Ok(code)
}

/// Runs `orelab WORDS` in the job's folder, on as many threads as the current pool has.
pub fn orelab(inputs: &Inputs, words: &str) -> Result<()> {
    let output = Command::new(std::env::current_exe()?)
        .args(words.split_whitespace())
        .args(["--quiet", "--threads", &rayon::current_num_threads().to_string()])
        .env(STAND_IN, "1")
        .current_dir(inputs.path("."))
        .output()?;
    let messages = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "orelab {words}: {}", messages.lines().next().unwrap_or(""));
    let peak = messages.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
    referee::note_peak(peak.and_then(|kib| kib.trim().parse().ok()).map(|kib: u64| kib << 10));
    Ok(())
}
