//! Races orelab against its rivals on the same numbers, and prints time, quality and ratio.
//!
//! `rivals/run.py` writes each job's input and times the rivals; this side reads that input.

mod command;
mod floors;
mod inputs;
mod jobs;
mod modes;
mod referee;
mod rivals;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, ValueEnum};

use crate::rivals::Rivals;

/// Races orelab against its rivals on the same numbers
#[derive(Parser)]
struct Args {
    /// Jobs to run: names, the start of names with a `*`, or `headline` for the twelve that have
    /// goals [default: all but `scale_*`]
    jobs: Vec<String>,
    /// What to measure
    #[arg(long, value_enum, default_value_t = Mode::Race)]
    mode: Mode,
    /// Multiplies the size of each input
    #[arg(long, default_value_t = 1.0)]
    scale: f64,
    /// Seed of the inputs. A race on several, as in 0,1,2, gives the means
    #[arg(long, value_delimiter = ',', default_value = "0")]
    seed: Vec<u64>,
    /// Use measured data in the jobs that have some, which include the headline
    #[arg(long)]
    real: bool,
    /// Also time the rivals known to be several times slower than the fastest
    #[arg(long)]
    slow_rivals: bool,
    /// Leave out these rivals
    #[arg(long, value_delimiter = ',')]
    without: Vec<String>,
    /// Draw the ratios of a race in this SVG file
    #[arg(long)]
    chart: Option<PathBuf>,
    /// A Python that has rivals/requirements.txt [default: one installed under target/]
    #[arg(long, env = "ORELAB_RIVALS_PYTHON")]
    python: Option<PathBuf>,
    /// Keep the inputs in this folder, and reuse them and the rivals' times if they are there
    #[arg(long)]
    keep: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Mode {
    /// orelab's time against each rival's
    Race,
    /// Its time on one thread and on two. It fails if their results differ
    Threads,
    /// Its time on a tenth of the input and on all of it, and a command's peak memory
    Growth,
    /// The rates of memory and arithmetic that bound any program on this machine. It runs no job
    Floors,
}

fn main() -> Result<ExitCode> {
    if command::is_this_process() {
        return command::stand_in();
    }
    let args = Args::parse();
    let jobs = jobs::named(&args.jobs)?;
    match args.mode {
        Mode::Race => modes::race(&jobs, &Rivals::new(&args)?, &args)?,
        Mode::Threads => modes::threads(&jobs, &Rivals::new(&args)?, &args)?,
        Mode::Growth => modes::growth(&jobs, &Rivals::new(&args)?, &args)?,
        Mode::Floors => floors::print()?,
    }
    Ok(ExitCode::SUCCESS)
}
