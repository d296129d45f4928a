use std::borrow::Borrow;

use maud::{Markup, html};

use crate::error::check_length;
use crate::numbers::{collect, decimals_for, fixed, quantiles, strings};
use crate::{Numbers, Result};

const MAX_ROWS: usize = 500;

#[derive(Clone, Debug, PartialEq, Eq)]
struct Column {
    heading: String,
    cells: Vec<String>,
    numeric: bool,
}

/// A table for a [`Page`](crate::Page), built a column at a time.
///
/// The first 500 rows are shown, and the rest counted. A number that is not finite is a dash.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct Table {
    columns: Vec<Column>,
    highlighted: Vec<usize>,
}

impl Table {
    /// A table with no columns.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a column of text.
    pub fn text(
        self,
        heading: impl Into<String>,
        cells: impl IntoIterator<Item: ToString>,
    ) -> Self {
        self.column(heading.into(), strings(cells), false)
    }

    /// Adds numbers, with the decimals that give their median three significant digits.
    pub fn numbers(self, heading: impl Into<String>, values: impl Numbers) -> Self {
        let values = collect(values);
        let sizes = values.iter().map(|value| value.abs()).filter(|&size| size > 0.0);
        let decimals = decimals_for(quantiles(sizes, [0.5])[0], 3);
        self.fixed(heading, values, decimals)
    }

    /// Adds numbers with so many decimals.
    pub fn fixed(self, heading: impl Into<String>, values: impl Numbers, decimals: usize) -> Self {
        let cells = collect(values).into_iter().map(|value| fixed(value, decimals));
        self.column(heading.into(), cells.collect(), true)
    }

    /// Adds whole numbers.
    pub fn counts(
        self,
        heading: impl Into<String>,
        counts: impl IntoIterator<Item: Borrow<usize>>,
    ) -> Self {
        self.fixed(heading, counts.into_iter().map(|count| *count.borrow() as f64), 0)
    }

    /// Makes a row, counted from 0, stand out.
    pub fn highlight(mut self, row: usize) -> Self {
        self.highlighted.push(row);
        self
    }

    fn column(mut self, heading: String, cells: Vec<String>, numeric: bool) -> Self {
        self.columns.push(Column { heading, cells, numeric });
        self
    }

    pub(crate) fn to_markup(&self) -> Result<Markup> {
        let rows = self.columns.first().map_or(0, |column| column.cells.len());
        for column in &self.columns {
            check_length(&column.heading, rows, column.cells.len())?;
        }
        let class = |column: &Column| column.numeric.then_some("number");
        Ok(html! {
            div.table { table {
                thead { tr { @for column in &self.columns { th class=[class(column)] { (column.heading) } } } }
                tbody { @for row in 0..rows.min(MAX_ROWS) {
                    tr class=[self.highlighted.contains(&row).then_some("highlighted")] {
                        @for column in &self.columns { td class=[class(column)] { (column.cells[row]) } }
                    }
                } }
            } }
            @if rows > MAX_ROWS { p { "The first " (MAX_ROWS) " of " (fixed(rows as f64, 0)) " rows." } }
        })
    }
}
