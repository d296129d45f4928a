//! From a file to a [`Table`]: unpack, decode, find the layout, split the body on threads.

mod body;
mod decimal;
mod footer;
mod header;
mod layout;
mod record;
mod scan;
#[cfg(feature = "xlsx")]
mod workbook;

use std::io;
use std::path::Path;
use std::sync::Arc;

use flate2::read::MultiGzDecoder;

use self::layout::Layout;
pub use self::record::Separator;
use crate::text::{Text, read_file, read_up_to};
use crate::{Decimal, Error, Result, Table};

/// The most that a table may hold, after unpacking: 16 GiB.
const MAX_BYTES: u64 = 16 << 30;

/// Text tables pack to about a tenth, and the most repetitive to a few hundredths.
const MAX_UNPACKING_RATIO: u64 = 250;

/// Whether a table's first full row names its columns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Header {
    /// It does, unless it holds only numbers that do not run like wavelengths.
    #[default]
    Detect,
    /// It does.
    Present,
    /// It is data.
    Absent,
}

/// Reads tables. Whatever is not stated is found from the content.
///
/// ```
/// use orelab_table::{Decimal, Reader};
///
/// let table = Reader::new().decimal(Decimal::Comma).read_bytes("a.txt", "x\ty\n1,250\t2\n")?;
/// assert_eq!(table.column("x")?.numbers()?, [1.25]);
/// # Ok::<(), orelab_table::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Reader {
    separator: Option<Separator>,
    decimal: Decimal,
    header: Header,
    sheet: Option<String>,
}

impl Reader {
    /// A reader that finds everything for itself.
    pub fn new() -> Self {
        Self::default()
    }

    /// States what lies between cells.
    #[must_use]
    pub fn separator(self, separator: Separator) -> Self {
        Self { separator: Some(separator), ..self }
    }

    /// States the decimal mark.
    #[must_use]
    pub fn decimal(self, decimal: Decimal) -> Self {
        Self { decimal, ..self }
    }

    /// States whether there is a header.
    #[must_use]
    pub fn header(self, header: Header) -> Self {
        Self { header, ..self }
    }

    /// Picks a worksheet by name. The default is the first visible one that holds a table.
    #[must_use]
    pub fn sheet(self, name: impl Into<String>) -> Self {
        Self { sheet: Some(name.into()), ..self }
    }

    /// The file that `path` names: itself, or `FILE` of `FILE#SHEET`.
    pub fn file_of(path: &Path) -> &Path {
        split_sheet(path).map_or(path, |(file, _)| file)
    }

    /// Reads a file. `FILE#SHEET` picks a worksheet.
    ///
    /// # Errors
    /// If the file cannot be read, holds no table, or has a line that does not fit the header.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<Table> {
        let path = path.as_ref();
        let file = path.display().to_string();
        let bytes = read_file(Self::file_of(path), MAX_BYTES).map_err(failure(&file))?;
        match split_sheet(path) {
            Some((_, sheet)) => self.clone().sheet(sheet).read_bytes(file, bytes),
            None => self.read_bytes(file, bytes),
        }
    }

    /// Reads the content of a file. `file` is its name in messages.
    ///
    /// # Errors
    /// As for [`read`](Self::read).
    pub fn read_bytes(&self, file: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Result<Table> {
        let (file, mut bytes) = (file.into(), bytes.into());
        if bytes.starts_with(b"\x1f\x8b") {
            let limit = unpacking_limit(bytes.len());
            let unpacked = read_up_to(MultiGzDecoder::new(&bytes[..]), 0, limit);
            bytes = unpacked.map_err(failure(&file))?;
        }
        #[cfg(feature = "xlsx")]
        if bytes.starts_with(b"PK\x03\x04") {
            return workbook::read(self, &file, &bytes);
        }
        if self.sheet.is_some() {
            return Err(Error::file(&file, "only an xlsx workbook has sheets"));
        }
        self.read_text(file, Text::decode(bytes))
    }

    fn read_text(&self, file: String, text: Text) -> Result<Table> {
        // Instruments leave a few zero bytes in their titles; binary files are full of such codes.
        let top = &text.as_bytes()[..text.len().min(1024)];
        if ["II*\0", "MM\0*", "II+\0", "MM\0+"].iter().any(|tiff| text.starts_with(tiff)) {
            return Err(Error::file(&file, "it is a TIFF image, not a table"));
        }
        if text.get(..14).is_some_and(|start| start.eq_ignore_ascii_case("<!doctype html")) {
            return Err(Error::file(&file, "it is a web page, not a table"));
        }
        if text.starts_with("PK\x03\x04")
            || 25 * top.iter().filter(|&&byte| byte < 9).count() > top.len()
        {
            return Err(Error::file(&file, "it is not a text table: save it as CSV, in UTF-8"));
        }
        let layout = Layout::find(self, &file, &text)?;
        let (segments, notes) = body::split(&file, Arc::new(text), &layout)?;
        let Layout { separator, titles, names, has_header, captions, .. } = layout;
        let decimals = vec![self.decimal; names.len()];
        let mut table =
            Table { file, titles, names, captions, has_header, decimals, segments, notes };
        if self.decimal == Decimal::Unknown {
            table.decimals = decimal::find(&table, separator);
        }
        Ok(table)
    }
}

fn split_sheet(path: &Path) -> Option<(&Path, &str)> {
    let (file, sheet) = path.to_str()?.rsplit_once('#')?;
    (!path.exists() && Path::new(file).is_file()).then_some((Path::new(file), sheet))
}

fn unpacking_limit(packed: usize) -> u64 {
    (packed as u64).saturating_mul(MAX_UNPACKING_RATIO).clamp(256 << 20, MAX_BYTES)
}

fn failure(file: &str) -> impl Fn(io::Error) -> Error {
    move |cause| Error::Read { file: file.to_owned(), cause }
}
