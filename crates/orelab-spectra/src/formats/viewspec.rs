//! Text exports of ASD's ViewSpec: a header in prose for each spectrum, then a table.
//!
//! An export without the prose is an ordinary table.

use orelab_table::Table;

use super::labels::ValueLabel;
use super::text::{Text, number};
use super::{Opened, table};
use crate::{Quantity, Reader, Repair, Result};

pub const HEADER_START: &str = "text conversion of header file";

pub fn open(text: &Text, reader: &Reader) -> Result<Opened> {
    let is_prose =
        |line: &str| !line.trim_start_matches('"').to_lowercase().starts_with("wavelength");
    let prose: Vec<&str> =
        text.lines().map(|(_, line)| line).take_while(|line| is_prose(line)).collect();
    let (line, names) = (text.lines().nth(prose.len())).ok_or_else(|| {
        text.error(None, "no line starts with `Wavelength`: is the file cut short?")
    })?;
    // Empty lines stand in for the prose, so that errors give the file's own line numbers.
    let body = "\n".repeat(line - 1) + &text.content[text.offset_of(names)..];
    let table = Table::from_bytes(text.path.display().to_string(), body)?;
    let (sets, mut repairs) = table::interpret(&table, text.path, reader)?;
    let Ok([mut spectra]) = <[_; 1]>::try_from(sets) else {
        return Err(text.error(line, "expected a column of wavelengths, then one per spectrum"));
    };

    let number_after = |line: &str, word: &str| {
        number(line.split_once(word)?.1.split_whitespace().next()?.trim_end_matches([',', ';']))
    };
    let last = spectra.wavelengths[spectra.wavelengths.len() - 1];
    if let Some(end) =
        prose.iter().find_map(|line| number_after(line, "xmax=")).filter(|&end| last < end)
    {
        let early = format!("it ends at {last} nm, though its header gives {end}");
        if !text.content.ends_with('\n') {
            return Err(text.error(None, format!("{early}: the file is cut short")));
        }
        repairs.push(Repair::Table(early));
    }
    let joins = prose.iter().filter(|line| line.starts_with("Join between")).take(2);
    spectra.splices = joins.filter_map(|line| number_after(line, " was ")).collect();
    for name in &mut spectra.names {
        name.truncate(name.trim_end_matches(".asd").len());
    }

    // The header calls every export raw data. With a reference it may still be counts, and without
    // one it is counts, radiance or irradiance.
    let label = |line: &&str| match line.contains(" not ") {
        true => ValueLabel::from(Quantity::Other),
        false => ValueLabel::UNSTATED,
    };
    let labels =
        prose.iter().filter(|line| line.contains("compared to a white reference")).map(label);
    let mut labels: Vec<_> = labels.collect();
    if labels.len() != spectra.len() {
        labels.dedup();
        labels.truncate(usize::from(labels.len() == 1));
    }
    Ok(Opened { repairs, ..table::labelled(spectra, &labels).into() })
}
