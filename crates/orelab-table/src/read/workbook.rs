//! Worksheets, turned into delimited text so that one set of rules reads every table.

use std::fmt::Write;
use std::io::{self, Cursor, Read};

use calamine::{DataRef, Reader as _, SheetType, SheetVisible, Xlsx, XlsxError};

use super::unpacking_limit;
use crate::error::quote;
use crate::{Error, Note, Reader, Result, Separator, Table};

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

pub(super) fn read(reader: &Reader, file: &str, bytes: &[u8]) -> Result<Table> {
    let damaged =
        |error| Error::file(file, format!("it is not a readable xlsx workbook ({error})"));
    check_parts(bytes, unpacking_limit(bytes.len())).map_err(damaged)?;
    let mut workbook = Workbook::new(Cursor::new(bytes)).map_err(damaged)?;
    let is_wanted = |sheet: &&calamine::Sheet| match &reader.sheet {
        Some(name) => sheet.name.to_lowercase() == name.to_lowercase(),
        None => sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible,
    };
    let wanted = workbook.sheets_metadata().iter().filter(is_wanted);
    let names: Vec<_> = wanted.map(|sheet| sheet.name.clone()).collect();
    let mut fallback = None;
    for name in &names {
        let text = as_text(&mut workbook, name, unpacking_limit(bytes.len())).map_err(damaged)?;
        if text.trim().is_empty() {
            continue;
        }
        let mut table =
            reader.clone().separator(Separator::Tab).read_text(file.to_owned(), text.into())?;
        table.notes.extend((names.len() > 1).then(|| Note::Sheet { name: name.clone() }));
        // A cover sheet has words alone.
        if table.column_count() > 1 && table.columns().any(|column| column.is_numeric()) {
            return Ok(table);
        }
        fallback.get_or_insert(table);
    }
    fallback.ok_or_else(|| {
        let sheets: Vec<_> = workbook.sheet_names().iter().map(|name| quote(name)).collect();
        Error::file(file, format!("found no table to read; its sheets are {}", sheets.join(", ")))
    })
}

/// Opening a workbook loads its shared strings and styles whole, so they are measured first.
/// Worksheets are measured as they are read.
fn check_parts(bytes: &[u8], limit: u64) -> Result<(), XlsxError> {
    let (mut archive, mut room) = (zip::ZipArchive::new(Cursor::new(bytes))?, limit);
    for index in 0..archive.len() {
        let part = archive.by_index(index)?;
        let name = String::from_utf8_lossy(part.name_raw()).to_lowercase();
        if ["sharedstrings.xml", "styles.xml", "workbook.xml", ".rels"]
            .iter()
            .any(|end| name.ends_with(end))
        {
            let size = io::copy(&mut part.take(room + 1), &mut io::sink())?;
            let too_large = XlsxError::Unexpected("its text is too large: save it as CSV");
            room = room.checked_sub(size).ok_or(too_large)?;
        }
    }
    Ok(())
}

/// A line for each row of the sheet, from its first column in use to its last.
fn as_text(workbook: &mut Workbook<'_>, sheet: &str, limit: u64) -> Result<String, XlsxError> {
    const MAX_ROWS: u32 = 1 << 20;
    let mut reader = workbook.worksheet_cells_reader(sheet)?;
    let too_large = || XlsxError::Unexpected("a sheet is too large: save it as CSV");
    let (mut cells, mut content) = (Vec::new(), String::new());
    while let Some(cell) = reader.next_cell()? {
        let start = content.len();
        spell(cell.get_value(), &mut content);
        if content.len() > start {
            cells.push((cell.get_position(), start..content.len()));
        }
        if content.len() as u64 > limit {
            return Err(too_large());
        }
    }
    cells.sort_by_key(|(position, _)| *position);
    let columns = cells.iter().map(|((_, column), _)| *column as usize);
    let (left, right) = (columns.clone().min().unwrap_or(0), columns.max().unwrap_or(0));
    let (mut text, mut line) = (String::with_capacity(content.len() + cells.len()), 0);
    let tabs = |count| std::iter::repeat_n('\t', count);
    for cells in cells.chunk_by(|a, b| a.0.0 == b.0.0) {
        let row = cells[0].0.0;
        if row >= MAX_ROWS || (text.len() + right - left) as u64 > limit {
            return Err(too_large());
        }
        text.extend(std::iter::repeat_n('\n', (row - line) as usize));
        let mut at = left;
        for ((_, column), range) in cells {
            text.extend(tabs(*column as usize - at));
            text.push_str(&content[range.clone()]);
            at = *column as usize;
        }
        text.extend(tabs(right - at));
        line = row;
    }
    Ok(text + "\n")
}

fn spell(value: &DataRef<'_>, out: &mut String) {
    // A break inside a cell would put every later line number out.
    let mut text = |text: &str| match text.trim() {
        "" => Ok(()),
        text => write!(out, "\"{}\"", text.replace('"', "\"\"").replace(['\n', '\r'], " ")),
    };
    // Writing to a string cannot fail.
    _ = match value {
        DataRef::Empty => Ok(()),
        DataRef::SharedString(value) => text(value),
        DataRef::String(value) | DataRef::DateTimeIso(value) | DataRef::DurationIso(value) => {
            text(value)
        }
        DataRef::Int(value) => write!(out, "{value}"),
        DataRef::Float(value) => {
            // A stored 1.234 must not look like thousands beside text with decimal commas.
            let digits = value.to_string();
            let could_group = digits.rfind('.').is_some_and(|at| at + 4 == digits.len());
            write!(out, "{digits}{}", if could_group { "0" } else { "" })
        }
        DataRef::Bool(value) => write!(out, "{value}"),
        DataRef::Error(error) => write!(out, "{error}"),
        DataRef::DateTime(moment) => {
            let (year, month, day, ..) = moment.to_ymd_hms_milli();
            write!(out, "{year:04}-{month:02}-{day:02}")
        }
    };
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn a_sheet_past_its_limits_is_refused() {
        let with_second_cell = |place: &str| {
            let sound = Cursor::new(include_bytes!("../../tests/tables/assays.xlsx"));
            let mut sound = zip::ZipArchive::new(sound).unwrap();
            let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
            let cells = format!(r#"<c r="A1"><v>1</v></c><c r="{place}"><v>2</v></c>"#);
            let sheet = format!("<worksheet><sheetData><row>{cells}</row></sheetData></worksheet>");
            for index in 0..sound.len() {
                let mut part = sound.by_index(index).unwrap();
                let name = String::from_utf8_lossy(part.name_raw()).into_owned();
                archive.start_file(&name, zip::write::SimpleFileOptions::default()).unwrap();
                match name.starts_with("xl/worksheets/sheet") {
                    true => archive.write_all(sheet.as_bytes()).unwrap(),
                    false => _ = io::copy(&mut part, &mut archive).unwrap(),
                }
            }
            archive.finish().unwrap().into_inner()
        };
        for (place, word) in [("B9", "\t2"), ("XFD1", "too large"), ("A1048577", "row")] {
            let bytes = with_second_cell(place);
            let mut workbook = Workbook::new(Cursor::new(&bytes[..])).unwrap();
            let sheet = workbook.sheet_names().remove(0);
            let outcome = as_text(&mut workbook, &sheet, 5000).unwrap_or_else(|e| e.to_string());
            assert!(outcome.to_lowercase().contains(word), "{outcome}");
        }
    }

    #[test]
    fn shared_strings_past_the_limit_are_refused() {
        let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
        archive
            .start_file("xl/sharedStrings.xml", zip::write::SimpleFileOptions::default())
            .unwrap();
        archive.write_all(&[b' '; 5000]).unwrap();
        let bytes = archive.finish().unwrap().into_inner();
        assert!(check_parts(&bytes, 5000).is_ok());
        assert!(check_parts(&bytes, 4999).unwrap_err().to_string().contains("too large"));
    }
}
