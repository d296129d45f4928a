//! What is known of each spectrum besides its values.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

/// One item of metadata, with a cell per spectrum: an assay, a hole name, a header field.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Column {
    /// The name, as the file spells it.
    pub name: String,
    /// The cells.
    pub values: ColumnValues,
}

/// The cells of a [`Column`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ColumnValues {
    /// Text as written, so that `007` and `<0.01` survive. Decimal commas have become points.
    Text(Vec<String>),
    /// Numbers from a binary file, with NaN where missing.
    Numbers(Vec<f64>),
}

impl Column {
    /// A column of text.
    pub fn of_text(name: impl Into<String>, cells: Vec<String>) -> Self {
        Self { name: name.into(), values: ColumnValues::Text(cells) }
    }

    /// A column of numbers.
    pub fn of_numbers(name: impl Into<String>, cells: Vec<f64>) -> Self {
        Self { name: name.into(), values: ColumnValues::Numbers(cells) }
    }

    /// One cell as text, which is empty if it is missing or `row` is past the end.
    pub fn text(&self, row: usize) -> Cow<'_, str> {
        match &self.values {
            ColumnValues::Text(cells) => cells.get(row).map_or("", String::as_str).into(),
            ColumnValues::Numbers(_) => {
                self.number(row).map_or("".into(), |n| n.to_string().into())
            }
        }
    }

    /// One cell as a number, if it is a plain finite one.
    pub fn number(&self, row: usize) -> Option<f64> {
        let number = match &self.values {
            ColumnValues::Text(cells) => cells.get(row)?.parse().ok()?,
            ColumnValues::Numbers(cells) => *cells.get(row)?,
        };
        Some(number).filter(|number| number.is_finite())
    }

    pub(crate) fn len(&self) -> usize {
        match &self.values {
            ColumnValues::Text(cells) => cells.len(),
            ColumnValues::Numbers(cells) => cells.len(),
        }
    }

    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        let cells = match &self.values {
            ColumnValues::Text(cells) => ColumnValues::Text(pick(cells, rows)),
            ColumnValues::Numbers(cells) => ColumnValues::Numbers(pick(cells, rows)),
        };
        Self { name: self.name.clone(), values: cells }
    }

    /// Fills the column up to `rows` with missing cells.
    pub(crate) fn pad(&mut self, rows: usize) {
        match &mut self.values {
            ColumnValues::Text(cells) => cells.resize(rows, String::new()),
            ColumnValues::Numbers(cells) => cells.resize(rows, f64::NAN),
        }
    }

    /// Adds the cells of `other`. Numbers that meet text become text.
    pub(crate) fn append(&mut self, other: Self) {
        match (&mut self.values, &other.values) {
            (ColumnValues::Numbers(cells), ColumnValues::Numbers(more)) => cells.extend(more),
            (ColumnValues::Text(cells), _) => cells.extend(other.into_text()),
            _ => {
                self.values =
                    ColumnValues::Text([self.clone().into_text(), other.into_text()].concat())
            }
        }
    }

    fn into_text(self) -> Vec<String> {
        match self.values {
            ColumnValues::Text(cells) => cells,
            ColumnValues::Numbers(_) => {
                (0..self.len()).map(|row| self.text(row).into_owned()).collect()
            }
        }
    }
}

pub(crate) fn pick<T: Clone>(items: &[T], indices: &[usize]) -> Vec<T> {
    indices.iter().map(|&index| items[index].clone()).collect()
}
