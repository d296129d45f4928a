//! Finding the separator, and where the body starts, from the top of a file.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::header;
use super::record::{Records, Separator};
use crate::formula::unguard;
use crate::reading::Reading;
use crate::table::Captions;
use crate::{Error, Reader, Result};

/// The layout is judged from this many rows, or from fewer if they are long.
const SAMPLE_ROWS: usize = 200;
const SAMPLE_BYTES: usize = 1 << 16;
const FEWEST_LONG_ROWS: usize = 6;

/// Far more than the bands of any spectrum, or the spectra of a table saved down columns.
const MAX_COLUMNS: usize = 1 << 22;

/// A row at the top of the file that is not empty.
pub(super) struct Row<'a> {
    pub cells: Vec<Cow<'a, str>>,
    /// Whether each cell is a number.
    pub numbers: Vec<bool>,
    pub text: &'a str,
    pub start: usize,
    /// From 1.
    pub line: usize,
}

impl Row<'_> {
    /// The cells up to the last that is not empty.
    pub fn extent(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.trim().is_empty()).map_or(0, |last| last + 1)
    }

    pub fn filled(&self) -> impl Iterator<Item = &str> + Clone {
        self.cells.iter().map(|cell| cell.trim()).filter(|cell| !cell.is_empty())
    }
}

pub(super) struct Layout {
    pub separator: Separator,
    pub titles: Vec<String>,
    pub names: Vec<String>,
    pub has_header: bool,
    /// The byte at which the data start, and its line.
    pub start: usize,
    pub line: usize,
    /// The lines of units, methods and limits under the header.
    pub skipped: Vec<usize>,
    /// The cells of the row above the header, and of the row of units.
    pub captions: Captions,
}

impl Layout {
    pub fn find(reader: &Reader, file: &str, text: &str) -> Result<Self> {
        if let Some(layout) = Self::gslib(text).or_else(|| Self::envi_plot(text)) {
            return Ok(layout);
        }
        let separator = reader.separator.unwrap_or_else(|| find_separator(text));
        let rows = sample(text, separator);
        if rows.is_empty() {
            return Err(Error::file(file, "it is empty"));
        }
        let found = header::find(&rows, separator, reader.header);
        if found.names.len() > MAX_COLUMNS {
            return Err(Error::file(file, format!("it has over {MAX_COLUMNS} columns")));
        }
        let title = |row: &Row<'_>| match row.filled().count() {
            1 => row.filled().collect(),
            _ => row.text.trim().trim_end_matches(char::from(separator.byte())).to_owned(),
        };
        let name = |(index, name): (usize, &&str)| match unguard(name.trim()) {
            "" => format!("column {}", index + 1),
            name => name.to_owned(),
        };
        let body = rows.get(found.body);
        let has_header = found.body > found.titles;
        let under = rows.get(found.titles + 1..found.body).unwrap_or_default();
        let units = under.iter().find(|row| header::is_units(row));
        let above = rows[..found.titles].last().filter(|_| has_header);
        let cells = |row: Option<&Row<'_>>| {
            row.iter().flat_map(|row| &row.cells).map(|cell| cell.trim().to_owned()).collect()
        };
        Ok(Self {
            separator,
            titles: rows[..found.titles].iter().map(title).collect(),
            names: found.names.iter().enumerate().map(name).collect(),
            has_header,
            start: body.map_or(text.len(), |row| row.start),
            line: body.map_or(1, |row| row.line),
            skipped: under.iter().map(|row| row.line).collect(),
            captions: Captions { above: cells(above), units: cells(units) },
        })
    }

    /// GSLIB: a title, the number of columns, a line for each name, then the rows.
    fn gslib(text: &str) -> Option<Self> {
        let mut lines = text.split_inclusive('\n');
        let (title, counts) = (lines.next()?, lines.next()?);
        let width: usize = counts.split_whitespace().next()?.parse().ok()?;
        let names: Vec<_> = lines.by_ref().take(width.min(SAMPLE_BYTES)).collect();
        let is_number = Reading::is_number_like;
        let is_name = |line: &&str| line.split_whitespace().next().is_some_and(|w| !is_number(w));
        let first = lines.find(|line| !line.trim().is_empty())?;
        let fits = names.len() == width
            && names.iter().all(is_name)
            && first.split_whitespace().count() == width
            && first.split_whitespace().any(is_number);
        fits.then(|| Self {
            separator: Separator::Whitespace,
            titles: vec![title.trim().to_owned()],
            names: names.iter().map(|name| name.trim().to_owned()).collect(),
            has_header: true,
            start: title.len() + counts.len() + names.iter().map(|name| name.len()).sum::<usize>(),
            line: width + 3,
            skipped: Vec::new(),
            captions: Captions::default(),
        })
    }

    /// A plot that ENVI saved as text: a title, `Column N: name~~colour` for each, then the rows.
    fn envi_plot(text: &str) -> Option<Self> {
        let mut lines = text.split_inclusive('\n');
        let title = lines.next().filter(|line| line.starts_with("ENVI ASCII Plot File"))?;
        let listed: Vec<_> =
            lines.take_while(|line| line.starts_with("Column ")).take(MAX_COLUMNS).collect();
        let name =
            |line: &&str| Some(line.split_once(':')?.1.split("~~").next()?.trim().to_owned());
        Some(Self {
            separator: Separator::Whitespace,
            titles: vec![title.trim().to_owned()],
            names: listed
                .iter()
                .map(name)
                .collect::<Option<Vec<_>>>()
                .filter(|names| !names.is_empty())?,
            has_header: true,
            start: title.len() + listed.iter().map(|line| line.len()).sum::<usize>(),
            line: listed.len() + 2,
            skipped: Vec::new(),
            captions: Captions::default(),
        })
    }
}

fn sample(text: &str, separator: Separator) -> Vec<Row<'_>> {
    let mut records = Records::new(text, separator);
    let (mut rows, mut long_rows, mut bytes) = (Vec::new(), 0, 0);
    while !records.is_done()
        && rows.len() < SAMPLE_ROWS
        && (bytes < SAMPLE_BYTES || long_rows < FEWEST_LONG_ROWS)
    {
        let (start, line, mut cells) = (records.at, records.line + 1, Vec::new());
        records.next(|cell| cells.extend((cells.len() <= MAX_COLUMNS).then_some(cell)));
        let numbers = cells.iter().map(|cell| Reading::is_number_like(cell.trim())).collect();
        let row = Row { cells, numbers, text: &text[start..records.at], start, line };
        if row.extent() > 0 {
            bytes += row.text.len();
            long_rows += usize::from(row.text.len() > SAMPLE_BYTES / SAMPLE_ROWS);
            rows.push(row);
        }
    }
    rows
}

/// The right separator leaves the most digits in cells that are numbers, and rows of one width.
fn find_separator(text: &str) -> Separator {
    let top = &text.as_bytes()[..text.len().min(SAMPLE_BYTES)];
    let merit = |separator: Separator| {
        let rows = sample(text, separator);
        let width = commonest(rows[rows.len() / 2..].iter().map(|row| row.cells.len()))?;
        let fitting = rows.iter().filter(|row| row.cells.len() == width);
        let cells = fitting.clone().flat_map(|row| row.cells.iter().zip(&row.numbers));
        let numbers = cells.filter(|(_, is_number)| **is_number).flat_map(|(cell, _)| cell.bytes());
        let merit = (numbers.filter(u8::is_ascii_digit).count(), fitting.count());
        (width > 1 || separator == Separator::Whitespace).then_some((merit, separator))
    };
    let [.., comma, spaces] = Separator::ALL;
    let marks = Separator::ALL.into_iter().filter(|s| *s != spaces && top.contains(&s.byte()));
    let has_decimal_commas = || {
        let is_one = |(cell, &is_number): (&Cow<'_, str>, &bool)| {
            is_number && cell.trim_end_matches(',').contains(',')
        };
        sample(text, spaces).iter().any(|row| row.cells.iter().zip(&row.numbers).any(is_one))
    };
    // Of equals, the last is taken, so the surest goes last.
    match marks.rev().filter_map(merit).max_by_key(|(merit, _)| *merit) {
        // Spaces split names such as `Sample 1`, so they are only weighed against decimal commas.
        Some(((digits, rows), best)) if best == comma => match merit(spaces) {
            // Remarks may hold more digits than the cells do, but spaces then fit fewer rows.
            Some((theirs, _)) if theirs.1 < rows && !has_decimal_commas() => comma,
            Some((theirs, _)) if theirs.0 > 0 && theirs > (digits, rows) => spaces,
            _ => comma,
        },
        Some((_, best)) => best,
        None => spaces,
    }
}

/// The value that occurs most often; of equals, the largest.
pub(super) fn commonest(values: impl Iterator<Item = usize>) -> Option<usize> {
    let mut counts = BTreeMap::new();
    values.for_each(|value| *counts.entry(value).or_insert(0_usize) += 1);
    counts.into_iter().max_by_key(|&(_, count)| count).map(|(value, _)| value)
}
