//! The ECOSTRESS library, and the ASTER library before it: `key: value` lines, then two columns.

use super::labels::{self, ValueLabel};
use super::text::{Fields, Text, number};
use super::{in_order, name_of, single};
use crate::{Result, Spectra};

pub fn recognises(lowercase_start: &str) -> bool {
    lowercase_start.starts_with("name:") && lowercase_start.contains("x units")
}

pub fn read(text: &Text) -> Result<Spectra> {
    let mut lines = text.lines().peekable();
    let mut entries: Vec<(&str, String)> = Vec::new();
    let mut past_units = false;
    let is_data = |line: &str| line.split_ascii_whitespace().all(|cell| number(cell).is_some());
    while let Some((_, line)) = lines.next_if(|(_, line)| !(past_units && is_data(line))) {
        past_units |= line.to_lowercase().starts_with("x units");
        // The older layout wraps long values over several lines.
        match (line.split_once(':').filter(|(key, _)| key.len() < 30), entries.last_mut()) {
            (Some((key, value)), _) => entries.push((key.trim(), value.trim().to_owned())),
            (None, Some((_, value))) => value.extend([" ", line]),
            (None, None) => {}
        }
    }
    let fields = Fields(entries.iter().map(|(key, value)| (*key, value.as_str())).collect());
    let [mut wavelengths, values] = (text.columns(lines, 2)?.try_into())
        .map_err(|_| text.error(None, "expected two columns after the header"))?;
    text.require_bands(fields.get("number of x values"), values.len())?;
    let unit = (fields.get("x units").and_then(labels::axis_unit))
        .ok_or_else(|| text.error(None, "`X Units` names no unit of wavelength"))?;
    wavelengths.iter_mut().for_each(|position| *position = unit.to_nanometres(*position));

    // A material comes in several samples and grain sizes, all under one `Name`.
    let known = |value: &&str| !["", "none", "n/a"].contains(&value.to_lowercase().as_str());
    let parts = ["name", "sample no.", "particle size"].map(|key| fields.get(key).filter(known));
    let name = parts.into_iter().flatten().collect::<Vec<_>>().join(" ");
    let name = if name.is_empty() { name_of(text.path) } else { name };
    let label = ValueLabel::parse(fields.get("y units").unwrap_or_default());
    let of_the_columns =
        |key: &str| key.ends_with("Column") || key.contains("X ") || key == "Y Units";
    let fields =
        (fields.0.into_iter().filter(|(key, _)| !of_the_columns(key))).map(|(key, value)| {
            (if key.eq_ignore_ascii_case("name") { "Material" } else { key }, value)
        });
    Ok(in_order(label.apply(single(text.path, name, wavelengths, values, fields)?)))
}
