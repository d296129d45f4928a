//! What a table's columns are, and how each kind is read.

use std::collections::HashMap;

use orelab_core::ndarray::Array2;
use orelab_spectra::{Spectra, Unit};
use orelab_table::{AssayRules, Column, ColumnNames, Negatives, Repairs, Role, Table};
use rayon::prelude::*;

use super::{ColumnRepairs, Error, Result};

/// The columns that say which sample a row is: its name, hole, interval and position.
pub fn identifying_columns(table: &Table) -> impl Iterator<Item = Column<'_>> {
    use Role::{From, Hole, To, X, Y, Z};
    table.columns().filter(|&column| {
        is_label(column) || matches!(role(column), Some(Hole | From | To | X | Y | Z))
    })
}

/// The usual role of a column. `Y` is yttrium unless it is the northing of a table with an easting.
fn role(column: Column<'_>) -> Option<Role> {
    let find = |role| ColumnNames::default().find(column.table(), role).ok().flatten();
    let is_yttrium = || find(Role::X).is_none() || find(Role::Y) != Some(column);
    Role::of(column.name()).filter(|_| column.name() != "Y" || !is_yttrium())
}

/// Whether a column holds names or row numbers, which would teach a model the order of its table.
pub(super) fn is_label(column: Column<'_>) -> bool {
    const NAMES: &str = "name id index row fid objectid unnamed0 sample sampleid sampleno \
        samplenum samplenumber samplename sampid sampno amostra muestra";
    let name = column.name().to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    // R and pandas write their row numbers first, under an empty header.
    let is_unnamed = column.name() == "column 1" && column.table().find("column 2").is_none();
    is_unnamed || role(column) == Some(Role::Hole) || NAMES.split(' ').any(|it| it == name)
}

/// Whether a column is one of the lengths that compositing adds, which no unsampled place has.
pub(super) fn is_sampled_length(column: Column<'_>) -> bool {
    let has = |name| column.table().find(name).is_some();
    let stem = column.name().strip_suffix("_length");
    stem.is_some_and(|stem| has("sampled_length") && (stem == "sampled" || has(stem)))
}

/// The column of each of a model's features.
pub(super) fn matched<'t>(table: &'t Table, features: &[String]) -> Result<Vec<Column<'t>>> {
    let mut taken = HashMap::new();
    let find = |feature| {
        let column = table.column(String::as_str(feature))?;
        match taken.insert(column.index(), feature) {
            Some(other) if other != feature => Err(columns_error(
                table,
                format!(
                    "the model reads both {other} and {feature}, but there is only {}",
                    column.name()
                ),
            )),
            _ => Ok(column),
        }
    };
    features.iter().map(find).collect()
}

pub(super) fn read_spectra(
    table: &Table,
    columns: &[Column<'_>],
    wavelengths: &[f64],
    unit: Option<Unit>,
) -> Result<Spectra> {
    let spectra = Spectra::new(wavelengths.to_vec(), table.matrix(columns)?)?;
    Ok(unit.into_iter().fold(spectra, Spectra::with_unit))
}

/// A row per sample, with NaN where a value is missing. No number is a code in a coordinate or a
/// depth, whether its name is a usual one or is among `places`.
///
/// `trained` is empty when fitting, and each column's training range when predicting: a few rows
/// are too little to tell a signed quantity from detection limits.
pub(super) fn read_assays(
    columns: &[Column<'_>],
    rules: &AssayRules,
    places: &ColumnNames,
    trained: &[[f64; 2]],
) -> Result<(Array2<f64>, ColumnRepairs)> {
    let read = |(at, &column): (usize, &Column<'_>)| {
        let is_named = |(_, name)| column.table().find(name) == Some(column);
        if role(column).is_some() || places.given().any(is_named) {
            return Ok((column.optional_numbers()?, Repairs::default()));
        }
        let assays = match trained.get(at).copied() {
            Some([least, _]) if least < 0.0 => {
                column.assays(&rules.clone().negatives(Negatives::Keep))?
            }
            _ => column.assays(rules)?,
        };
        Ok((assays.values, assays.repairs))
    };
    let read: Vec<Result<_>> = columns.par_iter().enumerate().map(read).collect();
    let read = read.into_iter().collect::<Result<Vec<_>>>()?;
    let shape = (read.first().map_or(0, |column| column.0.len()), read.len());
    let rows = Array2::from_shape_fn(shape, |(row, column)| read[column].0[row]);
    let named = columns.iter().zip(read).map(|(column, read)| (column.name().to_owned(), read.1));
    Ok((rows, named.filter(|(_, repairs)| repairs.changed() > 0).collect()))
}

pub(super) fn columns_error(table: &Table, problem: impl Into<String>) -> Error {
    Error::Columns { file: table.file().to_owned(), problem: problem.into() }
}
