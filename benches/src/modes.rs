//! What is measured of each job, and how it is printed.

use std::path::Path;

use anyhow::{Result, ensure};
use orelab::report::{Mark, Plot};

use crate::Args;
use crate::inputs::Inputs;
use crate::jobs::{GOALS, Job};
use crate::referee::{Lap, best_lap, fingerprint};
use crate::rivals::{Rivals, Timing};

fn time(job: &Job, inputs: &Inputs) -> Result<Lap> {
    best_lap(&mut (job.prepare)(inputs)?)
}

pub fn race(jobs: &[Job], rivals: &Rivals, args: &Args) -> Result<()> {
    println!("{:<22} {:<12} {:>10} {:>18} {:>8}", "job", "tool", "seconds", "quality", "ratio");
    let mut ratios = Vec::new();
    for job in jobs {
        let heat = |&seed: &u64| {
            let (inputs, mut timings) = rivals.race(job.name, seed, args.scale)?;
            let Lap { seconds, quality, .. } = time(job, &inputs)?;
            timings.push(Timing { tool: "orelab".to_owned(), seconds, quality });
            Ok(timings)
        };
        let heats = args.seed.iter().map(heat).collect::<Result<Vec<_>>>()?;
        let mut fastest = f64::NAN;
        for (index, Timing { tool, .. }) in heats[0].iter().enumerate() {
            let mean = |of: fn(&Timing) -> f64| {
                heats.iter().map(|heat| of(&heat[index])).sum::<f64>() / heats.len() as f64
            };
            let (seconds, quality) = (mean(|timing| timing.seconds), mean(|timing| timing.quality));
            print!("{:<22} {tool:<12} {seconds:>10.6} {quality:>18.10e}", job.name);
            if tool == "orelab" {
                ratios.push(fastest / seconds);
                print!(" {:>7.1}x", fastest / seconds);
            }
            println!();
            fastest = fastest.min(seconds);
        }
    }
    args.chart.as_ref().map_or(Ok(()), |path| chart(path, jobs, &ratios))
}

fn chart(path: &Path, jobs: &[Job], ratios: &[f64]) -> Result<()> {
    let names = || jobs.iter().map(|job| job.name);
    let goal = |name| GOALS.iter().find(|goal| goal.0 == name).map_or(2.0, |goal| goal.1);
    let plot = Plot::new("orelab against the fastest rival")
        .x("The rival's time over orelab's")
        .with(Mark::bars(names(), ratios).name("Measured"))
        .with(Mark::bars(names(), Vec::from_iter(names().map(goal))).name("Goal"))
        .width(720);
    Ok(std::fs::write(path, plot.to_svg()?)?)
}

pub fn threads(jobs: &[Job], rivals: &Rivals, args: &Args) -> Result<()> {
    println!("{:<22} {:>10} {:>10} {:>8}  results", "job", "1 thread", "2 threads", "gain");
    let mut differing = Vec::new();
    for job in jobs {
        let inputs = rivals.inputs(job.name, args.seed[0], args.scale)?;
        let on = |threads| -> Result<_> {
            rayon::ThreadPoolBuilder::new().num_threads(threads).build()?.install(|| {
                let mut run = (job.prepare)(&inputs)?;
                Ok((fingerprint(&mut run)?, best_lap(&mut run)?.seconds))
            })
        };
        let ((first, one), (second, two)) = (on(1)?, on(2)?);
        let results = if first == second { "identical" } else { "differ" };
        println!("{:<22} {one:>10.4} {two:>10.4} {:>7.2}x  {results}", job.name, one / two);
        differing.extend((first != second).then_some(job.name));
    }
    ensure!(differing.is_empty(), "results depend on the threads in {}", differing.join(", "));
    Ok(())
}

pub fn growth(jobs: &[Job], rivals: &Rivals, args: &Args) -> Result<()> {
    println!("{:<22} {:>10} {:>10} {:>8} {:>8}", "job", "a tenth", "all", "growth", "peak MB");
    for job in jobs {
        let at = |scale| time(job, &rivals.inputs(job.name, args.seed[0], scale)?);
        let (tenth, Lap { seconds, peak_bytes, .. }) =
            (at(args.scale / 10.0)?.seconds, at(args.scale)?);
        let peak = peak_bytes.map(|bytes| (bytes / 1_000_000).to_string()).unwrap_or_default();
        println!(
            "{:<22} {tenth:>10.4} {seconds:>10.4} {:>7.1}x {peak:>8}",
            job.name,
            seconds / tenth
        );
    }
    Ok(())
}
