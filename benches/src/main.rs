//! Races orelab against its rivals on the same numbers, and prints time, quality and ratio.
//!
//! `rivals/run.py` writes each job's input and times the rivals; this side reads that input.

mod inputs;
mod jobs;
mod rivals;

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::Parser;

use crate::inputs::Inputs;
use crate::jobs::{Job, Run};
use crate::rivals::{Rivals, Timing};

/// Races orelab against its rivals on the same numbers
#[derive(Parser)]
struct Args {
    /// Jobs to run, or the start of their names with a `*` [default: all]
    jobs: Vec<String>,
    /// Multiplies the size of each input
    #[arg(long, default_value_t = 1.0)]
    scale: f64,
    /// Seed of the inputs
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// A Python that has rivals/requirements.txt [default: one installed under target/]
    #[arg(long, env = "ORELAB_RIVALS_PYTHON")]
    python: Option<PathBuf>,
    /// Keep the inputs in this folder, and reuse the rivals' times if they are already there
    #[arg(long)]
    keep: Option<PathBuf>,
}

impl Args {
    fn chosen_jobs(&self) -> Result<Vec<Job>> {
        let matches = |pattern: &String, job: &Job| match pattern.strip_suffix('*') {
            Some(start) => job.name.starts_with(start),
            None => job.name == pattern,
        };
        let mut jobs = jobs::all();
        for pattern in &self.jobs {
            let names: Vec<_> = jobs.iter().map(|job| job.name).collect();
            let known = jobs.iter().any(|job| matches(pattern, job));
            ensure!(known, "no job is named {pattern}; the jobs are {}", names.join(", "));
        }
        jobs.retain(|job| self.jobs.is_empty() || self.jobs.iter().any(|name| matches(name, job)));
        Ok(jobs)
    }
}

/// The best of two to four runs, by the same rule as the rivals'.
fn best_time(mut run: Run) -> Result<Timing> {
    let (mut times, mut quality) = (Vec::new(), f64::NAN);
    while times.len() < 2 || (times.len() < 4 && times.iter().sum::<f64>() < 10.0) {
        let start = Instant::now();
        quality = run()?;
        times.push(start.elapsed().as_secs_f64());
    }
    let seconds = times.into_iter().fold(f64::INFINITY, f64::min);
    Ok(Timing { tool: "orelab".to_owned(), seconds, quality })
}

fn main() -> Result<()> {
    let args = Args::parse();
    let jobs = args.chosen_jobs()?;
    let rivals = Rivals::new(args.python.clone(), args.seed, args.scale)?;
    println!("{:<22} {:<12} {:>9} {:>18} {:>8}", "job", "tool", "seconds", "quality", "ratio");
    for job in jobs {
        let scratch = tempfile::tempdir()?;
        let root = args.keep.as_deref().unwrap_or(scratch.path());
        let folder = root.join(format!("{}-{}-{}", job.name, args.seed, args.scale));
        let theirs = rivals.race(job.name, &folder)?;
        let ours = best_time((job.prepare)(&Inputs::new(folder))?)?;
        let fastest = theirs.iter().map(|rival| rival.seconds).fold(f64::INFINITY, f64::min);
        let row = |Timing { tool, seconds, quality }: &Timing| {
            format!("{:<22} {tool:<12} {seconds:>9.4} {quality:>18.10e}", job.name)
        };
        theirs.iter().for_each(|rival| println!("{}", row(rival)));
        println!("{} {:>7.1}x", row(&ours), fastest / ours.seconds);
    }
    Ok(())
}
