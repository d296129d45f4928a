//! Splitting one record into cells, with quotes and runs of spaces.

use std::borrow::Cow;

use memchr::{memchr, memchr_iter};

/// What lies between the cells of a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Separator {
    /// A tab.
    Tab,
    /// `;`
    Semicolon,
    /// `|`
    Bar,
    /// `,`
    Comma,
    /// Any run of spaces and tabs.
    Whitespace,
}

impl Separator {
    pub(crate) const ALL: [Self; 5] =
        [Self::Tab, Self::Semicolon, Self::Bar, Self::Comma, Self::Whitespace];

    pub(crate) fn byte(self) -> u8 {
        match self {
            Self::Tab => b'\t',
            Self::Semicolon => b';',
            Self::Bar => b'|',
            Self::Comma => b',',
            Self::Whitespace => b' ',
        }
    }

    #[inline]
    pub(crate) fn ends_cell(self, byte: u8) -> bool {
        byte == self.byte() || byte == b'\n' || (self == Self::Whitespace && byte == b'\t')
    }

    /// Whether `byte` is blank space before or after a cell.
    #[inline]
    pub(crate) fn pads(self, byte: u8) -> bool {
        byte == b' ' || byte == b'\r' || (self == Self::Whitespace && byte == b'\t')
    }

    /// The closing quote, if the quote at `open` starts a cell that is properly quoted.
    /// Any other quote, as in `5" core`, is part of its cell.
    pub(crate) fn closing_quote(self, bytes: &[u8], open: usize) -> Option<usize> {
        let mut close = open;
        loop {
            close += 1 + memchr(b'"', &bytes[close + 1..])?;
            if bytes.get(close + 1) != Some(&b'"') {
                break;
            }
            close += 1;
        }
        let next = bytes[close + 1..].iter().find(|&&b| self.ends_cell(b) || !self.pads(b));
        next.is_none_or(|&byte| self.ends_cell(byte)).then_some(close)
    }
}

/// A position in delimited text.
pub(super) struct Records<'a> {
    text: &'a str,
    separator: Separator,
    /// The start of the next record.
    pub at: usize,
    /// The line breaks before it.
    pub line: usize,
}

impl<'a> Records<'a> {
    pub fn new(text: &'a str, separator: Separator) -> Self {
        Self { text, separator, at: 0, line: 0 }
    }

    pub fn is_done(&self) -> bool {
        self.at >= self.text.len()
    }

    /// Passes the cells of the next record to `cell`.
    #[inline]
    pub fn next(&mut self, mut cell: impl FnMut(Cow<'a, str>)) {
        let (text, bytes, separator) = (self.text, self.text.as_bytes(), self.separator);
        let mut at = self.at;
        loop {
            while bytes.get(at).is_some_and(|&byte| separator.pads(byte)) {
                at += 1;
            }
            let (start, first) = (at, bytes.get(at).copied().unwrap_or(b'\n'));
            if first == b'\n' && separator == Separator::Whitespace {
                break;
            }
            let close = if first == b'"' { separator.closing_quote(bytes, at) } else { None };
            at = close.unwrap_or(at);
            while bytes.get(at).is_some_and(|&byte| !separator.ends_cell(byte)) {
                at += 1;
            }
            cell(match close {
                None => text[start..at].trim_ascii_end().into(),
                Some(close) => self.unquote(&text[start + 1..close]),
            });
            if bytes.get(at).is_none_or(|&byte| byte == b'\n') {
                break;
            }
            at += 1;
        }
        self.at = text.len().min(at + 1);
        self.line += 1;
    }

    fn unquote(&mut self, inside: &'a str) -> Cow<'a, str> {
        if !inside.bytes().any(|byte| byte == b'"' || byte == b'\n') {
            return inside.into();
        }
        self.line += memchr_iter(b'\n', inside.as_bytes()).count();
        inside.replace("\"\"", "\"").into()
    }
}
