use std::fmt;
use std::path::Path;

use crate::error::quote;
use crate::segment::Segment;
use crate::{Column, Decimal, Error, Reader, Result};

/// Named columns of text, each row with the line that it came from.
#[derive(Clone)]
pub struct Table {
    pub(crate) file: String,
    pub(crate) titles: Vec<String>,
    pub(crate) names: Vec<String>,
    pub(crate) captions: Captions,
    pub(crate) has_header: bool,
    /// The decimal mark of each column.
    pub(crate) decimals: Vec<Decimal>,
    /// In order, and none empty.
    pub(crate) segments: Vec<Segment>,
    pub(crate) notes: Vec<Note>,
}

/// The cells of the rows on either side of the header, where there are such rows.
#[derive(Clone, Default)]
pub(crate) struct Captions {
    pub above: Vec<String>,
    pub units: Vec<String>,
}

/// Something that the reader mended or left out, which the user should hear of.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Note {
    /// Rows ended early, and the cells that they lack are empty.
    ShortRows {
        /// How many.
        count: usize,
        /// The line of the first.
        line: usize,
    },
    /// Lines below the header were remarks, units, methods, limits, totals or the header again.
    SkippedLines {
        /// How many.
        count: usize,
        /// The first.
        line: usize,
    },
    /// One of several worksheets was read.
    Sheet {
        /// Its name.
        name: String,
    },
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ShortRows { count, line } => {
                write!(f, "rows that end early, filled with empty cells: {count}, from line {line}")
            }
            Self::SkippedLines { count, line } => {
                write!(
                    f,
                    "lines left out as remarks, units, methods, totals or headers: {count}, from line {line}"
                )
            }
            Self::Sheet { name } => {
                write!(f, "read the sheet {}; FILE#SHEET picks another", quote(name))
            }
        }
    }
}

impl Table {
    /// Reads a file, whatever its layout. `FILE#SHEET` picks a worksheet. [`Reader`] has options.
    ///
    /// # Errors
    /// If the file cannot be read, holds no table, or has a line that does not fit the header.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        Reader::new().read(path)
    }

    /// Reads the content of a file. `file` is its name in messages.
    ///
    /// # Errors
    /// As for [`read`](Self::read).
    pub fn from_bytes(file: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Result<Self> {
        Reader::new().read_bytes(file, bytes)
    }

    /// The file's name, as messages give it.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The lines above the header, without the empty ones.
    pub fn titles(&self) -> &[String] {
        &self.titles
    }

    /// The names of the columns. One that has none is `column N`, counting from 1.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Whether the file names its columns, rather than starting with data.
    pub fn has_header(&self) -> bool {
        self.has_header
    }

    /// What the reader mended or left out.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// The number of rows, not counting empty ones.
    pub fn row_count(&self) -> usize {
        self.segments.last().map_or(0, |last| last.first_row + last.len())
    }

    /// The number of columns.
    pub fn column_count(&self) -> usize {
        self.names.len()
    }

    /// The line of the file, from 1, on which `row` starts.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn line(&self, row: usize) -> usize {
        let (segment, row) = self.locate(row);
        segment.first_line + segment.lines[row] as usize
    }

    /// The line of every row.
    pub fn lines(&self) -> impl Iterator<Item = usize> + Clone {
        self.segments.iter().flat_map(|s| s.lines.iter().map(|&line| s.first_line + line as usize))
    }

    /// The table without its first `count` rows. The text is shared, not copied.
    #[must_use]
    pub fn below(&self, count: usize) -> Self {
        let mut rest = self.clone();
        for segment in &mut rest.segments {
            segment.remove_first(count.saturating_sub(segment.first_row));
            segment.first_row = segment.first_row.saturating_sub(count);
        }
        rest.segments.retain(|segment| segment.len() > 0);
        rest
    }

    pub(crate) fn locate(&self, row: usize) -> (&Segment, usize) {
        assert!(row < self.row_count(), "row {row} of a table of {}", self.row_count());
        let segment = &self.segments[self.segments.partition_point(|s| s.first_row <= row) - 1];
        (segment, row - segment.first_row)
    }

    /// The columns, from left to right.
    pub fn columns(
        &self,
    ) -> impl ExactSizeIterator<Item = Column<'_>> + DoubleEndedIterator + Clone {
        (0..self.column_count()).map(|index| Column { table: self, index })
    }

    /// The column at `index`, from 0.
    pub fn column_at(&self, index: usize) -> Option<Column<'_>> {
        (index < self.column_count()).then_some(Column { table: self, index })
    }

    /// The column with this name, if [`column`](Self::column) finds one.
    pub fn find(&self, name: &str) -> Option<Column<'_>> {
        self.column(name).ok()
    }

    /// The column with this name: exactly, or else in any letter case, or else with any spaces,
    /// brackets and underscores.
    ///
    /// # Errors
    /// If there is none, with the nearest name as a suggestion, or more than one.
    pub fn column(&self, name: &str) -> Result<Column<'_>> {
        let (file, shown) = (self.file.clone(), quote(name));
        let spellings: [fn(&str) -> String; 3] = [str::to_owned, str::to_lowercase, simplified];
        for spell in spellings {
            let wanted = spell(name.trim());
            let found: Vec<_> = self.columns().filter(|c| spell(c.name()) == wanted).collect();
            match found[..] {
                [] => {}
                [column] => return Ok(column),
                [first, second, ..] => {
                    let (first, second) = (first.index + 1, second.index + 1);
                    let advice = format!("rename column {first} or column {second}");
                    return Err(Error::SeveralColumns { file, name: shown, advice });
                }
            }
        }
        let advice = match nearest_name(name, self.names.iter().map(String::as_str)) {
            Some(nearest) => format!("did you mean {}?", quote(nearest)),
            None => self.describe_columns(),
        };
        Err(Error::NoColumn { file, name: shown, advice })
    }

    pub(crate) fn describe_columns(&self) -> String {
        const MOST: usize = 20;
        if !self.has_header {
            return "it starts with numbers, so add a header line".to_owned();
        }
        let shown: Vec<_> = self.names.iter().take(MOST).map(|name| quote(name)).collect();
        let more = if self.names.len() > MOST { ", ..." } else { "" };
        let is_garbled = self.names.iter().any(|name| name.contains(char::REPLACEMENT_CHARACTER));
        let cause =
            if is_garbled { ". A name has an unknown letter: save the file as UTF-8" } else { "" };
        format!("its columns are {}{more}{cause}", shown.join(", "))
    }
}

/// The one of `names` that `mistyped` was most likely meant for, if any is near enough to suggest.
///
/// ```
/// assert_eq!(orelab_table::nearest_name("coper", ["Zinc", "Copper"]), Some("Copper"));
/// ```
pub fn nearest_name<'n>(
    mistyped: &str,
    names: impl IntoIterator<Item = &'n str>,
) -> Option<&'n str> {
    let wanted = simplified(mistyped);
    let scored =
        names.into_iter().map(|name| (strsim::jaro_winkler(&wanted, &simplified(name)), name));
    let (score, nearest) = scored.min_by(|a, b| b.0.total_cmp(&a.0))?;
    (score > 0.8).then_some(nearest)
}

/// A name in lower case, without the signs that people put between words.
pub(crate) fn simplified(name: &str) -> String {
    let separates = |c: char| c.is_whitespace() || "_-()[]".contains(c);
    name.chars().filter(|&c| !separates(c)).flat_map(char::to_lowercase).collect()
}

impl fmt::Debug for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Table")
            .field("file", &self.file)
            .field("names", &self.names)
            .field("rows", &self.row_count())
            .finish_non_exhaustive()
    }
}
