//! Installs and runs the rivals' script.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

#[derive(serde::Deserialize)]
pub struct Timing {
    pub tool: String,
    pub seconds: f64,
    pub quality: f64,
}

pub struct Rivals {
    python: PathBuf,
    seed: u64,
    scale: f64,
}

fn in_package(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

fn run(command: &mut Command) -> Result<()> {
    let status = command.stdout(std::io::stderr()).status().context(format!("{command:?}"))?;
    ensure!(status.success(), "{command:?} ended with {status}");
    Ok(())
}

fn install() -> Result<PathBuf> {
    let environment = in_package("../target/rivals");
    let python = environment.join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" });
    if !python.exists() {
        eprintln!("installing the rivals under target/rivals");
        run(Command::new("python3").args(["-m", "venv"]).arg(&environment))?;
    }
    let requirements = in_package("rivals/requirements.txt");
    run(Command::new(&python).args(["-m", "pip", "install", "--quiet", "-r"]).arg(requirements))?;
    Ok(python)
}

impl Rivals {
    pub fn new(python: Option<PathBuf>, seed: u64, scale: f64) -> Result<Self> {
        Ok(Self { python: python.map_or_else(install, Ok)?, seed, scale })
    }

    /// Writes the job's input into `folder` and times each rival on it.
    pub fn race(&self, job: &str, folder: &Path) -> Result<Vec<Timing>> {
        let timings = folder.join("timings.json");
        if !timings.exists() {
            run(Command::new(&self.python)
                .arg(in_package("rivals/run.py"))
                .arg(job)
                .arg(folder)
                .args(["--seed", &self.seed.to_string(), "--scale", &self.scale.to_string()])
                // These would pin NumPy to older, slower kernels.
                .env_remove("OPENBLAS_CORETYPE")
                .env_remove("OPENBLAS_L2_SIZE"))?;
        }
        Ok(serde_json::from_slice(&fs::read(timings)?)?)
    }
}
