//! Tables of spectra: along rows, down columns, or a row per value.

mod shape;

use std::collections::HashMap;
use std::path::Path;

use ndarray::{Array2, Axis};
use orelab_table::{Header, Role, Table, is_missing, parse_number};
use rayon::prelude::*;
use shape::{NAME_HEADERS, Shape, counts_rows, runs_like_axis};

use super::labels::{self, ValueLabel};
use super::{Opened, as_row, in_order, malformed, name_of, not_spectra};
use crate::column::pick;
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
    Ok(Opened { repairs, ..sets.into() })
}

/// The spectra in a table that came from `path`.
pub fn interpret(
    table: &Table,
    path: &Path,
    reader: &Reader,
) -> Result<(Vec<Spectra>, Vec<Repair>)> {
    let shape = Shape::of(table).ok_or_else(|| {
        not_spectra(path, "it is no instrument or library file, nor a table with wavelengths across its header or down its first column")
    })?;
    let repairs = table.notes().iter().map(|note| Repair::Table(note.to_string())).collect();
    let mut reading = Reading { table, path, axis_unit: reader.axis_unit, repairs };
    let sets = match shape {
        Shape::Rows { bands, positions } => reading.rows(&bands, positions)?,
        Shape::Columns { axis } => reading.columns(axis)?,
        Shape::Long { name, axis, value } => reading.long(name, axis, value)?,
    };
    Ok((sets.into_iter().map(in_order).collect(), reading.repairs))
}

struct Reading<'t> {
    table: &'t Table,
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
        let labels = quantities.unwrap_or_default().into_iter().map(ValueLabel::from);
        Ok(labelled(spectra, &labels.collect::<Vec<_>>()))
    }

    fn columns(&mut self, axis: TableColumn) -> Result<Vec<Spectra>> {
        let positions = axis.numbers()?;
        let unit = self.unit(axis.name(), &positions)?;
        let to_nanometres = |positions: Vec<f64>| -> Vec<f64> {
            positions.into_iter().map(|position| unit.to_nanometres(position)).collect()
        };
        let is_index = |column: TableColumn| column.index() < axis.index() && counts_rows(column);
        let (remarks, columns): (Vec<_>, Vec<_>) = (self.table.columns())
            .filter(|&column| column != axis && !is_blank(column) && !is_index(column))
            .partition(|column| !column.is_numeric() && !column.texts().all(is_missing));
        let left_out =
            |column: &TableColumn| format!("left out {:?}, a column of text", column.name());
        self.repairs.extend(remarks.iter().map(left_out).map(Repair::Table));
        let (widths, columns): (Vec<_>, Vec<_>) =
            columns.into_iter().partition(|column| folded(column.name()).starts_with("fwhm"));
        let fwhm = widths.first().filter(|_| unit != AxisUnit::Wavenumbers).map(|c| c.numbers());
        let values = self.without_markers(self.table.matrix_transposed(&columns)?);
        let name = |column: &TableColumn| match (is_unnamed(*column), columns.len()) {
            (true, 1) => name_of(self.path),
            (true, _) => format!("{} {}", name_of(self.path), column.index()),
            (false, 1) if labels::names_only_values(column.name()) => name_of(self.path),
            (false, _) => column.name().to_owned(),
        };
        let names = columns.iter().map(name).collect();
        let spectra = self.spectra(to_nanometres(positions), values, names)?;
        let spectra = Spectra { fwhm: fwhm.transpose()?.map(to_nanometres), ..spectra }.checked();
        let labels: Vec<_> = columns.iter().map(|c| ValueLabel::of_column(c.name())).collect();
        Ok(labelled(spectra.map_err(|error| malformed(self.path, error))?, &labels))
    }

    fn long(
        &mut self,
        name: TableColumn,
        axis: TableColumn,
        value: TableColumn,
    ) -> Result<Vec<Spectra>> {
        let positions = axis.numbers()?;
        let unit = self.unit(axis.name(), &positions)?;
        let values = self.without_markers(self.table.matrix(&[value])?).into_raw_vec_and_offset().0;
        let (mut groups, mut places) = (Vec::<(&str, Vec<usize>)>::new(), HashMap::new());
        for (row, name) in name.labels()?.into_iter().enumerate() {
            let place = *places.entry(name).or_insert_with(|| {
                groups.push((name, Vec::new()));
                groups.len() - 1
            });
            groups[place].1.push(row);
        }

        let label = ValueLabel::of_column(value.name());
        let spectrum = |(name, rows): (&str, Vec<usize>)| {
            let wavelengths = rows.iter().map(|&row| unit.to_nanometres(positions[row])).collect();
            Ok(label.apply(self.spectra(
                wavelengths,
                as_row(pick(&values, &rows)),
                vec![name.to_owned()],
            )?))
        };
        groups.into_iter().map(spectrum).collect()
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
    Column::of_text(column.name(), cells.map(String::from).collect())
}

impl From<orelab_table::Error> for Error {
    fn from(error: orelab_table::Error) -> Self {
        Self::Other(error.into())
    }
}
