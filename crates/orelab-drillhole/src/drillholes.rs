use rayon::prelude::*;
use serde::Serialize;

use crate::{Error, Intervals, Result, Trajectory};

/// One drillhole.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Hole {
    /// Its name.
    pub name: String,
    /// Its path.
    pub trajectory: Trajectory,
    /// Its drilled length, where that is known apart from its intervals.
    pub length: Option<f64>,
}

impl Hole {
    /// A hole that ends at its deepest interval.
    pub fn new(name: impl Into<String>, trajectory: Trajectory) -> Self {
        Self { name: name.into(), trajectory, length: None }
    }
}

/// Holes, and tables of intervals down them.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Drillholes {
    holes: Vec<Hole>,
    tables: Vec<Intervals>,
    pub(crate) in_feet: bool,
    /// For each table and hole, its rows from the top down.
    #[serde(skip)]
    order: Vec<Vec<Vec<usize>>>,
}

impl Drillholes {
    /// Joins holes and tables. Tables need not share their intervals, and columns of one name in
    /// any letter case are one quantity.
    ///
    /// # Errors
    /// If an interval is in no hole or does not run down from 0 or more, a column has the wrong
    /// length, or a value is infinite.
    pub fn new(holes: Vec<Hole>, tables: Vec<Intervals>) -> Result<Self> {
        let mut lengths = holes.iter().filter_map(|hole| hole.length);
        if let Some(length) = lengths.find(|length| !(0.0..f64::INFINITY).contains(length)) {
            return Err(Error::parameter(
                "the length of a hole",
                length,
                "finite and not negative",
            ));
        }
        tables.iter().try_for_each(|table| validate(table, holes.len()))?;
        let order = tables.iter().map(|table| sort(table, holes.len())).collect();
        Ok(Self { holes, tables, in_feet: false, order })
    }

    /// Says that depths and coordinates are in feet, which a table of composites then records.
    #[must_use]
    pub fn in_feet(self, in_feet: bool) -> Self {
        Self { in_feet, ..self }
    }

    /// The holes, which intervals refer to by index.
    pub fn holes(&self) -> &[Hole] {
        &self.holes
    }

    /// The tables of intervals.
    pub fn tables(&self) -> &[Intervals] {
        &self.tables
    }

    /// Each table, with its rows in `hole` from the top down.
    pub(crate) fn rows_in(
        &self,
        hole: usize,
    ) -> impl Iterator<Item = (&Intervals, &[usize])> + Clone {
        self.tables.iter().zip(&self.order).map(move |(table, order)| (table, &order[hole][..]))
    }

    /// The depth at which `hole` ends: its length, or its deepest interval if that is deeper.
    pub(crate) fn end_of(&self, hole: usize) -> f64 {
        let bottoms =
            self.rows_in(hole).flat_map(|(table, rows)| rows.iter().map(|&row| table.rows[row].to));
        bottoms.fold(self.holes[hole].length.unwrap_or(0.0), f64::max)
    }
}

fn validate(table: &Intervals, holes: usize) -> Result<()> {
    let refuse = |problem: String| Err(Error::intervals(&table.name, problem));
    let count = table.rows.len();
    for row in &table.rows {
        if row.hole >= holes {
            return refuse(format!("line {} is in hole {}, of {holes}", row.line, row.hole));
        }
        if !(0.0 <= row.from && row.from < row.to && row.to.is_finite()) {
            return refuse(format!("line {} runs from {} to {}", row.line, row.from, row.to));
        }
    }
    for assay in &table.assays {
        if assay.values.len() != count || assay.values.iter().any(|value| value.is_infinite()) {
            return refuse(format!("{} needs {count} values, finite or NaN", assay.name));
        }
    }
    for class in &table.categories {
        let has_label = |&code: &u32| (code as usize) < class.labels.len();
        if class.codes.len() != count || !class.codes.iter().flatten().all(has_label) {
            return refuse(format!("{} needs {count} codes, each with a label", class.name));
        }
    }
    Ok(())
}

fn sort(table: &Intervals, holes: usize) -> Vec<Vec<usize>> {
    let mut order = vec![Vec::new(); holes];
    let mut start = 0;
    for run in table.rows.chunk_by(|a, b| a.hole == b.hole) {
        order[run[0].hole].extend(start..start + run.len());
        start += run.len();
    }
    order.par_iter_mut().for_each(|rows| {
        rows.sort_by(|&a, &b| {
            let (a, b) = (&table.rows[a], &table.rows[b]);
            a.from.total_cmp(&b.from).then(a.to.total_cmp(&b.to))
        });
    });
    order
}
