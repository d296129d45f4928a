//! Faults in the intervals down a hole.

use rayon::prelude::*;

use crate::{DEPTH_TOLERANCE, Drillholes, Fault, Finding, Hole, Interval, Intervals};

const OVERLONG_FACTOR: f64 = 10.0;

/// Hole lengths are often rounded more coarsely than intervals.
const HOLE_LENGTH_TOLERANCE: f64 = 0.05;

/// Two assays of two digits each agree by chance now and then. More digits than that do not.
const COPIED_DIGITS: u32 = 5;

impl Drillholes {
    /// Lists gaps, overlaps, duplicates, overlong intervals and copied grades, hole by hole.
    ///
    /// ```
    /// use orelab_drillhole::{Drillholes, Fault, Hole, Intervals, Trajectory};
    ///
    /// let hole = Hole::new("A", Trajectory::from_survey([0.0; 3], &[])?);
    /// let table = Intervals::new("assays", [(0, 0.0, 2.0), (0, 1.5, 3.0)]).with_assay("Cu", [1.0, 2.0]);
    /// let findings = Drillholes::new(vec![hole], vec![table])?.check();
    /// assert_eq!((findings[0].fault, findings[0].line), (Fault::Overlap, 2));
    /// # Ok::<(), orelab_drillhole::Error>(())
    /// ```
    pub fn check(&self) -> Vec<Finding> {
        let medians: Vec<_> = self.tables().iter().map(median_sample_length).collect();
        let check_hole = |(index, hole): (usize, &Hole)| {
            let mut findings = Vec::new();
            for ((table, rows), &median) in self.rows_in(index).zip(&medians) {
                let mut check = Check { table, rows, hole, findings: &mut findings };
                check.continuity();
                check.lengths(median);
                check.copies();
            }
            findings
        };
        self.holes().par_iter().enumerate().flat_map_iter(check_hole).collect()
    }
}

fn median_sample_length(table: &Intervals) -> f64 {
    let samples = table.rows.iter().enumerate().filter(|(row, _)| table.is_assayed(*row));
    median(samples.map(|(_, row)| row.to - row.from).collect())
}

/// The lower median, or NaN of nothing.
pub(crate) fn median(mut values: Vec<f64>) -> f64 {
    match values.len() {
        0 => f64::NAN,
        count => *values.select_nth_unstable_by((count - 1) / 2, f64::total_cmp).1,
    }
}

/// One table's rows in one hole, from the top down.
struct Check<'a> {
    table: &'a Intervals,
    rows: &'a [usize],
    hole: &'a Hole,
    findings: &'a mut Vec<Finding>,
}

impl Check<'_> {
    fn report(&mut self, fault: Fault, line: usize, detail: String) {
        self.findings.push(Finding::new(fault, &self.table.name, line, &self.hole.name, detail));
    }

    fn continuity(&mut self) {
        let (mut covered_to, mut previous, mut deepest) = (f64::NAN, None, None::<Interval>);
        for &row in self.rows {
            let this @ Interval { from, to, line, .. } = self.table.rows[row];
            if from > covered_to + DEPTH_TOLERANCE {
                self.report(Fault::Gap, line, format!("nothing from {covered_to} to {from}"));
            }
            covered_to = covered_to.max(to);
            // A row with nothing in it, such as an excluded one, cannot contradict another.
            if self.table.is_blank(row) {
                continue;
            }
            if let Some(twin) = previous.replace(this).filter(|p| (p.from, p.to) == (from, to)) {
                let detail = format!("{from} to {to} is also on line {}", twin.line);
                self.report(Fault::DuplicateInterval, line, detail);
            } else if let Some(above) = deepest.filter(|above| from < above.to - DEPTH_TOLERANCE) {
                let detail =
                    format!("starts at {from}, but line {} ends at {}", above.line, above.to);
                self.report(Fault::Overlap, line, detail);
            }
            deepest = deepest.filter(|above| above.to >= to).or(Some(this));
        }
    }

    fn lengths(&mut self, median: f64) {
        for &row in self.rows {
            let Interval { from, to, line, .. } = self.table.rows[row];
            if to - from > OVERLONG_FACTOR * median && self.table.is_assayed(row) {
                let detail = format!("{from} to {to}, where the median length is {median:.2}");
                self.report(Fault::OverlongInterval, line, detail);
            }
            if let Some(end) = self.hole.length.filter(|end| to > end + HOLE_LENGTH_TOLERANCE) {
                self.report(Fault::BeyondHole, line, format!("ends at {to}, the hole at {end}"));
            }
        }
    }

    /// Finds runs of rows whose first two assays are the same.
    fn copies(&mut self) {
        let table = self.table;
        let leading = |row: usize| {
            let values = table.assays.iter().map(move |assay| (&assay.name, assay.values[row]));
            values.filter(|(_, value)| !value.is_nan()).take(2)
        };
        let values = |row| leading(row).map(|(_, value)| value);
        let repeats = |&a: &usize, &b: &usize| {
            table.rows[a].from < table.rows[b].from && values(a).eq(values(b))
        };
        for run in self.rows.chunk_by(repeats).filter(|run| run.len() > 1) {
            // A single digit is most often a detection limit, which repeats honestly.
            let digits: u32 =
                values(run[0]).map(significant_digits).filter(|&count| count > 1).sum();
            if let Some((name, value)) = leading(run[0]).next()
                && digits as usize * (run.len() - 1) >= COPIED_DIGITS as usize
            {
                let (first, last) = (table.rows[run[0]], table.rows[run[run.len() - 1]]);
                let detail = format!(
                    "{name} is {value} in {} intervals, from {} to {}",
                    run.len(),
                    first.from,
                    last.to
                );
                self.report(Fault::CopiedGrades, table.rows[run[1]].line, detail);
            }
        }
    }
}

/// Up to six, since many databases hold single-precision values such as 0.0299999993.
fn significant_digits(value: f64) -> u32 {
    let scaled = (value.abs() / 10_f64.powf(value.abs().log10().floor() - 5.0)).round() as u32;
    (0..6).find(|zeros| !scaled.is_multiple_of(10_u32.pow(zeros + 1))).map_or(1, |zeros| 6 - zeros)
}
