//! Located samples from a table, for variograms, kriging, comparisons and domains.

mod categories;
mod reader;
#[cfg(test)]
mod tests;

use ndarray::{Array2, ArrayView1, Axis};
use orelab_core::Training;
use orelab_table::Repairs;
use serde::{Deserialize, Serialize};

pub use categories::Categories;
pub use reader::SampleReader;

/// One column of values.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Variable {
    /// Its name, as the table spells it.
    pub name: String,
    /// The names that its values number, if it holds categories such as rock types.
    pub levels: Option<Vec<String>>,
    /// The cells that held a code or a detection limit.
    pub repairs: Repairs,
}

impl Variable {
    /// The repairs, if any number was changed.
    pub(crate) fn note(&self) -> Option<String> {
        (self.repairs.changed() > 0).then(|| format!("{}: {}", self.name, self.repairs))
    }
}

/// The rows of a table that have a position and a value, in the table's order. Made by
/// [`SampleReader`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Samples {
    /// A row per sample: x and y, and z unless the job is 2-D.
    pub points: Array2<f64>,
    /// A row per sample and a column per variable.
    pub values: Array2<f64>,
    /// What each column of `values` is.
    pub variables: Vec<Variable>,
    /// Each sample's drillhole, if the table names holes.
    pub holes: Option<Categories>,
    /// Each sample's row in the table, from 0.
    pub rows: Vec<usize>,
    /// The rows that have a position but no value, such as unassayed core.
    pub unvalued_rows: Vec<usize>,
    /// Their positions.
    pub unvalued_points: Array2<f64>,
    /// The rows that lack a coordinate.
    pub unlocated_rows: Vec<usize>,
}

impl Samples {
    /// Samples that come from no table, such as simulated ones.
    ///
    /// # Errors
    /// Unless there is a row of values for each point, and a name for each column.
    pub fn from_arrays(
        points: Array2<f64>,
        values: Array2<f64>,
        names: &[impl AsRef<str>],
    ) -> orelab_core::Result<Self> {
        orelab_core::Error::require_rows("values", points.nrows(), values.nrows())?;
        orelab_core::Error::require_columns("values", names.len(), values.ncols())?;
        let count = points.nrows();
        let variable = |name: &str| Variable {
            name: name.to_owned(),
            levels: None,
            repairs: Repairs::default(),
        };
        Ok(Self {
            unvalued_points: Array2::zeros((0, points.ncols())),
            points,
            values,
            variables: names.iter().map(|name| variable(name.as_ref())).collect(),
            holes: None,
            rows: (0..count).collect(),
            unvalued_rows: Vec::new(),
            unlocated_rows: Vec::new(),
        })
    }

    /// The number of samples.
    pub fn row_count(&self) -> usize {
        self.points.nrows()
    }

    /// The values of the first variable, which is the only one in most jobs.
    pub fn first_values(&self) -> ArrayView1<'_, f64> {
        self.values.columns().into_iter().next().unwrap_or_else(|| ArrayView1::from(&[]))
    }

    /// Each sample's hole, numbered from 0 in the order of the names.
    pub fn hole_numbers(&self) -> Option<&[usize]> {
        self.holes.as_ref().map(|holes| holes.numbers.as_slice())
    }

    /// Drops the samples whose first value is below `cutoff`, and returns how many they were.
    pub fn drop_below(&mut self, cutoff: f64) -> usize {
        let (values, before) = (self.first_values(), self.row_count());
        let kept: Vec<usize> = (0..values.len()).filter(|&at| values[at] >= cutoff).collect();
        self.points = self.points.select(Axis(0), &kept);
        self.values = self.values.select(Axis(0), &kept);
        self.rows = kept.iter().map(|&at| self.rows[at]).collect();
        self.holes = self.holes.as_ref().map(|Categories { names, numbers }| {
            Categories::new(kept.iter().map(|&at| names[numbers[at]].as_str()))
        });
        before - kept.len()
    }

    /// The points as features, the values as targets and the holes as groups.
    ///
    /// # Errors
    /// If a value is missing, which only [`SampleReader::keep_partial_rows`] allows.
    pub fn training(&self) -> orelab_core::Result<Training<'_>> {
        let training = Training::new(&self.points, &self.values)?;
        match self.hole_numbers() {
            Some(holes) => training.with_groups(holes),
            None => Ok(training),
        }
    }

    /// What was read, left out and repaired, a line each.
    pub fn notes(&self) -> Vec<String> {
        let holes = self.holes.as_ref().map(|holes| format!(", holes: {}", holes.names.len()));
        let (count, dimensions) = (self.row_count(), self.points.ncols());
        let mut notes =
            vec![format!("samples: {count} in {dimensions}-D{}", holes.unwrap_or_default())];
        for (rows, lack) in
            [(&self.unvalued_rows, "a value"), (&self.unlocated_rows, "a coordinate")]
        {
            if !rows.is_empty() {
                notes.push(format!("rows left out for lack of {lack}: {}", rows.len()));
            }
        }
        for variable @ Variable { name, repairs, .. } in &self.variables {
            // A few negative values may be codes. Many are measurements.
            let has_few = (1..=count.div_ceil(10)).contains(&repairs.negatives_kept);
            notes.extend(variable.note().or(has_few.then(|| format!("{name}: {repairs}"))));
        }
        notes
    }
}
