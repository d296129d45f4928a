//! Every workflow, run on simulated data that the library makes. It needs no file and no network.
//!
//! The inputs are written beside the results, to try the command line on.

mod calibration;
mod core_to_blocks;
mod mapping;
mod reports;
mod spectra;

use std::path::{Path, PathBuf};

use orelab_core::{Error, Monitor};
use orelab_report::Page;
use orelab_table::AtomicFolder;

/// The steps have an error type each, and the demo has nothing to add to any of them.
type Step<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// What the demo did.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Demo {
    /// A sentence on each workflow, with its error against the simulated truth.
    pub outcomes: Vec<String>,
    /// The page that shows and links it all.
    pub index: PathBuf,
}

/// Where one workflow puts its files and its part of the index page.
struct Stage<'a> {
    folder: &'a Path,
    seed: u64,
    monitor: Monitor<'a>,
    page: Page,
    outcomes: Vec<String>,
}

/// Runs the demo into `folder`, which is created if need be.
///
/// # Errors
/// If a file cannot be written, or on cancellation.
pub fn run(folder: impl AsRef<Path>, seed: u64, monitor: Monitor<'_>) -> Result<Demo, Error> {
    let run = || -> Step<Demo> {
        let (index, files) = (folder.as_ref().join("index.html"), AtomicFolder::create(&folder)?);
        let folder = files.path();
        let mut page = Page::new("orelab on simulated data");
        page.notice(
            "Every spectrum, hole and grade here is simulated. None describes a real deposit.",
        );
        let mut stage = Stage { folder, seed, monitor, page, outcomes: Vec::new() };
        spectra::to_proportions(&mut stage)?;
        core_to_blocks::run(&mut stage)?;
        reports::comparison(&mut stage)?;
        reports::calibration(&mut stage)?;
        mapping::run(&mut stage)?;

        files.write("index.html", stage.page.to_html()?)?;
        let outcomes = stage.outcomes;
        files.commit()?;
        Ok(Demo { outcomes, index })
    };
    run().map_err(Error::other)
}

impl Stage<'_> {
    fn subfolder(&self, name: &str) -> Step<PathBuf> {
        let folder = self.folder.join(name);
        std::fs::create_dir(&folder)?;
        Ok(folder)
    }

    /// Opens a section of the page with what was found.
    fn report(&mut self, heading: &str, outcome: String) -> &mut Page {
        self.page.section(heading).text(&outcome);
        self.outcomes.push(outcome);
        &mut self.page
    }
}
