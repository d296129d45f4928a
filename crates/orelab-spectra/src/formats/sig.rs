//! Spectra Vista `.sig` files: `key= value` lines, `data=`, then wavelength, reference, target
//! and percent reflectance.

use super::text::{Fields, Text, number};
use super::{as_row, in_order, name_of, single};
use crate::{Result, Spectra, Unit};

pub fn read(text: &Text) -> Result<Spectra> {
    let mut lines = text.lines();
    let fields = Fields::until(&mut lines, '=', "data")
        .ok_or_else(|| text.error(None, "there is no line `data=`: is the file cut short?"))?;
    let [wavelengths, reference, target, percent] = (text.columns(lines, 4)?.try_into())
        .map_err(|_| text.error(None, "expected four columns after `data=`"))?;
    let splices = fields.get("factors").map(removed_overlaps).unwrap_or_default();
    let fields = (fields.0.into_iter())
        .filter(|(key, _)| !key.starts_with("external data"))
        .map(|(key, value)| (if key == "name" { "file name" } else { key }, value));
    let spectra = single(text.path, name_of(text.path), wavelengths, percent, fields)?;
    let (raw_target, white_reference) = (Some(as_row(target)), Some(as_row(reference)));
    Ok(in_order(
        Spectra { raw_target, white_reference, splices, ..spectra }.with_unit(Unit::Percent),
    ))
}

/// The wavelengths in `[Overlap: Remove @ 990,1900, Matching Type: None]`.
fn removed_overlaps(factors: &str) -> Vec<f64> {
    let list = factors.split_once("Remove @").map_or("", |(_, list)| list);
    list.split([',', ';']).map_while(|item| number(item.trim())).collect()
}
