//! What else is known of the samples: other assays, and rock types.

use std::collections::BTreeMap;

use ndarray::{Array1, Array2, ArrayView1, Axis};
use orelab_core::{Error, Result};
use orelab_numeric::order::ranks;
use orelab_table::{Column, Role, Table};
use serde::{Deserialize, Serialize};

use crate::samples::{SampleReader, Samples};

/// A class rarer than this share of the samples says too little to be worth a column.
const RAREST_CLASS: f64 = 0.03;
const MAX_SCORES: usize = 64;

/// Other assays and logged classes, a row per sample, for [`Auto`](super::Auto) to learn from.
///
/// They are never needed where a grade is estimated: they are themselves estimated there.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Covariates(Vec<Covariate>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Covariate {
    name: String,
    is_class: bool,
    values: Array1<f64>,
}

impl Covariates {
    /// None.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a measured variable. NaN is missing.
    pub fn assay(self, name: impl Into<String>, values: impl IntoIterator<Item = f64>) -> Self {
        self.with(name.into(), false, values.into_iter().collect())
    }

    /// Adds a logged variable, as a number for each class.
    pub fn class(
        self,
        name: impl Into<String>,
        classes: impl IntoIterator<Item = Option<usize>>,
    ) -> Self {
        let codes = classes.into_iter().map(|class| class.map_or(f64::NAN, |class| class as f64));
        self.with(name.into(), true, codes.collect())
    }

    fn with(mut self, name: String, is_class: bool, values: Array1<f64>) -> Self {
        self.0.push(Covariate { name, is_class, values });
        self
    }

    /// Reads these columns of the table that `samples` came from. Text is read as classes.
    ///
    /// # Errors
    /// If a column is absent, empty or unreadable.
    pub fn read(
        reader: &SampleReader,
        table: &Table,
        samples: &Samples,
        names: &[impl AsRef<str>],
    ) -> orelab_table::Result<Self> {
        let reader = reader.clone().allow_categories([]);
        names.iter().try_fold(Self::new(), |all, name| {
            let read = reader.read(table, &[name])?;
            let at = |row| read.rows.binary_search(row).map_or(f64::NAN, |at| read.values[[at, 0]]);
            let (variable, values) = (&read.variables[0], samples.rows.iter().map(at).collect());
            Ok(all.with(variable.name.clone(), variable.levels.is_some(), values))
        })
    }

    /// Reads every column that can be read, but for the samples' own values, positions, depths,
    /// lengths, and those named in `except`.
    pub fn read_others(
        reader: &SampleReader,
        table: &Table,
        samples: &Samples,
        except: &[impl AsRef<str>],
    ) -> Self {
        let own = samples.variables.iter().map(|variable| variable.name.as_str());
        let taken = own.chain(except.iter().map(AsRef::as_ref));
        let taken: Vec<Column<'_>> = taken.filter_map(|name| table.find(name)).collect();
        let is_other = |column: &Column<'_>| {
            let name = column.name();
            !taken.contains(column) && Role::of(name).is_none() && !name.ends_with("_length")
        };
        let read = |column: Column<'_>| Self::read(reader, table, samples, &[column.name()]).ok();
        Self(table.columns().filter(is_other).filter_map(read).flat_map(|one| one.0).collect())
    }

    /// Their names, in order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|covariate| covariate.name.as_str())
    }

    pub(super) fn check(&self, expected: usize) -> Result<()> {
        let wrong = self.0.iter().map(|it| it.values.len()).find(|&found| found != expected);
        wrong.map_or(Ok(()), |found| Err(Error::RowCount { what: "covariates", expected, found }))
    }

    pub(super) fn select(&self, rows: &[usize]) -> Self {
        let select = |Covariate { name, is_class, values }: &Covariate| Covariate {
            name: name.clone(),
            is_class: *is_class,
            values: values.select(Axis(0), rows),
        };
        Self(self.0.iter().map(select).collect())
    }

    /// Columns from 0 to 1 with nothing missing: the grades' ranks, those of each assay that half
    /// the samples have, and an indicator of each common class.
    pub(super) fn scores(&self, grades: ArrayView1<'_, f64>) -> Result<Array2<f64>> {
        let rows = grades.len();
        self.check(rows)?;
        let mut columns = vec![rank_scores(grades)];
        for Covariate { is_class, values, .. } in &self.0 {
            let present = values.iter().filter(|value| value.is_finite());
            if *is_class {
                let mut counts = BTreeMap::<usize, f64>::new();
                present.for_each(|&class| *counts.entry(class as usize).or_default() += 1.0);
                counts.retain(|_, count| *count > RAREST_CLASS * rows as f64);
                let indicator = |class| values.mapv(|value| f64::from(value == class as f64));
                columns.extend(counts.into_keys().map(indicator));
            } else if 2 * present.count() > rows {
                columns.push(rank_scores(values.view()));
            }
        }
        columns.truncate(MAX_SCORES);
        Ok(Array2::from_shape_fn((rows, columns.len()), |(row, column)| columns[column][row]))
    }
}

/// Ranks as shares. A missing value counts as the median.
fn rank_scores(values: ArrayView1<'_, f64>) -> Array1<f64> {
    let present = values.iter().filter(|value| !value.is_nan()).count() as f64;
    let share = |rank: f64| if rank.is_nan() { 0.5 } else { rank / present };
    ranks(values.iter().copied()).into_iter().map(share).collect()
}
