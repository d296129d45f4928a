use std::collections::HashMap;
use std::fmt::{self, Display};
use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::{Error, HeaderError};

/// The largest header that is read: room for the names of a million spectra.
pub const MAX_HEADER_BYTES: u64 = 64 << 20;

#[derive(Clone, Debug, PartialEq, Eq)]
struct Entry {
    key: String,
    value: String,
    braced: bool,
}

/// The `key = value` lines of a `.hdr` file. `to_string` writes them.
///
/// Keys are held, and asked for, in lower case with single spaces. Comments (`;`) and lines
/// without `=` are skipped, an empty value counts as absent, and the last of a repeated key holds.
///
/// ```
/// let header = orelab_envi::Header::parse("ENVI\nBand  Names = { red,\n green }\nsensor type =")?;
/// assert_eq!(header.list("band names"), Some(vec!["red", "green"]));
/// assert_eq!(header.get("sensor type"), None);
/// # Ok::<(), orelab_envi::HeaderError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Header {
    entries: Vec<Entry>,
    positions: HashMap<String, usize>,
}

impl Header {
    /// Reads a header file, in UTF-8 unless a byte-order mark says otherwise.
    ///
    /// # Errors
    /// If it cannot be read, is too long, or does not [`parse`](Self::parse).
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(MAX_HEADER_BYTES + 1).read_to_end(&mut bytes))
            .map_err(|cause| Error::Io { path: path.into(), cause })?;
        let parsed = if bytes.len() as u64 > MAX_HEADER_BYTES {
            Err(HeaderError::TooLong)
        } else {
            Self::parse(&encoding_rs::UTF_8.decode(&bytes).0)
        };
        parsed.map_err(|cause| Error::Header { path: path.into(), cause })
    }

    /// Splits the text into keys and values, without yet interpreting them.
    ///
    /// # Errors
    /// If the text does not start with `ENVI`, or a brace is never closed.
    pub fn parse(text: &str) -> Result<Self, HeaderError> {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let mut lines = (1..).zip(text.lines().map(str::trim));
        lines
            .find(|(_, line)| !line.is_empty() && !line.starts_with(';'))
            .and_then(|(_, line)| line.get(..4))
            .filter(|word| word.eq_ignore_ascii_case("ENVI"))
            .ok_or(HeaderError::NotEnvi)?;

        let mut lines = lines.filter(|(_, line)| !line.starts_with(';')).peekable();
        let mut header = Self::default();
        while let Some((line, content)) = lines.next() {
            let Some((key, value)) = content.split_once('=') else { continue };
            let key = key.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
            let mut value = value.trim();
            if value.is_empty() {
                value = lines.next_if(|(_, next)| next.starts_with('{')).map_or("", |next| next.1);
            }
            if let Some(first) = value.strip_prefix('{') {
                match until_closing_brace(first, lines.by_ref().map(|(_, line)| line)) {
                    Some(value) => header.insert(&key, value, true),
                    None => return Err(HeaderError::Unclosed { key, line }),
                };
            } else {
                let uncommented = value.split_once(" ;").map_or(value, |(value, _)| value);
                header.insert(&key, uncommented.to_owned(), false);
            }
        }
        Ok(header)
    }

    /// Every key with its value, in the order of the file.
    pub fn entries(&self) -> impl Iterator<Item = (&str, &str)> {
        self.entries.iter().map(|entry| (entry.key.as_str(), entry.value.as_str()))
    }

    /// The value of `key`, without its braces.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.positions.get(key).map(|&position| self.entries[position].value.as_str())
    }

    /// The value of `key`, split at commas. A last comma is ignored.
    pub fn list(&self, key: &str) -> Option<Vec<&str>> {
        self.get(key).map(|value| value.split_terminator(',').map(str::trim).collect())
    }

    /// The value of `key` as a number.
    ///
    /// # Errors
    /// If it is something else.
    pub fn number(&self, key: &str) -> Result<Option<f64>, HeaderError> {
        self.get(key).map(|text| parse_number(key, text)).transpose()
    }

    /// The value of `key` as a list of numbers.
    ///
    /// # Errors
    /// If an item is something else.
    pub fn numbers(&self, key: &str) -> Result<Option<Vec<f64>>, HeaderError> {
        let parse = |items: Vec<&str>| items.iter().map(|item| parse_number(key, item)).collect();
        self.list(key).map(parse).transpose()
    }

    /// Sets a bare value. Braces and line breaks in it become parentheses and spaces.
    pub fn set(&mut self, key: &str, value: impl Display) -> &mut Self {
        self.insert(key, harmless(value), false)
    }

    /// Sets a value in braces, such as `description`, with the replacements of [`set`](Self::set).
    pub fn set_text(&mut self, key: &str, text: impl Display) -> &mut Self {
        self.insert(key, harmless(text), true)
    }

    /// Sets a list. The format has no quoting, so commas in an item become semicolons.
    pub fn set_list(&mut self, key: &str, items: impl IntoIterator<Item: Display>) -> &mut Self {
        let mut value = String::new();
        let mut line_start = 0;
        for (index, item) in items.into_iter().enumerate() {
            let item = harmless(item).replace(',', ";");
            // GDAL gives up on very long lines; a line that starts with `;` would be a comment.
            if value.len() - line_start > 70 && !item.starts_with(';') {
                value.push_str(",\n");
                line_start = value.len();
            } else if index > 0 {
                value.push_str(", ");
            }
            value.push_str(&item);
        }
        if value.trim_end().ends_with(',') {
            value.push(',');
        }
        self.insert(key, value, true)
    }

    fn insert(&mut self, key: &str, value: String, braced: bool) -> &mut Self {
        let entry = Entry { key: key.to_owned(), value: value.trim().to_owned(), braced };
        if entry.value.is_empty() {
            return self;
        }
        match self.positions.get(key) {
            Some(&position) => self.entries[position] = entry,
            None => {
                self.positions.insert(entry.key.clone(), self.entries.len());
                self.entries.push(entry);
            }
        }
        self
    }
}

impl Display for Header {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "ENVI")?;
        self.entries.iter().try_for_each(|Entry { key, value, braced }| match braced {
            true => writeln!(f, "{key} = {{{value}}}"),
            false => writeln!(f, "{key} = {value}"),
        })
    }
}

fn until_closing_brace<'a>(first: &'a str, rest: impl Iterator<Item = &'a str>) -> Option<String> {
    let mut value = String::new();
    let mut depth = 1_usize;
    for line in std::iter::once(first).chain(rest) {
        for (position, brace) in line.match_indices(['{', '}']) {
            depth = if brace == "{" { depth + 1 } else { depth - 1 };
            if depth == 0 {
                return Some(value + &line[..position]);
            }
        }
        value.extend([line, "\n"]);
    }
    None
}

fn parse_number(key: &str, text: &str) -> Result<f64, HeaderError> {
    text.parse().map_err(|_| HeaderError::invalid(key, text, "a number, with a decimal point"))
}

fn harmless(value: impl Display) -> String {
    value
        .to_string()
        .replace('{', "(")
        .replace('}', ")")
        .replace(char::is_control, " ")
        .trim()
        .into()
}
