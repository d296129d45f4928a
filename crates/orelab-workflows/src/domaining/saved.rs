//! Domains that are saved, and applied to other tables.

use std::path::Path;

use ndarray::{Array2, s};
use orelab_core::{Classification, FittedClassifier};
use orelab_geostat::domaining::DomainModel;
use orelab_table::{Cells, Table};
use serde::{Deserialize, Serialize};

use super::table::{domain_cells, write_beside};
use crate::Error;
use crate::samples::{SampleReader, Variable};

/// A [`DomainModel`], with the names and rules by which it reads a table.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SavedDomains {
    pub(super) model: DomainModel,
    pub(super) variables: Vec<Variable>,
    pub(super) reader: SampleReader,
    /// Whether the samples had depths but no coordinates.
    pub(super) is_log: bool,
}

/// The domain of each row of a table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Assigned {
    /// The domains, from 0, with their probabilities.
    pub domains: Classification,
    /// The model's variables that the table has. With none, position alone decides.
    pub variables: Vec<Variable>,
}

impl SavedDomains {
    /// The model.
    pub fn model(&self) -> &DomainModel {
        &self.model
    }

    /// Names the coordinate columns of the tables to come.
    pub fn columns(self, names: orelab_table::ColumnNames) -> Self {
        Self { reader: self.reader.columns(names), ..self }
    }

    /// Checks a model that was loaded.
    ///
    /// # Errors
    /// [`Damaged`](orelab_core::Error::Damaged) if its parts disagree.
    pub fn validate(&self) -> orelab_core::Result<()> {
        let named = self.variables.len() == self.model.variable_count();
        orelab_core::Error::require_intact(named, "its variables do not match their names")?;
        self.model.validate()
    }

    /// Assigns each row by its position, and by whichever of the model's variables it has.
    /// A category that the model never saw counts as missing.
    ///
    /// # Errors
    /// If a coordinate column is absent, or a cell is unreadable; if intervals are at their
    /// collars; or if the domains were found without coordinates.
    pub fn assign(&self, table: &Table) -> Result<Assigned, Error> {
        let refuse = |problem: &str| {
            let (file, problem) = (table.file().to_owned(), problem.to_owned());
            Err(orelab_table::Error::File { file, problem }.into())
        };
        if self.is_log {
            return refuse(
                "the domains were found without coordinates, so they reach no other row",
            );
        }
        let reader = self.reader.for_table(table);
        if matches!(reader.column_names().find(table, orelab_table::Role::From), Ok(Some(_))) {
            // Reading them as samples refuses intervals that all lie at their collar.
            reader.read(table, &[] as &[&str])?;
        }
        let points = reader.points(table)?;
        let dimensions = self.model.feature_count();
        if points.ncols() < dimensions {
            return refuse("the domains are 3-D, but there is no z column");
        }
        let mut values = Array2::from_elem((table.row_count(), self.variables.len()), f64::NAN);
        let mut variables = Vec::new();
        for (fitted, mut into) in self.variables.iter().zip(values.columns_mut()) {
            let Some(column) = table.find(&fitted.name) else { continue };
            let (variable, numbers) = self.reader.variable_like(fitted, column)?;
            into.assign(&numbers);
            variables.push(variable);
        }
        let domains = self.model.assign(&points.slice(s![.., ..dimensions]), &values)?;
        Ok(Assigned { domains, variables })
    }
}

impl Assigned {
    /// Writes the rows of `table`, then `domain` (from 1), `confidence` and `status`.
    ///
    /// # Errors
    /// If the file cannot be written, or `table` is not the one that was assigned.
    pub fn write(&self, table: &Table, path: impl AsRef<Path>) -> Result<(), Error> {
        let Classification { classes, probabilities, statuses, .. } = &self.domains;
        let confidence =
            probabilities.map_axis(ndarray::Axis(1), |row| row.fold(f64::NAN, |a, &b| a.max(b)));
        let added = vec![
            ("domain", domain_cells(classes)),
            ("confidence", Cells::numbers(&confidence)),
            ("status", Cells::text(statuses)),
        ];
        Ok(write_beside(table, added, path.as_ref())?)
    }

    /// What decided the domains and what was repaired, a line each.
    pub fn notes(&self) -> Vec<String> {
        let names =
            std::iter::once("position").chain(self.variables.iter().map(|v| v.name.as_str()));
        let basis = format!("assigned by {}", names.collect::<Vec<_>>().join(", "));
        std::iter::once(basis).chain(self.variables.iter().filter_map(Variable::note)).collect()
    }
}
