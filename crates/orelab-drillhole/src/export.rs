//! Composites and findings as tables.

use std::path::Path;

use orelab_table::{Cells, write_table};

use crate::{Composites, Finding, Result};

impl Composites {
    /// Writes `hole, from, to, x, y, z`, each assay and category under its own name, then
    /// `sampled_length`. Composites [in feet](Self::in_feet) end with a `length_unit` of `ft`.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<()> {
        self.write_columns(path.as_ref(), false)
    }

    /// As [`write`](Self::write), followed by `NAME_length` for each assay: the length that its
    /// grade stands for.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn write_with_lengths(&self, path: impl AsRef<Path>) -> Result<()> {
        self.write_columns(path.as_ref(), true)
    }

    fn write_columns(&self, path: &Path, with_lengths: bool) -> Result<()> {
        let mut names = Vec::from(["hole", "from", "to", "x", "y", "z"].map(String::from));
        let hole = |row: usize| self.hole_names.get(self.hole[row]).map_or("", String::as_str);
        let mut columns = vec![
            Cells::from_fn(self.len(), hole),
            Cells::numbers(&self.from),
            Cells::numbers(&self.to),
            Cells::matrix(&self.positions),
            Cells::matrix(&self.grades),
        ];
        names.extend(self.assay_names.iter().cloned());
        for category in &self.categories {
            names.push(category.name.clone());
            columns.push(Cells::from_fn(self.len(), |row| category.label(row).unwrap_or("")));
        }
        names.push("sampled_length".to_owned());
        columns.push(Cells::numbers(&self.sampled_length));
        if with_lengths {
            names.extend(self.assay_names.iter().map(|name| format!("{name}_length")));
            columns.push(Cells::matrix(&self.assayed_lengths));
        }
        if self.in_feet {
            names.push("length_unit".to_owned());
            columns.push(Cells::from_fn(self.len(), |_| "ft"));
        }
        Ok(write_table(path, names, &columns)?)
    }
}

/// Writes `finding, hole, file, line, detail, treatment`.
///
/// # Errors
/// If the file cannot be written.
pub fn write_findings(path: impl AsRef<Path>, findings: &[Finding]) -> Result<()> {
    let count = findings.len();
    let columns = [
        Cells::from_fn(count, |row| findings[row].fault),
        Cells::from_fn(count, |row| &findings[row].hole),
        Cells::from_fn(count, |row| &findings[row].file),
        Cells::from_fn(count, |row| findings[row].line),
        Cells::from_fn(count, |row| &findings[row].detail),
        Cells::from_fn(count, |row| findings[row].fault.treatment()),
    ];
    Ok(write_table(path, ["finding", "hole", "file", "line", "detail", "treatment"], &columns)?)
}
