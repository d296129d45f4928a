//! What else is known of the samples: other assays, and rock types.

use std::collections::BTreeMap;

use ndarray::{Array1, Array2, ArrayView1};
use orelab_core::{Error, Result};
use orelab_numeric::order::ranks;
use orelab_table::{Column, Role, Table};
use serde::{Deserialize, Serialize};

use crate::samples::{Categories, SampleReader, Samples};

/// A class rarer than this share of the samples says too little to be worth a column.
const RAREST_CLASS: f64 = 0.03;
const MAX_SCORES: usize = 64;

/// Other assays and logged classes, a row per sample, for [`Auto`](super::Auto) to learn from.
///
/// Each cell is read alone, and only the training samples decide whether a column is of assays or
/// of classes. They are never needed where a grade is estimated: they are themselves estimated there.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Covariates(Vec<Covariate>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Covariate {
    name: String,
    cells: Vec<Cell>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Cell {
    Missing,
    Number(f64),
    Class(usize),
}

impl Cell {
    fn number(self) -> f64 {
        if let Self::Number(number) = self { number } else { f64::NAN }
    }

    /// In a column of classes, a number is one too.
    fn class(self) -> Option<(bool, u64)> {
        match self {
            Self::Missing => None,
            Self::Number(number) => Some((false, number.to_bits())),
            Self::Class(class) => Some((true, class as u64)),
        }
    }
}

impl From<f64> for Cell {
    fn from(number: f64) -> Self {
        if number.is_finite() { Self::Number(number) } else { Self::Missing }
    }
}

impl Covariate {
    fn read(reader: &SampleReader, column: Column<'_>, samples: &Samples) -> Self {
        let read = |&row: &usize| column.assay_alone(row, reader.rules());
        let numbers: Vec<Option<f64>> = samples.rows.iter().map(read).collect();
        let texts = samples.rows.iter().zip(&numbers).filter(|(_, number)| number.is_none());
        let classes = Categories::new(texts.map(|(&row, _)| column.text(row))).numbers;
        let mut classes = classes.into_iter().map(Cell::Class);
        let cell = |number: Option<f64>| number.map(Cell::from).or_else(|| classes.next());
        Self {
            name: column.name().to_owned(),
            cells: numbers.into_iter().filter_map(cell).collect(),
        }
    }

    /// How many cells hold a number, and how many a class.
    fn counts(&self) -> [usize; 2] {
        let classes = || self.cells.iter().filter_map(|cell| cell.class());
        [false, true].map(|is_text| classes().filter(|class| class.0 == is_text).count())
    }
}

impl Covariates {
    /// None.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a measured variable. NaN is missing.
    pub fn with_assay(
        self,
        name: impl Into<String>,
        values: impl IntoIterator<Item = f64>,
    ) -> Self {
        self.with(name.into(), values.into_iter().map(Cell::from).collect())
    }

    /// Adds a logged variable, as a number for each class.
    pub fn with_category(
        self,
        name: impl Into<String>,
        classes: impl IntoIterator<Item = Option<usize>>,
    ) -> Self {
        let cells = classes.into_iter().map(|class| class.map_or(Cell::Missing, Cell::Class));
        self.with(name.into(), cells.collect())
    }

    fn with(mut self, name: String, cells: Vec<Cell>) -> Self {
        self.0.push(Covariate { name, cells });
        self
    }

    /// Reads these columns of the table that `samples` came from. A column that is mostly text
    /// holds classes. In any other, text counts as missing.
    ///
    /// # Errors
    /// If a column is absent.
    pub fn read(
        reader: &SampleReader,
        table: &Table,
        samples: &Samples,
        names: &[impl AsRef<str>],
    ) -> orelab_table::Result<Self> {
        let columns = names.iter().map(|name| table.column(name.as_ref()));
        let read = columns.map(|column| Ok(Covariate::read(reader, column?, samples)));
        read.collect::<orelab_table::Result<_>>().map(Self)
    }

    /// Reads every column that is not empty, but for the samples' own values, positions, depths,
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
        let all = table.columns().filter(is_other).map(|it| Covariate::read(reader, it, samples));
        Self(all.filter(|covariate| covariate.counts() != [0, 0]).collect())
    }

    /// A line for each assay with cells that could not be read.
    pub fn notes(&self) -> impl Iterator<Item = String> {
        self.0.iter().filter_map(|covariate| {
            let ([numbers, texts], name) = (covariate.counts(), &covariate.name);
            let note = || format!("{name}: cells that hold no number, taken as missing: {texts}");
            (1..=numbers).contains(&texts).then(note)
        })
    }

    /// Their names, in order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|covariate| covariate.name.as_str())
    }

    pub(super) fn check(&self, expected: usize) -> Result<()> {
        self.0.iter().try_for_each(|it| Error::require_rows("covariates", expected, it.cells.len()))
    }

    pub(super) fn select(&self, rows: &[usize]) -> Self {
        let select = |Covariate { name, cells }: &Covariate| Covariate {
            name: name.clone(),
            cells: rows.iter().map(|&row| cells[row]).collect(),
        };
        Self(self.0.iter().map(select).collect())
    }

    /// Columns from 0 to 1 with nothing missing: the grades' ranks, those of each assay that half
    /// the samples have, and an indicator of each common class.
    pub(super) fn scores(&self, grades: ArrayView1<'_, f64>) -> Result<Array2<f64>> {
        let rows = grades.len();
        self.check(rows)?;
        let mut columns = vec![rank_scores(grades)];
        for covariate @ Covariate { cells, .. } in &self.0 {
            let [numbers, texts] = covariate.counts();
            if texts > numbers {
                let mut counts = BTreeMap::<_, f64>::new();
                for class in cells.iter().filter_map(|cell| cell.class()) {
                    *counts.entry(class).or_default() += 1.0;
                }
                counts.retain(|_, count| *count > RAREST_CLASS * rows as f64);
                let indicator =
                    |class| cells.iter().map(|it| f64::from(it.class() == Some(class))).collect();
                columns.extend(counts.into_keys().map(indicator));
            } else if 2 * numbers > rows {
                let values: Array1<f64> = cells.iter().map(|cell| cell.number()).collect();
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
