//! Tables of spectra: along rows, down columns, or a row per value.

mod columns;
mod long;
mod shape;

use std::path::Path;

use ndarray::{Array2, Axis};
use orelab_table::{Header, LengthUnit, Role, Table, is_missing, length_unit_in, parse_number};
use rayon::prelude::*;
use shape::{NAME_HEADERS, Shape, described_rows, runs_like_axis};

use super::labels::{self, ValueLabel};
use super::{Opened, in_order, malformed, not_spectra};
use crate::spectra::folded;
use crate::{AxisUnit, Column, Error, Quantity, Reader, Repair, Result, Spectra};

type TableColumn<'t> = orelab_table::Column<'t>;

/// What programs write for no data, besides USGS's -1.23e34 and the extreme floats.
const NO_DATA: [f64; 6] = [-99.0, -999.0, -9999.0, -99999.0, -32767.0, -32768.0];
/// Band positions below this are micrometres, unless they are said to be something else.
const LONGEST_MICROMETRES: f64 = 100.0;
/// An unlabelled axis that falls from above this may well be an FTIR's wavenumbers.
const LOWEST_WAVENUMBER_START: f64 = 3500.0;

pub fn open(path: &Path, reader: &Reader) -> Result<Opened> {
    let mut table = Table::read(path)?;
    // A short header of bare wavelengths looks like a row of data.
    if !table.has_header() && table.row_count() > 1 && Shape::of(&table).is_none() {
        let first_row = table.columns().filter_map(|c| parse_number(c.text(0), c.decimal()));
        if runs_like_axis(&first_row.collect::<Vec<_>>()) {
            table = orelab_table::Reader::new().header(Header::Present).read(path)?;
        }
    }
    let (sets, repairs) = interpret(&table, path, reader)?;
    let companions = vec![orelab_table::Reader::file_of(path).to_owned()];
    Ok(Opened { repairs, companions, ..sets.into() })
}

/// The spectra in a table that came from `path`.
pub fn interpret(
    table: &Table,
    path: &Path,
    reader: &Reader,
) -> Result<(Vec<Spectra>, Vec<Repair>)> {
    let described = described_rows(table).map(|count| (count, table.below(count)));
    let (described, table) = match &described {
        Some((count, rest)) if matches!(Shape::of(rest), Some(Shape::Columns { axis }) if axis.index() == 0) => {
            (Some((table, *count)), rest)
        }
        _ => (None, table),
    };
    let shape = Shape::of(table).ok_or_else(|| {
        not_spectra(path, "it is no instrument or library file, nor a table with wavelengths across its header or down its first column")
    })?;
    let repairs = table.notes().iter().map(|note| Repair::Table(note.to_string())).collect();
    let mut reading = Reading { table, described, path, axis_unit: reader.axis_unit, repairs };
    let sets = match shape {
        Shape::Rows { bands, positions } => reading.rows(&bands, positions)?,
        Shape::Columns { axis } => reading.columns(axis)?,
        Shape::Long { axis, keys, values } => reading.long(axis, &keys, &values)?,
        Shape::Ambiguous => {
            let doubt = "both its header and its first column could be wavelengths: in the empty \
                         corner, write `name` if a row is a spectrum, or `wavelength` if a column is";
            return Err(malformed(path, doubt));
        }
    };
    Ok((sets.into_iter().map(in_order).collect(), reading.repairs))
}

struct Reading<'t> {
    table: &'t Table,
    /// The whole table and the count of rows at its top that describe its columns of spectra.
    described: Option<(&'t Table, usize)>,
    path: &'t Path,
    axis_unit: Option<AxisUnit>,
    repairs: Vec<Repair>,
}

impl Reading<'_> {
    fn rows(&mut self, bands: &[TableColumn], positions: Vec<f64>) -> Result<Vec<Spectra>> {
        let is_band = |column: &TableColumn| {
            bands.binary_search_by_key(&column.index(), |band| band.index()).is_ok()
        };
        let mut others: Vec<_> =
            self.table.columns().filter(|c| !is_band(c) && !is_blank(*c)).collect();
        let amid_bands = bands[0].index()..bands[bands.len() - 1].index();
        let looks_mistyped = |column: &&TableColumn| {
            let digits = column.name().bytes().filter(u8::is_ascii_digit).count();
            amid_bands.contains(&column.index())
                && column.is_numeric()
                && (2 * digits > column.name().len() || is_unnamed(**column))
        };
        if let Some(stray) = others.iter().find(looks_mistyped) {
            let (name, place) = (stray.name(), stray.index() + 1);
            return Err(malformed(
                self.path,
                format!("column {place} is among the bands, but {name:?} is no wavelength"),
            ));
        }
        // In a table that was turned on its side, the corner cell still labels the axis.
        let corner = self.table.names().first().filter(|name| labels::names_an_axis(name));
        let unit = self.unit(corner.map_or(bands[0].name(), String::as_str), &positions)?;
        let wavelengths = positions.iter().map(|&position| unit.to_nanometres(position)).collect();
        let values = self.without_markers(self.table.matrix(bands)?);

        let called = |header: &str| others.iter().copied().find(|c| folded(c.name()) == header);
        let leading =
            others.first().filter(|c| c.index() == 0 && (corner.is_some() || is_unnamed(**c)));
        let name_column = (NAME_HEADERS.into_iter().find_map(called).or(leading.copied()))
            .or(others.first().copied().filter(|c| c.index() == 0 && !c.is_numeric()));
        let names = match name_column {
            Some(column) => column.labels()?.into_iter().map(str::to_owned).collect(),
            None => (1..=values.nrows()).map(|number| number.to_string()).collect(),
        };
        let depths = (others.iter().find(|column| Role::of(column.name()) == Some(Role::Depth)))
            .and_then(|column| column.optional_numbers().ok());
        let usable = called("usable")
            .and_then(|column| parse_all(column, |text| text.to_lowercase().parse().ok()));
        let quantities = called("quantity").and_then(|column| parse_all(column, Quantity::named));
        let only_names = name_column.filter(|c| folded(c.name()) == "name" || leading == Some(c));
        let absorbed = [
            only_names,
            usable.as_ref().and(called("usable")),
            quantities.as_ref().and(called("quantity")),
        ];
        others.retain(|&column| !absorbed.contains(&Some(column)));

        let columns = others.into_iter().map(metadata).collect();
        let spectra =
            Spectra { depths, usable, columns, ..self.spectra(wavelengths, values, names)? };
        let labels = match quantities {
            Some(quantities) => quantities.into_iter().map(ValueLabel::from).collect(),
            None => vec![ValueLabel::of_column(self.unit_of_bands(bands)?)],
        };
        Ok(labelled(spectra, &labels))
    }

    /// The first band's unit, unless only some bands carry per cent signs.
    fn unit_of_bands<'t>(&self, bands: &[TableColumn<'t>]) -> Result<&'t str> {
        let Some(signed) = bands.iter().find(|band| band.unit() == "%") else {
            return Ok(bands[0].unit());
        };
        let has_signs = signed.texts().any(|cell| cell.ends_with('%'));
        let is_bare = |band: &&TableColumn| {
            let is_positive = |cell| parse_number(cell, band.decimal()).is_some_and(|n| n > 0.0);
            band.unit() != "%" && band.texts().any(is_positive)
        };
        let Some(bare) = bands.iter().filter(|_| has_signs).find(is_bare) else { return Ok("%") };
        let (signed, bare) = (signed.name(), bare.name());
        Err(malformed(
            self.path,
            format!("band {signed} has per cent signs, but band {bare} has none"),
        ))
    }

    fn spectra(
        &self,
        wavelengths: Vec<f64>,
        values: Array2<f64>,
        names: Vec<String>,
    ) -> Result<Spectra> {
        Spectra::named(wavelengths, values, names).map_err(|error| malformed(self.path, error))
    }

    fn unit(&mut self, label: &str, positions: &[f64]) -> Result<AxisUnit> {
        let is_small = |position: &f64| *position < LONGEST_MICROMETRES;
        let stated = labels::axis_unit(label);
        let is_absurd = match stated {
            Some(AxisUnit::Nanometres) => positions.iter().all(is_small),
            Some(AxisUnit::Micrometres) => !positions.iter().any(is_small),
            _ => false,
        };
        if let Some(unit) = stated.filter(|_| !is_absurd).or(self.axis_unit) {
            return Ok(unit);
        }
        if is_absurd {
            let doubt = format!("the unit in {label:?} does not fit a band at {}", positions[0]);
            return Err(malformed(self.path, format!("{doubt}: give --axis-unit nm or um")));
        }
        if positions.iter().all(is_small) {
            self.repairs.push(Repair::TakenAsMicrometres);
            return Ok(AxisUnit::Micrometres);
        }
        match *positions {
            [first, .., last]
                if first > last.max(LOWEST_WAVENUMBER_START) && !labels::names_an_axis(label) =>
            {
                let doubt =
                    format!("its bands fall from {first} to {last}, and could be wavenumbers");
                Err(malformed(self.path, format!("{doubt}: give --axis-unit cm-1 or nm")))
            }
            _ => Ok(AxisUnit::Nanometres),
        }
    }

    fn without_markers(&mut self, mut values: Array2<f64>) -> Array2<f64> {
        let is_marker = |value: f64| value.abs() >= 1e30 || value < 0.0 && NO_DATA.contains(&value);
        let clear = |mut row: ndarray::ArrayViewMut1<f64>| {
            row.iter_mut().filter(|value| is_marker(**value)).map(|value| *value = f64::NAN).count()
        };
        let cleared = values.axis_iter_mut(Axis(0)).into_par_iter().map(clear).sum();
        self.repairs.extend((cleared > 0).then_some(Repair::NoData(cleared)));
        values
    }
}

/// Splits the spectra wherever their label changes, and applies it.
pub fn labelled(spectra: Spectra, labels: &[ValueLabel]) -> Vec<Spectra> {
    let runs: Vec<_> = labels.chunk_by(|a, b| a == b).collect();
    if runs.len() <= 1 {
        return vec![labels.first().unwrap_or(&ValueLabel::UNSTATED).apply(spectra)];
    }
    let mut end = 0;
    let split = |run: &[ValueLabel]| {
        end += run.len();
        run[0].apply(spectra.select(&(end - run.len()..end).collect::<Vec<_>>()))
    };
    runs.into_iter().map(split).collect()
}

/// A column's header, with its cell in any row of units.
fn full_name(column: TableColumn) -> String {
    format!("{} {}", column.name(), column.unit()).trim_end().to_owned()
}

/// What a column's header and its cell in any row of units say of its values.
fn value_label(column: TableColumn) -> ValueLabel {
    let unit = column.unit().trim_matches(['(', ')', '[', ']']);
    let together =
        Some(format!("{} {unit}", column.name())).filter(|both| labels::names_only_values(both));
    let labels =
        together.as_deref().into_iter().chain([column.name(), unit]).map(ValueLabel::of_column);
    labels.into_iter().find(|label| *label != ValueLabel::UNSTATED).unwrap_or(ValueLabel::UNSTATED)
}

fn is_unnamed(column: TableColumn) -> bool {
    column.name() == format!("column {}", column.index() + 1)
}

fn is_blank(column: TableColumn) -> bool {
    is_unnamed(column) && column.texts().all(is_missing)
}

fn parse_all<T>(column: TableColumn, parse: impl Fn(&str) -> Option<T>) -> Option<Vec<T>> {
    column.texts().map(parse).collect()
}

/// A column as it is written, but with numbers in one spelling whatever the file's decimal mark.
fn metadata(column: TableColumn) -> Column {
    let cells = (0..column.table().row_count()).map(column.respelled());
    // A row of units has no place in a set of spectra, so the name takes over that of a depth.
    let name = match (length_unit_in(column.name()), column.length_unit()) {
        (None, Some(LengthUnit::Feet)) => format!("{}_ft", column.name()),
        _ => column.name().to_owned(),
    };
    Column::of_text(name, cells.map(String::from).collect())
}

impl From<orelab_table::Error> for Error {
    fn from(error: orelab_table::Error) -> Self {
        Self::Other(error.into())
    }
}
