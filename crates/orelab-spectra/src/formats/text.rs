//! What the text formats of instruments and libraries share: a header, then columns of numbers.

use std::path::Path;

use super::io_error;
use crate::{Error, Result};

/// The largest text file, other than a table: room for the header of ten million TSG samples.
const MAX_BYTES: u64 = 1 << 30;

/// A line and its number, which counts from 1.
pub type Line<'a> = (usize, &'a str);

pub struct Text<'a> {
    pub path: &'a Path,
    pub content: String,
}

impl<'a> Text<'a> {
    pub fn read(path: &'a Path) -> Result<Self> {
        let content = orelab_table::read_text(path, MAX_BYTES).map_err(io_error(path))?;
        Ok(Self { path, content })
    }

    /// The lines that are not blank, trimmed.
    pub fn lines(&self) -> impl Iterator<Item = Line<'_>> + Clone {
        (1..).zip(self.content.lines().map(str::trim_ascii)).filter(|(_, line)| !line.is_empty())
    }

    /// Where a piece of the content starts in it.
    pub fn offset_of(&self, piece: &str) -> usize {
        piece.as_ptr().addr() - self.content.as_ptr().addr()
    }

    pub fn error(&self, line: impl Into<Option<usize>>, reason: impl ToString) -> Error {
        Error::Format { path: self.path.to_owned(), line: line.into(), reason: reason.to_string() }
    }

    /// Reads the rest of the file as `at_least` so many columns of numbers, parted by blanks.
    pub fn columns<'t>(
        &self,
        lines: impl Iterator<Item = Line<'t>>,
        at_least: usize,
    ) -> Result<Vec<Vec<f64>>> {
        let mut columns: Vec<Vec<f64>> = Vec::new();
        let mut ends = LineEnds::default();
        for (line, content) in lines {
            if columns.is_empty() {
                columns.resize(content.split_ascii_whitespace().count().max(at_least), Vec::new());
            }
            let mut found = 0;
            for cell in content.split_ascii_whitespace() {
                let value = number(cell).ok_or_else(|| {
                    self.error(line, format!("column {} holds {cell:?}, not a number", found + 1))
                })?;
                if let Some(column) = columns.get_mut(found) {
                    column.push(value);
                }
                found += 1;
            }
            if found != columns.len() {
                let expected = columns.len();
                let reason = format!("{found} numbers, not {expected}: is the file cut short?");
                return Err(self.error(line, reason));
            }
            ends.see(line, content);
        }
        if columns.is_empty() {
            return Err(self.error(None, "no values follow the header: is the file cut short?"));
        }
        match ends.shortened_last().filter(|_| !self.content.ends_with(char::is_whitespace)) {
            Some(line) => Err(self.error(line, "the file is cut short inside its last number")),
            None => Ok(columns),
        }
    }

    /// Holds a file to the count of bands in its header, if there is one.
    pub fn require_bands(&self, claimed: Option<&str>, found: usize) -> Result<()> {
        let Some(claimed) = claimed.and_then(number) else { return Ok(()) };
        super::require_present(self.path, "bands", claimed as u64, found as u64)
    }
}

/// Instruments print a fixed count of decimals, which gives away a cut in the last number.
#[derive(Default)]
struct LineEnds {
    last: Option<(usize, usize)>,
    /// The count of decimals on earlier lines, which is 0 unless they all agree.
    usual: Option<usize>,
}

impl LineEnds {
    fn see(&mut self, line: usize, content: &str) {
        let tail = content.bytes().rev().take_while(|byte| !b"., \t".contains(byte)).count();
        if let Some((_, earlier)) = self.last.replace((line, tail)) {
            self.usual = Some(if self.usual.unwrap_or(earlier) == earlier { earlier } else { 0 });
        }
    }

    fn shortened_last(&self) -> Option<usize> {
        self.last.filter(|&(_, tail)| tail < self.usual.unwrap_or(0)).map(|(line, _)| line)
    }
}

/// A number with a decimal point or comma. Infinities and USGS's -1.23e34 are missing.
pub fn number(cell: &str) -> Option<f64> {
    let value: f64 =
        fast_float2::parse(cell).or_else(|_| fast_float2::parse(cell.replace(',', "."))).ok()?;
    Some(super::unless_marker(value))
}

/// The `key: value` or `key= value` lines of a header.
#[derive(Default)]
pub struct Fields<'a>(pub Vec<(&'a str, &'a str)>);

impl<'a> Fields<'a> {
    /// Takes lines up to and including the one whose key is `last`, if there is one.
    pub fn until(
        lines: &mut impl Iterator<Item = Line<'a>>,
        separator: char,
        last: &str,
    ) -> Option<Self> {
        let mut fields = Vec::new();
        for (key, value) in lines.filter_map(|(_, line)| line.split_once(separator)) {
            if key.trim().eq_ignore_ascii_case(last) {
                return Some(Self(fields));
            }
            fields.push((key.trim(), value.trim()));
        }
        None
    }

    pub fn get(&self, key: &str) -> Option<&'a str> {
        self.0.iter().find(|field| field.0.eq_ignore_ascii_case(key)).map(|field| field.1)
    }
}
