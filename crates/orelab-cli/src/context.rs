//! What every command shares: the seed, standard error, and the guard on outputs.

use std::fmt::{self, Display};
use std::ops::ControlFlow;
use std::path::Path;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use orelab::{Monitor, Progress};

/// A mistake in the arguments that the parser cannot see. The exit status is 2.
#[derive(Debug)]
pub struct BadUsage(pub String);

impl Display for BadUsage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for BadUsage {}

pub struct Context {
    pub seed: u64,
    quiet: bool,
}

impl Context {
    pub fn new(seed: u64, quiet: bool) -> Self {
        Self { seed, quiet }
    }

    /// Tells the user something, on standard error.
    pub fn note(&self, message: impl Display) {
        if !self.quiet {
            eprintln!("{message}");
        }
    }

    /// Runs `work`, whose size is not known, under a spinner, which is drawn only on a terminal.
    /// `work` can say how far it has come.
    pub fn with_spinner<T>(&self, doing: &str, work: impl FnOnce(&dyn Fn(String)) -> T) -> T {
        let spinner = if self.quiet { ProgressBar::hidden() } else { ProgressBar::new_spinner() };
        spinner.set_message(doing.to_owned());
        if !spinner.is_hidden() {
            spinner.enable_steady_tick(Duration::from_millis(200));
        }
        let result = work(&|done| spinner.set_message(format!("{doing}: {done}")));
        spinner.finish_and_clear();
        result
    }

    /// Runs `work` under a progress bar, which is drawn only on a terminal.
    pub fn with_progress<T>(&self, work: impl FnOnce(Monitor<'_>) -> T) -> T {
        let bar = if self.quiet { ProgressBar::hidden() } else { ProgressBar::no_length() };
        if bar.is_hidden() {
            return work(Monitor::default());
        }
        if let Ok(style) = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}") {
            bar.set_style(style);
        }
        let result = work(Monitor::new(&|progress: Progress| {
            bar.set_message(progress.stage);
            bar.set_length(progress.total);
            bar.set_position(progress.done);
            ControlFlow::Continue(())
        }));
        bar.finish_and_clear();
        result
    }
}

/// Refuses an output that is one of the inputs, under any name or link.
pub fn protect_inputs(
    output: &Path,
    inputs: impl IntoIterator<Item = impl AsRef<Path>>,
) -> anyhow::Result<()> {
    for input in inputs {
        // An output that does not exist yet cannot be opened, and is no input.
        let same = same_file::is_same_file(output, &input).unwrap_or(false);
        anyhow::ensure!(!same, "{} is an input: choose another output", output.display());
    }
    Ok(())
}
