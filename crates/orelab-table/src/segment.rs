//! A run of rows: the unit in which a table is split, stored and converted on threads.

use std::ops::Range;
use std::sync::Arc;

use crate::formula::unguard;

/// Rows of one width, as positions in a text.
#[derive(Clone, Default)]
pub(crate) struct Segment {
    /// The whole file where no cell needed unquoting; otherwise this segment's own copy.
    pub text: Arc<String>,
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

    /// Where a cell lies in the text.
    #[inline]
    fn span(&self, row: usize, column: usize) -> Range<usize> {
        let at = row * (self.width + 1) + column;
        let (start, next) = (self.bounds[at] as usize, self.bounds[at + 1] as usize);
        // The cells that a short row lacks start where the next one does.
        if next > start { self.offset + start..self.offset + next - 1 } else { 0..0 }
    }

    /// A cell with its padding.
    #[inline]
    pub fn bytes(&self, row: usize, column: usize) -> &[u8] {
        &self.text.as_bytes()[self.span(row, column)]
    }

    #[inline]
    pub fn cell(&self, row: usize, column: usize) -> &str {
        unguard(self.text[self.span(row, column)].trim())
    }

    /// Removes the rows for which `keep` is false, and returns their lines.
    pub fn retain(&mut self, mut keep: impl FnMut(&Self, usize) -> bool) -> Vec<usize> {
        let stride = self.width + 1;
        let mut removed = Vec::new();
        for row in 0..self.len() {
            if !keep(self, row) {
                removed.push(self.first_line + self.lines[row] as usize);
            } else if !removed.is_empty() {
                let to = row - removed.len();
                self.bounds.copy_within(row * stride..(row + 1) * stride, to * stride);
                self.lines[to] = self.lines[row];
            }
        }
        self.lines.truncate(self.len() - removed.len());
        self.bounds.truncate(self.len() * stride);
        removed
    }
}
