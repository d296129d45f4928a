//! From a core's spectra to a zoned log.

mod report;
mod zones;

use std::collections::BTreeMap;
use std::path::Path;

use ndarray::Array2;
use orelab_spectra::Spectra;
use orelab_table::{AtomicFolder, Cells, TableWriter};
use serde::Serialize;
pub use zones::{Interval, Zoning};

use super::thinned::Thinned;
use super::{BoomerangMetrics, CoreSample, Endmembers, IronBoomerang, IronModel};
use super::{IronStatus, Mineral, ProportionTable, Result};
use crate::tally::Tally;

/// The most spectra in the report's scatter plots.
const PLOTTED: usize = 3000;
/// A larger depth is a mark for a missing one, as is a negative one.
const MAX_DEPTH: f64 = 1e7;

/// One hole's part of a log.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct HoleLog {
    /// The hole's name.
    pub name: String,
    /// Each whole metre that holds a spectrum, from the top down.
    pub metres: Vec<Interval>,
    /// Its zones, from the top down.
    pub zones: Vec<Interval>,
}

/// What a log found.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LogSummary {
    /// The statuses of the spectra.
    pub statuses: Tally,
    /// The spectra that have no depth, and so are in no metre.
    pub without_depth: usize,
    /// The holes, by name.
    pub holes: Vec<HoleLog>,
}

impl LogSummary {
    /// A line for the user, if some spectra have no depth.
    pub fn depth_note(&self) -> Option<String> {
        let count = self.without_depth;
        (count > 0).then(|| {
            format!(
                "{count} spectra have no depth, so they are in log.csv but in no metre or zone. A \
                 table gives depths in a column called depth."
            )
        })
    }
}

/// Sums of proportions, and their count.
type Sums = ([f64; 3], usize);

/// Writes a core's log to a folder, a set of spectra at a time: see [`FILES`](Self::FILES).
///
/// Memory grows with the metres, not with the spectra. Depths are taken as metres.
///
/// ```
/// use orelab_workflows::{iron::IronLog, simulate::IronOre};
///
/// let (core, folder) = (IronOre::new().members(1).core(4)?, tempfile::tempdir()?);
/// let summary = IronLog::of_core(core.spectra, folder.path(), "Simulated core")?;
/// assert_eq!(summary.holes[0].zones.len(), core.boundaries.len() + 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct IronLog<'a> {
    folder: AtomicFolder,
    name: String,
    model: &'a IronModel,
    zoning: Zoning,
    table: ProportionTable<'a>,
    /// By the name in lower case: its first spelling, and its metres.
    holes: BTreeMap<String, (String, BTreeMap<u32, Sums>)>,
    without_depth: usize,
    plotted: Thinned<(BoomerangMetrics, [f64; 3])>,
}

impl IronLog<'_> {
    /// The files written: a row per spectrum, per metre and per zone, and the report.
    pub const FILES: [&'static str; 4] = ["log.csv", "metres.csv", "zones.csv", "report.html"];

    /// The whole job for spectra in memory: picks endmembers from them, fits the default model,
    /// and writes the log.
    ///
    /// # Errors
    /// Those of [`CoreSample::add`], and of the other calls here.
    pub fn of_core(spectra: Spectra, folder: impl AsRef<Path>, name: &str) -> Result<LogSummary> {
        let mut sample = CoreSample::new();
        sample.add(&spectra)?;
        let model = IronBoomerang::new().fit(&sample.pick(Endmembers::default())?)?;
        let mut log = IronLog::create(folder, name, &model)?;
        log.add(spectra)?;
        log.finish()
    }
}

impl<'a> IronLog<'a> {
    /// Starts a log, whose files appear only when it is [finished](Self::finish). `name` heads the
    /// report, and is the hole of spectra that name none.
    ///
    /// # Errors
    /// If the folder cannot be made or written to.
    pub fn create(folder: impl AsRef<Path>, name: &str, model: &'a IronModel) -> Result<Self> {
        let folder = AtomicFolder::create(folder)?;
        let path = folder.path().join(Self::FILES[0]);
        Ok(Self {
            table: ProportionTable::with_columns(&path, model, &["hole", "depth"])?,
            folder,
            name: name.to_owned(),
            model,
            zoning: Zoning::default(),
            holes: BTreeMap::new(),
            without_depth: 0,
            plotted: Thinned::new(PLOTTED),
        })
    }

    /// How holes are divided into zones.
    pub fn zoning(self, zoning: Zoning) -> Self {
        Self { zoning, ..self }
    }

    /// Predicts a set of spectra, which may be in any order and from any holes.
    ///
    /// # Errors
    /// As [`ProportionTable::add`].
    pub fn add(&mut self, spectra: Spectra) -> Result<()> {
        let depths = spectra.depths().map_or_else(|| vec![f64::NAN; spectra.len()], Vec::from);
        let column = spectra.holes();
        let hole = |row| {
            let named = column.map(|holes| holes.text(row)).filter(|hole| !hole.is_empty());
            named.map_or_else(|| self.name.clone(), Into::into)
        };
        let holes: Vec<String> = (0..spectra.len()).map(hole).collect();
        let found = self.table.add_with(spectra, Some((&holes, &depths)))?;

        for (row, (hole, depth)) in holes.into_iter().zip(depths).enumerate() {
            let shares = [0, 1, 2].map(|at| found.proportions[[row, at]]);
            let status = found.statuses[row];
            if status.is_estimated() || status == IronStatus::Unresolved {
                self.plotted.offer(|| (found.metrics[row], shares));
            }
            if !(0.0..MAX_DEPTH).contains(&depth) {
                self.without_depth += 1;
                continue;
            }
            let (_, metres) =
                self.holes.entry(hole.to_lowercase()).or_insert((hole, BTreeMap::new()));
            let (sums, count) = metres.entry(depth as u32).or_default();
            if status.is_estimated() {
                (*sums, *count) = ([0, 1, 2].map(|at| sums[at] + shares[at]), *count + 1);
            }
        }
        Ok(())
    }

    /// Finds the zones, and puts the four files in place.
    ///
    /// # Errors
    /// As [`ProportionTable::finish`].
    pub fn finish(self) -> Result<LogSummary> {
        let metre = |(top, (sums, spectra)): (u32, Sums)| Interval {
            from: f64::from(top),
            to: f64::from(top) + 1.0,
            proportions: sums.map(|sum| sum / spectra as f64),
            spectra,
        };
        let hole = |(name, metres): (String, BTreeMap<u32, Sums>)| {
            let metres: Vec<_> = metres.into_iter().map(metre).collect();
            HoleLog { name, zones: self.zoning.zones(&metres), metres }
        };
        let holes = self.holes.into_values().map(hole).collect();
        let statuses = self.table.tally().clone();
        let summary = LogSummary { statuses, without_depth: self.without_depth, holes };

        let [_, metres, zones, _] = Self::FILES.map(|name| self.folder.path().join(name));
        let metres = interval_table(&metres, &summary.holes, |hole| &hole.metres)?;
        let zones = interval_table(&zones, &summary.holes, |hole| &hole.zones)?;
        let html =
            report::page(&self.name, self.model, &summary, &self.plotted.items)?.to_html()?;
        self.folder.write(Self::FILES[3], html)?;

        self.table.finish()?;
        metres.finish()?;
        zones.finish()?;
        self.folder.commit()?;
        Ok(summary)
    }
}

/// Every column after `to` is a proportion, so that the table composites as it is.
fn interval_table(
    path: &Path,
    holes: &[HoleLog],
    intervals: fn(&HoleLog) -> &Vec<Interval>,
) -> Result<TableWriter> {
    let names = [["hole", "from", "to"], Mineral::ALL.map(Mineral::as_str)].concat();
    let mut table = TableWriter::create(path, names)?;
    for hole in holes {
        let row =
            |&Interval { from, to, proportions: [a, b, c], .. }: &Interval| [from, to, a, b, c];
        let numbers = Array2::from(intervals(hole).iter().map(row).collect::<Vec<_>>());
        table.write(&[Cells::from_fn(numbers.nrows(), |_| &hole.name), Cells::matrix(&numbers)])?;
    }
    Ok(table)
}
