//! What each table says about each hole, gathered under the hole's name.

use std::collections::{HashMap, HashSet};

use orelab_table::{Column, Table};

use super::surveys;
use crate::{DEPTH_TOLERANCE, Fault, Finding, Hole, Result, Station, Trajectory};

/// A row of a table.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub table: &'a Table,
    pub row: usize,
}

impl Source<'_> {
    pub fn line(self) -> usize {
        self.table.line(self.row)
    }
}

/// The table that a hole's stations come from. The first kind that a hole has is used.
#[derive(Clone, Copy)]
pub(super) enum Origin {
    Surveys,
    Intervals,
    Collars,
}

pub(super) struct Entry<'a> {
    pub name: &'a str,
    pub first_seen: Source<'a>,
    pub collar: Option<([f64; 3], Source<'a>)>,
    /// The collar as an interval table repeats it.
    pub carried_collar: Option<([f64; 3], Source<'a>)>,
    pub length: Option<f64>,
    /// For each [`Origin`].
    pub stations: [Vec<(Station, Source<'a>)>; 3],
    /// Depths and places that are already desurveyed.
    pub points: Vec<(f64, [f64; 3])>,
    pub has_intervals: bool,
}

#[derive(Default)]
pub(super) struct Register<'a> {
    pub entries: Vec<Entry<'a>>,
    pub findings: Vec<Finding>,
    by_name: HashMap<&'a str, usize>,
    by_lower_case: HashMap<String, usize>,
}

impl<'a> Register<'a> {
    pub fn report(&mut self, fault: Fault, hole: usize, at: Source<'_>, detail: String) {
        let name = self.entries[hole].name;
        self.findings.push(Finding::new(fault, at.table.file(), at.line(), name, detail));
    }

    /// The hole of each row. Names that differ only in letter case are one hole, unless
    /// `keep_case`. A row with no name must be `skipped`, and has no hole.
    pub fn identify(
        &mut self,
        column: Column<'a>,
        keep_case: bool,
        skipped: impl Fn(usize) -> bool,
    ) -> Result<Vec<Option<usize>>> {
        let names = column.labels()?;
        let mut holes = Vec::with_capacity(names.len());
        for run in names.chunk_by(|a, b| a == b) {
            let (name, row) = (run[0], holes.len());
            let source = Source { table: column.table(), row };
            if name.is_empty()
                && let Some(row) = (row..row + run.len()).find(|&row| !skipped(row))
            {
                return Err(column.error(row, "the row names no hole").into());
            }
            let hole = (!name.is_empty()).then(|| self.find_or_add(name, keep_case, source));
            holes.extend(std::iter::repeat_n(hole, run.len()));
        }
        Ok(holes)
    }

    fn find_or_add(&mut self, name: &'a str, keep_case: bool, source: Source<'a>) -> usize {
        if let Some(&hole) = self.by_name.get(name) {
            return hole;
        }
        let new = self.entries.len();
        let alike = *self.by_lower_case.entry(name.to_lowercase()).or_insert(new);
        let hole = if keep_case { new } else { alike };
        self.by_name.insert(name, hole);
        if hole != new {
            self.report(Fault::LetterCase, hole, source, format!("spelled {name:?}"));
            return hole;
        }
        self.entries.push(Entry {
            name,
            first_seen: source,
            collar: None,
            carried_collar: None,
            length: None,
            stations: Default::default(),
            points: Vec::new(),
            has_intervals: false,
        });
        hole
    }

    /// Desurveys the holes that have a place. Returns them, and each entry's index among them.
    pub fn place(&mut self) -> Result<(Vec<Hole>, Vec<Option<usize>>)> {
        let (mut holes, mut index) = (Vec::new(), Vec::new());
        for hole in 0..self.entries.len() {
            let trajectory = self.trajectory(hole)?;
            let Entry { name, length, first_seen, has_intervals, .. } = self.entries[hole];
            match trajectory {
                None => {
                    self.report(Fault::NoCollar, hole, first_seen, "it has no coordinates".into())
                }
                Some(_) if !has_intervals => {
                    self.report(
                        Fault::NoIntervals,
                        hole,
                        first_seen,
                        "it is in no interval table".into(),
                    );
                }
                Some(_) => {}
            }
            index.push(trajectory.is_some().then_some(holes.len()));
            holes.extend(trajectory.map(|trajectory| Hole {
                name: name.to_owned(),
                trajectory,
                length,
            }));
        }
        Ok((holes, index))
    }

    fn trajectory(&mut self, hole: usize) -> Result<Option<Trajectory>> {
        let entry = &mut self.entries[hole];
        let (collar, mut points) = (entry.collar, std::mem::take(&mut entry.points));
        let [surveyed, carried, at_collar] = std::mem::take(&mut entry.stations);
        let is_surveyed = !surveyed.is_empty() || !carried.is_empty();
        if !(points.is_empty() || is_surveyed && collar.is_some()) {
            points.sort_by(|a, b| a.0.total_cmp(&b.0));
            points.dedup_by(|below, above| below.0 - above.0 < DEPTH_TOLERANCE);
            return Trajectory::through(&points).map(Some);
        }
        let Some((place, source)) = collar else { return Ok(None) };
        let mut listed = if surveyed.is_empty() { carried } else { surveyed };
        if let Some(&at_collar) = at_collar.first() {
            surveys::start_at_collar(&mut listed, at_collar);
        }
        let stations = surveys::check(listed, hole, self);
        if stations.is_empty() {
            self.report(Fault::NoSurvey, hole, source, "it has no direction".into());
        }
        Trajectory::from_survey(place, &stations).map(Some)
    }

    /// Reports the first use of each spelling that was merged, from hole, row, spelling and class.
    pub fn report_spellings<'l>(
        &mut self,
        table: &Table,
        rows: impl Iterator<Item = (usize, usize, &'l str, &'l str)>,
    ) {
        let mut seen = HashSet::new();
        for (hole, row, spelled, label) in rows {
            if spelled != label && seen.insert(spelled) {
                let detail = format!("{spelled:?} is read as {label:?}");
                self.report(Fault::LetterCase, hole, Source { table, row }, detail);
            }
        }
    }
}
