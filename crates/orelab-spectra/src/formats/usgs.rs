//! The text files of the USGS spectral library, versions 6 and 7.

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::text::Text;
use super::{Opened, in_order, malformed, name_of, not_spectra, require_present, single};
use crate::{AxisUnit, Quantity, Result, Spectra};

/// Version 6: a notice, a rule of dashes, the title, the history, then micrometres, value and
/// standard deviation.
pub fn read_splib06<'a>(text: &'a Text) -> Result<Spectra> {
    let mut lines =
        text.lines().skip_while(|(_, line)| !line.starts_with("-----")).skip(1).peekable();
    let title = lines.next().map(|(_, title)| title.split_whitespace().collect::<Vec<_>>());
    let title = title.unwrap_or_default().join(" ");
    let history = lines.next_if(|(_, line)| line.starts_with(char::is_alphabetic));
    // A number too wide for its column is printed as asterisks, which touch the next column.
    let mend = |row: &'a str| match row.contains('*') {
        true => Cow::Owned(row.replace("***************", " nan ")),
        false => Cow::Borrowed(row),
    };
    let rows: Vec<_> = lines.map(|(line, row)| (line, mend(row))).collect();
    let mut columns = text.columns(rows.iter().map(|(line, row)| (*line, &**row)), 2)?;
    let (values, positions) = (columns.remove(1), columns.remove(0));
    let fields = [("history", history.map_or("", |(_, history)| history))];
    spectrum(text.path, title.clone(), &title, &nanometres(&positions), values, None, fields)
}

pub fn recognises_splib07(lowercase_start: &str) -> bool {
    let mut words = lowercase_start.split_whitespace();
    words.next().is_some_and(|library| library.contains("splib07") || library.starts_with("s07"))
        && words.next().is_some_and(|word| word.starts_with("record="))
}

/// Version 7: `splib07a Record=N: Title INSTRUMENT TYPE`, then a value a line.
pub fn read_splib07(text: &Text, axes: &Axes) -> Result<Opened> {
    let (heading, values) = record(text)?;
    let (library, title) = heading.split_once(':').unwrap_or((heading, ""));
    let (library, stem) =
        (library.split_whitespace().next().unwrap_or_default(), name_of(text.path));
    let words: Vec<&str> = title.split_whitespace().collect();
    let describes_bands = ["Wavelength", "Wavenumber", "Bandpass", "Resolution"];
    if stem.starts_with("errorbars") || describes_bands.iter().any(|word| title.contains(word)) {
        return Err(not_spectra(text.path, "it describes the bands of the spectra beside it"));
    }
    let instrument = words.iter().rev().nth(1).copied().unwrap_or_default();
    let axis = axes.find(text.path, library, instrument.trim_end_matches(char::is_lowercase))?;
    let (expected, found) = (axis.wavelengths.len(), values.len());
    require_present(text.path, "bands", expected as u64, found as u64)?;
    if found > expected {
        let file = axis.files[0].display();
        return Err(malformed(
            text.path,
            format!("it has {found} bands, but {file} has {expected}"),
        ));
    }
    let name = stem.trim_start_matches(&format!("{library}_"));
    let name = name.trim_end_matches(&format!("_{}", words.last().unwrap_or(&""))).to_owned();
    let title = words.join(" ");
    let (fwhm, fields) = (axis.fwhm.clone(), [("title", title.as_str())]);
    let spectra = spectrum(text.path, name, &title, &axis.wavelengths, values, fwhm, fields)?;
    Ok(Opened { companions: axis.files.clone(), ..spectra.into() })
}

/// Drops the bands whose very wavelength is deleted, and reads the quantity from the title's end.
fn spectrum<'a>(
    path: &Path,
    name: String,
    title: &str,
    wavelengths: &[f64],
    values: Vec<f64>,
    fwhm: Option<Vec<f64>>,
    fields: impl IntoIterator<Item = (&'a str, &'a str)>,
) -> Result<Spectra> {
    let placed = |items: &[f64]| -> Vec<f64> {
        items
            .iter()
            .zip(wavelengths)
            .filter(|(_, nm)| !nm.is_nan())
            .map(|(item, _)| *item)
            .collect()
    };
    let fwhm = fwhm.as_deref().map(placed).filter(|fwhm| fwhm.iter().all(|&width| width > 0.0));
    let quantity =
        if title.ends_with("TRAN") { Quantity::Transmittance } else { Quantity::Reflectance };
    let spectra = single(path, name, placed(wavelengths), placed(&values), fields)?;
    Ok(in_order(Spectra { fwhm, quantity, ..spectra }))
}

fn record<'a>(text: &'a Text) -> Result<(&'a str, Vec<f64>)> {
    let mut lines = text.lines();
    let heading = lines.next().map_or("", |(_, heading)| heading);
    let [values] = (text.columns(lines, 1)?.try_into())
        .map_err(|_| text.error(None, "expected one value a line"))?;
    Ok((heading, values))
}

fn nanometres(micrometres: &[f64]) -> Vec<f64> {
    micrometres.iter().map(|&position| AxisUnit::Micrometres.to_nanometres(position)).collect()
}

/// The bands of one instrument, and the files that they came from.
struct InstrumentAxis {
    wavelengths: Vec<f64>,
    fwhm: Option<Vec<f64>>,
    files: Vec<PathBuf>,
}

/// The axes found so far, by folder, library and instrument: thousands of spectra share each.
#[derive(Default)]
pub struct Axes(Mutex<HashMap<PathBuf, Arc<InstrumentAxis>>>);

impl Axes {
    fn find(
        &self,
        spectrum: &Path,
        library: &str,
        instrument: &str,
    ) -> Result<Arc<InstrumentAxis>> {
        let key = spectrum.with_file_name(format!("{library} {instrument}"));
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(axis) = known.get(&key) {
            return Ok(axis.clone());
        }
        let axis = Arc::new(InstrumentAxis::load(spectrum, library, instrument)?);
        Ok(known.entry(key).or_insert(axis).clone())
    }
}

impl InstrumentAxis {
    /// Looks beside the spectrum, then one folder up, where the library itself keeps them.
    fn load(spectrum: &Path, library: &str, instrument: &str) -> Result<Self> {
        let folder = spectrum.with_file_name(".");
        let neighbours = [folder.clone(), folder.join("..")].into_iter().flat_map(|folder| {
            let entries = folder.read_dir().into_iter().flatten().flatten();
            let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
            paths.sort();
            paths
        });
        let neighbours: Vec<_> =
            neighbours.filter(|path| name_of(path).starts_with(library)).collect();
        // A library convolved to one sensor has a single axis, whatever measured each spectrum.
        let family =
            if library.starts_with("splib") { instrument.get(..3).unwrap_or("?") } else { "" };
        let named = |kind: &str, code: &str| {
            let fits = |name: String| name.to_lowercase().contains(kind) && name.contains(code);
            neighbours.iter().find(|path| fits(name_of(path))).cloned()
        };
        let load = |path: &Path| Ok(nanometres(&record(&Text::read(path)?)?.1));
        let wavelength_file = named("wavelengths", family).ok_or_else(|| {
            let wanted = format!("{library}_Wavelengths_{family}*.txt");
            malformed(spectrum, format!("its wavelengths are in {wanted}: put that file beside it"))
        })?;
        let wavelengths = load(&wavelength_file)?;
        let bandpass_file = named("bandpass", if family.is_empty() { "" } else { instrument });
        let fwhm: Option<Result<Vec<f64>>> = bandpass_file.as_deref().map(load);
        let fwhm = fwhm.transpose()?.filter(|fwhm| fwhm.len() == wavelengths.len());
        Ok(Self {
            wavelengths,
            fwhm,
            files: [wavelength_file].into_iter().chain(bandpass_file).collect(),
        })
    }
}
