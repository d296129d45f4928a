//! A run of rows: the unit in which a table is split, stored and converted on threads.

use std::ops::Range;
use std::sync::Arc;

use crate::formula::unguard;
use crate::text::Text;

/// Rows of one width, as positions in a text.
#[derive(Clone, Default)]
pub(crate) struct Segment {
    /// The whole file where no cell needed unquoting; otherwise this segment's own copy.
    pub text: Arc<Text>,
    /// Where in `text` the `bounds` count from.
    pub offset: usize,
    /// For each row, the start of each cell and of one more. One byte lies between two cells.
    pub bounds: Vec<u32>,
    /// For each row, its line after `first_line`.
    pub lines: Vec<u32>,
    pub first_line: usize,
    pub first_row: usize,
    pub width: usize,
    /// Whether any cell may hold a comma, and whether any may hold a point.
    pub has_commas: bool,
    pub has_points: bool,
}

impl Segment {
    pub fn len(&self) -> usize {
        self.lines.len()
    }

    /// Where a cell lies in the text, with its padding.
    #[inline]
    fn span(&self, row: usize, column: usize) -> Range<usize> {
        let at = row * (self.width + 1) + column;
        let (start, next) = (self.bounds[at] as usize, self.bounds[at + 1] as usize);
        // The cells that a short row lacks start where the next one does.
        if next > start { self.offset + start..self.offset + next - 1 } else { 0..0 }
    }

    #[inline]
    pub fn cell(&self, row: usize, column: usize) -> &str {
        match &self.text[self.span(row, column)] {
            cell if matches!(cell.as_bytes(), [b'('..=b'~', .., b'!'..=b'~']) => cell,
            cell => unguard(cell.trim()),
        }
    }

    /// The cells of a column, with their padding.
    #[inline]
    pub fn column_bytes(&self, column: usize) -> impl Iterator<Item = &[u8]> {
        let text = &self.text.as_bytes()[self.offset..];
        self.bounds.chunks_exact(self.width + 1).map(move |row| {
            let (start, next) = (row[column] as usize, row[column + 1] as usize);
            text.get(start..next.wrapping_sub(1)).unwrap_or_default()
        })
    }

    /// Removes up to `count` rows from the top.
    pub fn remove_first(&mut self, count: usize) {
        let count = count.min(self.len());
        self.lines.drain(..count);
        self.bounds.drain(..count * (self.width + 1));
    }

    /// Removes the last row.
    pub fn pop(&mut self) {
        self.lines.pop();
        self.bounds.truncate(self.len() * (self.width + 1));
    }
}
