//! The `orelab` command: arguments in, one library call, files out.

mod commands;
mod context;
mod image_input;
mod samples_input;
mod spectra_input;
mod table_input;

use std::num::NonZeroU16;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::context::Context;

/// From spectra and drillholes to mineral proportions, ore domains and block grades
#[derive(Parser)]
#[command(name = "orelab", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Threads to use [default: one per core]. Results do not depend on it
    #[arg(long, global = true, value_name = "N", help_heading = "General options")]
    threads: Option<NonZeroU16>,
    /// Seed of every random choice
    #[arg(long, global = true, value_name = "N", default_value_t = 0)]
    #[arg(help_heading = "General options")]
    seed: u64,
    /// Print no progress and no notes
    #[arg(long, short, global = true, help_heading = "General options")]
    quiet: bool,
}

#[derive(Subcommand)]
enum Command {
    Demo(commands::demo::Args),
    Convert(commands::convert::Args),
    Features(commands::features::Args),
    Iron(commands::iron::Args),
    Composite(commands::composite::Args),
    Domain(commands::domain::Args),
    Variogram(commands::variogram::Args),
    Krige(Box<commands::krige::Args>),
    Compare(Box<commands::compare::Args>),
    Calibrate(Box<commands::calibrate::Args>),
    Fit(commands::fit::Args),
    Predict(commands::predict::Args),
}

fn run(cli: Cli) -> anyhow::Result<()> {
    let threads = cli.threads.map_or(0, |threads| threads.get().into());
    rayon::ThreadPoolBuilder::new().num_threads(threads).build_global()?;
    let context = &Context::new(cli.seed, cli.quiet);
    match cli.command {
        Command::Demo(args) => args.run(context),
        Command::Convert(args) => args.run(context),
        Command::Features(args) => args.run(context),
        Command::Iron(args) => args.run(context),
        Command::Composite(args) => args.run(context),
        Command::Domain(args) => args.run(context),
        Command::Variogram(args) => args.run(context),
        Command::Krige(args) => args.run(context),
        Command::Compare(args) => args.run(context),
        Command::Calibrate(args) => args.run(context),
        Command::Fit(args) => args.run(context),
        Command::Predict(args) => args.run(context),
    }
}

/// Runs the command on the process's arguments: 0 is done, 1 bad input and 2 bad usage.
pub fn main() -> ExitCode {
    let Err(error) = run(Cli::parse()) else { return ExitCode::SUCCESS };
    eprintln!("error: {error:#}");
    ExitCode::from(if error.is::<context::BadUsage>() { 2 } else { 1 })
}
