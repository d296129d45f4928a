//! Installs and runs the rivals' script.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::Args;
use crate::inputs::Inputs;

/// The last file that the script writes.
const TIMINGS: &str = "timings.json";

#[derive(serde::Deserialize)]
pub struct Timing {
    pub tool: String,
    pub seconds: f64,
    pub quality: f64,
}

pub struct Rivals<'a> {
    python: PathBuf,
    args: &'a Args,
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

impl<'a> Rivals<'a> {
    pub fn new(args: &'a Args) -> Result<Self> {
        Ok(Self { python: args.python.clone().map_or_else(install, Ok)?, args })
    }

    /// The job's input, and each rival's time on it.
    pub fn race(&self, job: &str, seed: u64, scale: f64) -> Result<(Inputs, Vec<Timing>)> {
        let rivals = if self.args.slow_rivals { "all" } else { "fast" };
        let inputs = self.script(job, seed, scale, rivals)?;
        let timings = serde_json::from_slice(&fs::read(inputs.path(TIMINGS))?)?;
        Ok((inputs, timings))
    }

    /// The input alone.
    pub fn inputs(&self, job: &str, seed: u64, scale: f64) -> Result<Inputs> {
        self.script(job, seed, scale, "none")
    }

    fn script(&self, job: &str, seed: u64, scale: f64, rivals: &str) -> Result<Inputs> {
        let real = self.args.real.then_some("--real");
        let without: String = self.args.without.iter().map(|tool| format!("--no-{tool}")).collect();
        let name = format!("{job}-{seed}-{scale}-{rivals}{}{without}", real.unwrap_or_default());
        let inputs = Inputs::new(self.args.keep.as_deref(), &name)?;
        if !inputs.path(TIMINGS).exists() {
            run(Command::new(&self.python)
                .arg(in_package("rivals/run.py"))
                .arg(job)
                .arg(inputs.path("."))
                .args(["--seed", &seed.to_string(), "--scale", &scale.to_string()])
                .args(["--rivals", rivals].into_iter().chain(real))
                .args(self.args.without.iter().flat_map(|tool| ["--without", tool]))
                // These would pin NumPy to older, slower kernels.
                .env_remove("OPENBLAS_CORETYPE")
                .env_remove("OPENBLAS_L2_SIZE"))?;
        }
        Ok(inputs)
    }
}
