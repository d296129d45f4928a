//! What a block model reads from tables, besides the grades.

use std::borrow::Cow;
use std::fmt::Display;

use ndarray::{Array1, Array2, Axis, concatenate, s};
use orelab_core::{Error as Core, FittedRegressor, Monitor, Regressor, Training};
use orelab_geostat::blocks::{Density, Surface};
use orelab_geostat::kriging::ByDomain;
use orelab_table::{Role, Table, is_missing, parse_number};

use crate::samples::{Categories, SampleReader, Samples};
use crate::{Error, Result};

fn in_file(table: &Table, problem: impl Display) -> Error {
    let (file, problem) = (table.file().to_owned(), problem.to_string());
    orelab_table::Error::File { file, problem }.into()
}

/// The positions in a second table, whose columns may be named as the samples' are or in the usual way.
fn positions(reader: &SampleReader, table: &Table) -> Result<Array2<f64>> {
    let usual = |error| SampleReader::new().points(table).map_err(|_| Error::Table(error));
    reader.points(table).or_else(usual)
}

/// The surface through the collars of a table of composites, assayed or not. `None` if the table
/// is 2-D, names no holes, or has one sample to a hole and no depths.
///
/// # Errors
/// If the table cannot be read as samples.
pub fn collar_surface(reader: &SampleReader, table: &Table) -> Result<Option<Surface>> {
    let located = reader.read(table, &[] as &[&str])?;
    let Some(holes) = located.hole_numbers().filter(|_| located.points.ncols() == 3) else {
        return Ok(None);
    };
    let depths = |role| reader.column_names().find(table, role).ok()??.optional_numbers().ok();
    let middles: Option<Vec<f64>> = depths(Role::From)
        .zip(depths(Role::To))
        .map(|(from, to)| located.rows.iter().map(|&row| from[row].midpoint(to[row])).collect());
    // A bench of blast holes says nothing of the surface: one through its samples would halve it.
    if middles.is_none() && located.holes.as_ref().is_some_and(|it| it.names.len() == holes.len()) {
        return Ok(None);
    }
    Ok(Some(Surface::through_collars(&located.points, holes, middles.as_deref())?))
}

/// The surface through a table of x, y and z, such as a survey of the ground or a list of collars.
/// Rows that lack a coordinate are passed over.
///
/// # Errors
/// If there is no row with all three.
pub fn read_surface(reader: &SampleReader, table: &Table) -> Result<Surface> {
    let mut points = positions(reader, table)?;
    if let Some(heights) = table.find("elev").filter(|_| points.ncols() == 2) {
        let heights = Array1::from(heights.optional_numbers()?);
        points.push_column(heights.view()).map_err(Core::other)?;
    }
    let is_whole = |&row: &usize| points.row(row).iter().all(|at| at.is_finite());
    let whole: Vec<usize> = (0..points.nrows()).filter(is_whole).collect();
    Surface::through(&points.select(Axis(0), &whole)).map_err(|error| in_file(table, error))
}

/// The densities in one column of the samples' table, from every row that has one.
///
/// # Errors
/// If the column is absent or empty, or a density is not in t/m³.
pub fn measured_density(reader: &SampleReader, table: &Table, column: &str) -> Result<Density> {
    let measured = reader.read(table, &[column])?;
    let column = table.column(column)?;
    for (&row, &density) in measured.rows.iter().zip(measured.first_values()) {
        Density::constant(density).map_err(|error| column.error(row, error))?;
    }
    Ok(Density::measured(&measured.points, &measured.first_values())?)
}

/// The position of every row of a table of targets, with as many coordinates as the samples have.
///
/// # Errors
/// If a column is absent, or a cell unreadable.
pub fn read_targets(
    reader: &SampleReader,
    table: &Table,
    samples: &Samples,
) -> Result<Array2<f64>> {
    let (points, dimensions) = (positions(reader, table)?, samples.points.ncols());
    if points.ncols() < dimensions {
        let advice = "add one, or make the job 2-D with --columns z=";
        return Err(in_file(
            table,
            format_args!("the samples are 3-D, but this has no z: {advice}"),
        ));
    }
    Ok(points.slice(s![.., ..dimensions]).to_owned())
}

/// Each sample's domain, for hard boundaries. Samples without one form a domain together.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DomainColumn {
    column: String,
    categories: Categories,
}

/// Numbers are spelled afresh, since pandas saves 2 as `2.0` in a column with a blank.
fn labels<'a>(table: &'a Table, column: &str) -> Result<Vec<Cow<'a, str>>> {
    let column = table.column(column)?;
    let spelled = |label: &'a str| match parse_number(label, column.decimal()) {
        _ if is_missing(label) => "".into(),
        Some(number) if label.contains(['.', ',']) && number.fract() == 0.0 => {
            number.to_string().into()
        }
        _ => label.into(),
    };
    Ok(column.labels()?.into_iter().map(spelled).collect())
}

impl DomainColumn {
    /// Reads a column of the table that `samples` came from.
    ///
    /// # Errors
    /// If the column is absent.
    pub fn read(table: &Table, samples: &Samples, column: &str) -> Result<Self> {
        let labels = labels(table, column)?;
        let label = |&row: &usize| labels.get(row).map_or("", |label| &**label);
        Ok(Self {
            column: column.to_owned(),
            categories: Categories::new(samples.rows.iter().map(label)),
        })
    }

    /// The name of the domain with this number.
    pub fn name(&self, number: f64) -> &str {
        let name = self.categories.names.get(number as usize).filter(|name| !name.is_empty());
        name.map_or("(none)", String::as_str)
    }

    /// Appends each target's domain to `points`, and returns true, if `table` has the column. A
    /// domain that no sample has gets a number of its own.
    ///
    /// # Errors
    /// Unless there is a point for each row of the table.
    pub fn append(&self, table: &Table, points: &mut Array2<f64>) -> Result<bool> {
        if table.find(&self.column).is_none() {
            return Ok(false);
        }
        let number = |label: Cow<'_, str>| {
            self.categories.number_of(&label).map_or(-1.0, |number| number as f64)
        };
        let numbers: Array1<f64> = labels(table, &self.column)?.into_iter().map(number).collect();
        points.push_column(numbers.view()).map_err(Core::other)?;
        Ok(true)
    }

    /// Fits `by_domain` on the samples and their domains.
    ///
    /// # Errors
    /// The regressor's own, or samples other than those that were read.
    pub fn fit<R: Regressor>(
        &self,
        by_domain: &ByDomain<R>,
        samples: &Samples,
        monitor: Monitor<'_>,
    ) -> Result<Box<dyn FittedRegressor>> {
        let numbers: Array1<f64> = self.categories.numbers.iter().map(|&it| it as f64).collect();
        let parts = [samples.points.view(), numbers.view().insert_axis(Axis(1))];
        let features = concatenate(Axis(1), &parts).map_err(Core::other)?;
        let training: Training<'_> = samples.training()?.with_features(features)?;
        Ok(by_domain.train(&training.with_monitor(monitor))?.into())
    }
}
