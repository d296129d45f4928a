//! Where a table keeps its wavelengths.

use std::collections::HashSet;

use orelab_table::{Column, Role, Table, is_missing, parse_number};

use super::is_unnamed;
use crate::formats::labels;
use crate::spectra::folded;

/// What the headers of columns that name samples fold to, the surest first.
pub const NAME_HEADERS: [&str; 9] = [
    "name",
    "spectrum",
    "spectrumname",
    "samplename",
    "sampleid",
    "sample",
    "id",
    "filename",
    "file",
];
/// What programs put before a wavelength to make it a name, as R does in `X350`.
const PREFIXES: [&str; 13] =
    ["", "x", "r", "w", "wl", "wv", "wvl", "nm", "b", "band", "spc", "refl", "wavelength"];

pub enum Shape<'t> {
    /// A row per spectrum, under headers that give each band's position.
    Rows { bands: Vec<Column<'t>>, positions: Vec<f64> },
    /// A column per spectrum, beside this one.
    Columns { axis: Column<'t> },
    /// A row per value.
    Long { axis: Column<'t>, keys: Vec<Column<'t>>, values: Vec<Column<'t>> },
    /// Wavelengths could run either way from an empty corner.
    Ambiguous,
}

impl<'t> Shape<'t> {
    /// A column that is labelled as wavelengths decides first, then numeric headers, then a first
    /// column that runs like an axis, and last headers such as `X350`.
    pub fn of(table: &'t Table) -> Option<Self> {
        let columns: Vec<_> = table.columns().collect();
        let first = *columns.first().filter(|_| columns.len() > 1)?;
        let is_labelled =
            |column: &Column| labels::names_an_axis(column.name()) && column.is_numeric();
        let labelled = columns.iter().copied().find(is_labelled);
        let down = |axis| Some(Self::Columns { axis });
        match (labelled, Self::rows(&columns, Column::name_as_number)) {
            (Some(axis), Some(_)) if axis == first && holds_axis(axis) => down(axis),
            (None, Some(rows)) if is_unnamed(first) && holds_wavelengths(first) => match rows {
                Self::Rows { positions, .. } if are_wavelengths(&positions) => {
                    Some(Self::Ambiguous)
                }
                _ => down(first),
            },
            (_, Some(rows)) => Some(rows),
            (Some(axis), None) if let Some(long) = Self::long(&columns, axis) => Some(long),
            (Some(axis), None) if axis == first || holds_axis(axis) => down(axis),
            _ if !names_samples(first) && holds_axis(first) => down(first),
            _ => Self::rows(&columns, |column| decorated_number(column.name())),
        }
    }

    /// Columns that repeat a name or a property of each spectrum, and others that hold its values.
    fn long(columns: &[Column<'t>], axis: Column<'t>) -> Option<Self> {
        if columns.len() < 3 {
            return None;
        }
        let rows = axis.table().row_count();
        let distinct = |column: Column| column.texts().collect::<HashSet<_>>().len();
        let bands = distinct(axis);
        let is_stacked = 3 * bands <= 2 * rows;
        // Spectra on axes of their own repeat no wavelength, but have few columns.
        if !is_stacked && columns.len() > 8 {
            return None;
        }
        let is_key = |column: &Column| {
            let is_name = names_samples(*column) || folded(column.name()) == "band";
            if is_name || !column.is_numeric() {
                // Text after the wavelengths of a lone spectrum is only a remark.
                let leads = columns.len() == 3 && (is_name || column.index() == 0);
                (is_stacked || leads || is_name && !column.is_numeric()) && distinct(*column) < rows
            } else {
                is_stacked
                    && !labels::names_only_values(column.name())
                    && distinct(*column) <= rows.div_ceil(bands)
            }
        };
        let others = columns.iter().filter(|&&column| column != axis && !counts_rows(column));
        let (keys, mut values): (Vec<_>, Vec<_>) = others.copied().partition(is_key);
        values.retain(|column| column.is_numeric());
        let is_long = !keys.is_empty() && (values.len() == 1 || is_stacked && !values.is_empty());
        is_long.then_some(Self::Long { axis, keys, values })
    }

    fn rows(columns: &[Column<'t>], position: fn(Column<'t>) -> Option<f64>) -> Option<Self> {
        let (bands, positions): (Vec<_>, Vec<_>) =
            columns.iter().filter_map(|&column| Some((column, position(column)?))).unzip();
        could_be_axis(&positions).then_some(Self::Rows { bands, positions })
    }
}

/// How many rows start with a word, such as `depth`, above a first column of numbers.
pub fn described_rows(table: &Table) -> Option<usize> {
    const MOST: usize = 200;
    let first = table.column_at(0)?;
    // A mistyped wavelength starts with a digit or is mostly digits, and must be named as a mistake.
    let is_word = |text: &str| {
        let digits = text.bytes().filter(u8::is_ascii_digit).count();
        !is_missing(text) && text.starts_with(char::is_alphabetic) && 2 * digits <= text.len()
    };
    let count = first.texts().take(MOST).position(|text| !is_word(text))?;
    let is_by_rows = || matches!(Shape::of(table), Some(Shape::Rows { positions, .. }) if are_wavelengths(&positions));
    (count > 0 && !is_by_rows()).then_some(count)
}

/// Small whole numbers count bands or samples, and are no wavelengths.
fn could_be_axis(positions: &[f64]) -> bool {
    positions.len() >= 2
        && positions.iter().all(|&position| position >= 0.1)
        && positions.iter().any(|&position| position.fract() != 0.0 || position >= 100.0)
        && positions[..2] != [1.0, 2.0]
}

/// Whether the numbers mostly rise, or mostly fall, and never by leaps.
pub fn runs_like_axis(positions: &[f64]) -> bool {
    let steps = positions.array_windows();
    let count = |test: fn(f64, f64) -> bool| steps.clone().filter(|&&[a, b]| test(a, b)).count();
    could_be_axis(positions)
        && 4 * count(|a, b| a < b).max(count(|a, b| a > b)) >= 3 * steps.len()
        && count(|a, b| a > 10.0 * b || b > 10.0 * a) == 0
}

/// Whether a third or more of the positions come again: more than detectors ever overlap.
pub fn repeats_bands(positions: &[f64]) -> bool {
    let distinct = || positions.iter().map(|at| at.to_bits()).collect::<HashSet<_>>().len();
    crate::axis::detectors(positions).is_none() && 3 * distinct() <= 2 * positions.len()
}

/// Whether a column is labelled as band positions, and holds them. `Wave Hill` may be a sample.
pub fn is_axis(column: Column) -> bool {
    const WORDS: [&str; 3] = ["wavelength", "wavenumber", "wvl"];
    let name = folded(column.name());
    let name = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_labelled = ["wl", "nm", "um", "cm", "wave", "lambda"].contains(&name)
        || WORDS.iter().any(|word| name.starts_with(word))
        || labels::names_an_axis(column.name())
            && column.table().names()[..column.index()].iter().any(|name| name == column.name());
    is_labelled && holds_axis(column)
}

/// A few cells may be something else, so that reading the column names them.
fn holds_axis(column: Column) -> bool {
    let numbers = column.texts().filter_map(|text| parse_number(text, column.decimal()));
    column.is_numeric() && runs_like_axis(&numbers.collect::<Vec<_>>())
}

/// Stricter than [`could_be_axis`], to tell wavelengths from sample numbers such as 101, 102.
fn are_wavelengths(positions: &[f64]) -> bool {
    let are_nanometres = positions.iter().all(|position| (180.0..50_000.0).contains(position));
    are_nanometres || positions.iter().any(|position| position.fract() != 0.0)
}

fn holds_wavelengths(column: Column) -> bool {
    column.numbers().is_ok_and(|numbers| runs_like_axis(&numbers) && are_wavelengths(&numbers))
}

/// Whether the column is the row index that pandas and R write, or a band number.
pub fn counts_rows(column: Column) -> bool {
    let counts_from =
        |first| column.texts().zip(first..).all(|(text, n)| text.parse() == Ok::<u64, _>(n));
    counts_from(0) || counts_from(1)
}

fn names_samples(column: Column) -> bool {
    let name = folded(column.name());
    NAME_HEADERS.contains(&name.as_str()) || name != "x" && Role::of(column.name()).is_some()
}

/// The number in `X350`, `wl_350` or `350 nm`.
fn decorated_number(name: &str) -> Option<f64> {
    let start = name.find(|c: char| c.is_ascii_digit())?;
    let (prefix, rest) = name.split_at(start);
    let (number, suffix) =
        rest.split_at(rest.find(|c| !matches!(c, '0'..='9' | '.' | ',')).unwrap_or(rest.len()));
    let fits = PREFIXES.contains(&folded(prefix).as_str())
        && (suffix.is_empty() || labels::axis_unit(suffix).is_some());
    fits.then(|| number.replace(',', ".").parse().ok())?
}
