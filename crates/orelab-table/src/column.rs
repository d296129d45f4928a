use std::fmt::Display;

use rayon::prelude::*;

use crate::concentration::is_concentration;
use crate::error::quote;
use crate::number::parse_plain;
use crate::reading::Reading;
use crate::units::without_percent;
use crate::{Decimal, Error, Result, Table, parse_number};

/// One column of a [`Table`].
#[derive(Clone, Copy, Debug)]
pub struct Column<'t> {
    pub(crate) table: &'t Table,
    pub(crate) index: usize,
}

impl<'t> Column<'t> {
    /// The table that it belongs to.
    pub fn table(self) -> &'t Table {
        self.table
    }

    /// Its place in the table, from 0.
    pub fn index(self) -> usize {
        self.index
    }

    /// Its name, as the file spells it.
    pub fn name(self) -> &'t str {
        &self.table.names[self.index]
    }

    /// Its cell in the row above the header, or nothing.
    pub fn heading(self) -> &'t str {
        self.table.captions.above.get(self.index).map_or("", String::as_str)
    }

    /// Its name as a number, such as a wavelength.
    pub fn name_as_number(self) -> Option<f64> {
        parse_number(self.name(), self.decimal())
    }

    /// Its decimal mark, for use with [`parse_number`].
    pub fn decimal(self) -> Decimal {
        self.table.decimals[self.index]
    }

    /// One cell, without quotes or surrounding spaces.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn text(self, row: usize) -> &'t str {
        let (segment, row) = self.table.locate(row);
        segment.cell(row, self.index)
    }

    /// Every cell, from the top.
    pub fn texts(self) -> impl Iterator<Item = &'t str> + Clone {
        let segments = self.table.segments.iter();
        segments.flat_map(move |s| (0..s.len()).map(move |row| s.cell(row, self.index)))
    }

    /// Every cell, for names that must be told apart, such as holes and rock types.
    ///
    /// # Errors
    /// If a letter was lost because the file is not in Unicode.
    pub fn labels(self) -> Result<Vec<&'t str>> {
        let mut labels = Vec::with_capacity(self.table.row_count());
        orelab_memory::prefer_huge_pages(labels.spare_capacity_mut());
        labels.resize(self.table.row_count(), "");
        let mut rest = &mut labels[..];
        let segments = self.table.segments.iter();
        let parts: Vec<_> =
            segments.filter_map(|s| Some((s, rest.split_off_mut(..s.len())?))).collect();
        let damaged = parts.into_par_iter().filter_map(|(segment, part)| {
            part.iter_mut()
                .enumerate()
                .for_each(|(row, label)| *label = segment.cell(row, self.index));
            let is_damaged = |label: &&str| !label.is_ascii() && label.contains('\u{fffd}');
            Some(segment.first_row + part.iter().position(is_damaged)?)
        });
        let Some(row) = damaged.min() else { return Ok(labels) };
        let label = quote(labels[row]);
        Err(self.error(row, format_args!("{label} has an unknown letter: save the file as UTF-8")))
    }

    /// Whether most of the cells that are not missing, `BDL` or the like hold numbers or detection limits.
    ///
    /// A column of grades with one mistyped cell is numeric, so that reading it names the mistake.
    /// So is a [concentration](Self::is_concentration) with any number.
    /// A column with no values at all is not.
    pub fn is_numeric(self) -> bool {
        self.is_numeric_but_for(|_| false)
    }

    pub(crate) fn is_numeric_but_for(self, is_declared: impl Fn(&str) -> bool) -> bool {
        const SAMPLE: usize = 1000;
        let vote = |text: &str| match parse_plain(text.as_bytes(), self.decimal()) {
            Some(_) => Some(true),
            None if Reading::is_code(text) || is_declared(text) => None,
            None => Some(Reading::is_number_like(text.trim_matches(['(', ')', '-']))),
        };
        let (mut numbers, mut words) = (0, 0);
        for is_number in self.texts().filter_map(vote).take(SAMPLE) {
            *(if is_number { &mut numbers } else { &mut words }) += 1;
            if 2 * numbers >= SAMPLE {
                break;
            }
        }
        numbers > 0 && (numbers >= words || self.is_concentration())
    }

    /// Whether the name is that of an element, an oxide or a grade, or has a concentration's unit.
    pub fn is_concentration(self) -> bool {
        is_concentration(self.name())
    }

    /// Each row's text as another file should hold it: in a numeric column, `<0,5` becomes `<0.5`.
    pub fn respelled(self) -> impl Fn(usize) -> std::borrow::Cow<'t, str> + Sync {
        let is_numeric = self.is_numeric();
        move |row| {
            let cell = self.text(row);
            let rest = cell.trim_start_matches(['<', '>']);
            let digits = without_percent(rest);
            match is_numeric.then(|| parse_number(digits, self.decimal())).flatten() {
                Some(value) if digits.parse() != Ok(value) => {
                    let (before, after) = (&cell[..cell.len() - rest.len()], &rest[digits.len()..]);
                    format!("{before}{value}{after}").into()
                }
                _ => cell.into(),
            }
        }
    }

    /// An error that names the file, the line of `row` and this column.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn error(self, row: usize, problem: impl Display) -> Error {
        Error::Cell {
            file: self.table.file.clone(),
            line: self.table.line(row),
            column: self.name().to_owned(),
            problem: problem.to_string(),
        }
    }
}

impl PartialEq for Column<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.table, other.table) && self.index == other.index
    }
}

impl Eq for Column<'_> {}
