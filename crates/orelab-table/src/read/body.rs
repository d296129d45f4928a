//! Splitting the rows below the header, a segment to a thread.

use std::ops::Range;
use std::sync::Arc;

use memchr::{memchr, memchr_iter};
use rayon::prelude::*;

use super::footer::remove_footer;
use super::layout::Layout;
use super::record::{Records, Separator};
use super::scan::try_for_each_break;
use crate::segment::Segment;
use crate::text::Text;
use crate::{Error, Note, Result};

/// A segment is about this long, so that it is split and parsed within a core's cache.
const SEGMENT_BYTES: usize = 1 << 18;

/// Positions within a segment are 32-bit.
const MAX_SEGMENT_BYTES: usize = 1 << 30;

/// Filling short rows may not make a segment's index longer than this, or than its text.
const MAX_FILLED_CELLS: usize = 16 * SEGMENT_BYTES;

pub(super) fn split(
    file: &str,
    text: Arc<Text>,
    layout: &Layout,
) -> Result<(Vec<Segment>, Vec<Note>)> {
    let ranges = cut(text.as_bytes(), layout.start, layout.separator);
    let parts: Vec<_> =
        ranges.into_par_iter().map(|range| Part::read(&text, range, layout)).collect();

    let (mut segments, mut short, mut skipped) = (Vec::new(), Vec::new(), layout.skipped.clone());
    let (mut first_line, mut first_row) = (layout.line, 0);
    let refuse = |line, problem| Error::Line { file: file.to_owned(), line, problem };
    for part in parts {
        let part = part.map_err(|(line, problem)| refuse(first_line + line, problem))?;
        short.extend(part.short.iter().map(|line| first_line + line));
        skipped.extend(part.skipped.iter().map(|line| first_line + line));
        let segment = Segment { first_line, first_row, ..part.segment };
        first_line += part.line_count;
        first_row += segment.len();
        segments.extend((segment.len() > 0).then_some(segment));
    }
    let footer = remove_footer(&mut segments, &short, layout);
    short.retain(|line| !footer.contains(line));
    skipped.extend(footer);
    if short == [first_line - 1] && !text.ends_with('\n') {
        let problem = "the last row ends early: the file seems to be cut short".to_owned();
        return Err(refuse(short[0], problem));
    }
    let short = short.first().map(|&line| Note::ShortRows { count: short.len(), line });
    let skipped =
        skipped.iter().min().map(|&line| Note::SkippedLines { count: skipped.len(), line });
    Ok((segments, short.into_iter().chain(skipped).collect()))
}

/// Cuts the body at line breaks that are outside quotes.
fn cut(bytes: &[u8], mut start: usize, separator: Separator) -> Vec<Range<usize>> {
    let line_end = |at: usize| {
        let rest = bytes.get(at..).unwrap_or_default();
        memchr(b'\n', rest).map_or(bytes.len(), |found| at + found + 1)
    };
    let mut ranges = Vec::new();
    while start < bytes.len() {
        let (mut at, mut end) = (start, line_end(start + SEGMENT_BYTES));
        while let Some(quote) = memchr(b'"', &bytes[at..end]).map(|found| at + found) {
            let before = bytes[start..quote]
                .iter()
                .rfind(|&&b| separator.ends_cell(b) || !separator.pads(b));
            let opens = before.is_none_or(|&byte| separator.ends_cell(byte));
            let close = if opens { separator.closing_quote(bytes, quote) } else { None };
            at = close.unwrap_or(quote) + 1;
            if at > end {
                end = line_end(at);
            }
        }
        ranges.push(start..end);
        start = end;
    }
    ranges
}

/// A line within a segment, and what is wrong with it.
type Fault = (usize, String);

/// A segment while it is being read. Lines count from its start.
struct Part<'a> {
    layout: &'a Layout,
    segment: Segment,
    line_count: usize,
    short: Vec<usize>,
    skipped: Vec<usize>,
}

impl<'a> Part<'a> {
    fn read(file: &Arc<Text>, range: Range<usize>, layout: &'a Layout) -> Result<Self, Fault> {
        if range.len() > MAX_SEGMENT_BYTES {
            return Err((0, "a row from here on is longer than 1 GiB".to_owned()));
        }
        let segment = Segment { width: layout.names.len(), ..Segment::default() };
        let mut part = Self { layout, segment, line_count: 0, short: vec![], skipped: vec![] };
        let text = &file[range.clone()];
        let contains = |text: &str, byte| memchr(byte, text.as_bytes()).is_some();
        if layout.separator == Separator::Whitespace || contains(text, b'"') {
            let cells = part.copy_cells(text)?;
            part.segment.has_commas = contains(&cells, b',');
            part.segment.text = Arc::new(cells.into());
        } else {
            part.index_cells(text)?;
            part.segment.has_commas = layout.separator != Separator::Comma && contains(text, b',');
            (part.segment.text, part.segment.offset) = (Arc::clone(file), range.start);
        }
        part.segment.has_points = contains(text, b'.');
        Ok(part)
    }

    /// Finds the cells where they lie.
    fn index_cells(&mut self, text: &str) -> Result<(), Fault> {
        let (bytes, separator) = (text.as_bytes(), self.layout.separator.byte());
        let lines = memchr_iter(b'\n', bytes).count() + 1;
        self.segment.lines.reserve(lines);
        self.segment.bounds.reserve(bytes.len().min(lines * (self.segment.width + 1)) + 1);
        self.segment.bounds.push(0);
        let mut first = 0;
        try_for_each_break(bytes, separator, |at| {
            if bytes[at] == separator {
                self.segment.bounds.push(at as u32 + 1);
            } else {
                first = self.end_line(text, first, at)?;
            }
            Ok(())
        })?;
        if !text.ends_with('\n') {
            self.end_line(text, first, bytes.len())?;
        }
        self.segment.bounds.pop();
        Ok(())
    }

    /// Ends the row whose bounds start at `first`, and starts the next.
    #[inline(always)]
    fn end_line(&mut self, text: &str, first: usize, at: usize) -> Result<usize, Fault> {
        let has_return = text.as_bytes()[..at].ends_with(b"\r");
        self.segment.bounds.push(at as u32 + u32::from(!has_return));
        self.end_row(text, first, self.line_count)?;
        self.line_count += 1;
        self.segment.bounds.push(at as u32 + 1);
        Ok(self.segment.bounds.len() - 1)
    }

    /// Copies the cells out of their quotes and padding.
    fn copy_cells(&mut self, text: &str) -> Result<String, Fault> {
        let mut records = Records::new(text, self.layout.separator);
        let mut cells = String::with_capacity(text.len() + 1);
        while !records.is_done() {
            let (first, line) = (self.segment.bounds.len(), records.line);
            self.segment.bounds.push(cells.len() as u32);
            records.next(|cell| {
                cells.push_str(&cell);
                cells.push('\n');
                self.segment.bounds.push(cells.len() as u32);
            });
            self.end_row(&cells, first, line)?;
        }
        self.line_count = records.line;
        Ok(cells)
    }

    /// Keeps, fits or drops the row whose bounds start at `first`.
    #[inline(always)]
    fn end_row(&mut self, text: &str, first: usize, line: usize) -> Result<(), Fault> {
        let bounds = &self.segment.bounds[first..];
        let starts_well = bounds.len() == self.segment.width + 1
            && bounds[1] > bounds[0] + 1
            && self.starts_like_data(&text.as_bytes()[bounds[0] as usize..]);
        if starts_well || self.fit_row(text, first, line)? {
            self.segment.lines.push(line as u32);
        } else {
            self.segment.bounds.truncate(first);
        }
        Ok(())
    }

    /// Whether a row starts with no blank, no `#`, and not as the header does.
    #[inline]
    fn starts_like_data(&self, row: &[u8]) -> bool {
        let name = self.layout.names[0].as_bytes();
        matches!(row[0], b'$'..=b'~') && !(name.first() == row.first() && row.starts_with(name))
    }

    /// Gives an unusual row the header's width, or returns false if it holds no data.
    fn fit_row(&mut self, text: &str, first: usize, line: usize) -> Result<bool, Fault> {
        let (width, bounds) = (self.segment.width, &self.segment.bounds[first..]);
        let cells =
            bounds.windows(2).map(|pair| text[pair[0] as usize..pair[1] as usize - 1].trim());
        let is_filled = |cell: &str| !cell.is_empty() && cell != "\x1a";
        let Some(extent) = cells.clone().rposition(is_filled).map(|last| last + 1) else {
            return Ok(false);
        };
        let (count, leading) = (cells.len(), cells.clone().next().unwrap_or_default());
        let is_spaced = self.layout.separator == Separator::Whitespace;
        // `#12` and `#N/A` may start a row of data.
        let is_comment = leading.starts_with('#')
            && (count != width || leading == "#" || leading.starts_with("# "));
        let is_header = self.layout.has_header && cells.take(width).eq(&self.layout.names);
        if is_comment || is_header {
            self.skipped.push(line);
            return Ok(false);
        }
        if extent > width || (is_spaced && count < width) {
            let advice = if is_spaced {
                "between spaces, no cell may be empty or hold a space"
            } else {
                "put quotes around a cell that holds the separator"
            };
            return Err((line, format!("{extent} cells under {width} columns: {advice}")));
        }
        if count < width {
            if first + width > MAX_FILLED_CELLS.max(text.len()) {
                return Err((
                    line,
                    format!("this and many other rows have far under {width} cells"),
                ));
            }
            self.short.push(line);
        }
        let end = bounds[count];
        self.segment.bounds.resize(first + width + 1, end);
        Ok(true)
    }
}
