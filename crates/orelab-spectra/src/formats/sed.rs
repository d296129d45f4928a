//! Spectral Evolution `.sed` files: `key: value` lines, `Data:`, column names, numbers.

use super::labels::ValueLabel;
use super::text::{Fields, Text};
use super::{as_row, in_order, name_of, single};
use crate::{Quantity, Result, Spectra};

pub fn read(text: &Text) -> Result<Spectra> {
    let mut lines = text.lines();
    let (fields, (line, names)) = (Fields::until(&mut lines, ':', "data").zip(lines.next()))
        .ok_or_else(|| text.error(None, "no table follows a line `Data:`: is it cut short?"))?;
    let names: Vec<String> = names.split('\t').map(|name| name.trim().to_lowercase()).collect();
    let columns = text.columns(lines, names.len())?;
    text.require_bands(fields.get("channels"), columns[0].len())?;

    let find = |part: &str| names.iter().position(|name| name.contains(part));
    let holds =
        |quantity| names.iter().position(|name| ValueLabel::parse(name).quantity == quantity);
    let (reference, target) = (find("(ref"), find("(target"));
    // The written ratio includes the panel's correction, which target / reference lacks.
    let ratio = (holds(Quantity::Reflectance).or(holds(Quantity::Transmittance)))
        .or(holds(Quantity::Absorbance))
        .or(find("reflect"));
    let (wavelength, value) = find("wvl").zip(ratio.or(target).or(reference)).ok_or_else(|| {
        text.error(line, "expected `Wvl` and a reflectance or target column, parted by tabs")
    })?;

    let (wavelengths, values) = (columns[wavelength].clone(), columns[value].clone());
    let fields = fields.0.into_iter().filter(|&(_, value)| value != "n/a");
    let mut spectra = single(text.path, name_of(text.path), wavelengths, values, fields)?;
    let other =
        |column: Option<usize>| column.filter(|&c| c != value).map(|c| as_row(columns[c].clone()));
    (spectra.raw_target, spectra.white_reference) = (other(target), other(reference));
    let mut label = ValueLabel::parse(&names[value]);
    if ratio.is_none() && label.quantity == Quantity::Unstated {
        label.quantity = Quantity::Other;
    }
    Ok(in_order(label.apply(spectra)))
}
