//! What a study of domains found.

use std::path::Path;

use orelab_geostat::domaining::{Candidate, Domains};
use orelab_table::{AtomicFolder, Table};
use orelab_validation::metrics::{calinski_harabasz, davies_bouldin, silhouette};
use serde::{Deserialize, Serialize};

use super::SavedDomains;
use super::table::{domain_cells, write_beside};
use crate::Error;
use crate::model_file::Model;
use crate::samples::{SampleReader, Samples};

/// The validity indices of one number of domains, on the rows that were clustered. An index is NaN
/// if fewer than two domains were left.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Indices {
    /// The number of domains.
    pub domains: usize,
    /// Higher is better.
    pub calinski_harabasz: f64,
    /// Higher is better.
    pub silhouette: f64,
    /// Lower is better.
    pub davies_bouldin: f64,
}

impl Indices {
    pub(super) fn of(Candidate { domains, rows, labels, .. }: &Candidate) -> Self {
        Self {
            domains: *domains,
            calinski_harabasz: calinski_harabasz(rows, labels).unwrap_or(f64::NAN),
            silhouette: silhouette(rows, labels).unwrap_or(f64::NAN),
            davies_bouldin: davies_bouldin(rows, labels).unwrap_or(f64::NAN),
        }
    }
}

/// The domains of a table's samples, and what they are judged against.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Findings {
    /// The rows that have a position and some value.
    pub samples: Samples,
    /// Their domains.
    pub domains: Domains,
    /// As many clusters by k-means on the values alone.
    pub baseline: Domains,
    /// One for each number of domains that was tried.
    pub indices: Vec<Indices>,
    pub(super) reader: SampleReader,
    pub(super) is_log: bool,
}

impl Findings {
    /// The files that [`write`](Self::write) puts in its folder.
    pub const FILES: [&str; 3] = ["domains.csv", "domains.orelab", "report.html"];

    /// The model that assigns the rows of other tables.
    pub fn saved(&self) -> SavedDomains {
        let (model, variables) = (self.domains.model.clone(), self.samples.variables.clone());
        SavedDomains { model, variables, reader: self.reader.clone(), is_log: self.is_log }
    }

    /// What was read and found, and whatever fell short, a line each.
    pub fn notes(&self) -> Vec<String> {
        let Domains { contiguity, explained, filled_samples, importance, model, .. } =
            &self.domains;
        let (count, asked) = (model.domain_count(), model.parameters());
        let mut notes = self.samples.notes();
        if self.is_log {
            let note = "no x and y were found, so each hole is domained down its own length: \
                        if there are coordinates, name them with --columns x=NAME,y=NAME,z=NAME";
            notes.push(note.to_owned());
        }
        if *filled_samples > 0 {
            notes.push(format!(
                "samples that borrow some values from their neighbours: {filled_samples}"
            ));
        }
        for (variable, _) in
            self.samples.variables.iter().zip(importance).filter(|(_, i)| i.is_nan())
        {
            notes.push(format!("{} does not vary, and plays no part", variable.name));
        }
        if let Some(wanted) = asked.domains.filter(|&wanted| wanted > count) {
            notes.push(format!(
                "{wanted} domains were asked for, but the samples hold only {count}"
            ));
        }
        if let Some(wanted) = asked.contiguity.filter(|wanted| wanted > contiguity) {
            notes.push(format!("a contiguity of {wanted} could not be reached"));
        }
        if let Some(groups @ 2..) = self.domains.components {
            notes.push(format!(
                "the samples fall into {groups} groups that are wholly unlike each other"
            ));
        }
        if !self.domains.converged {
            notes.push("the eigenvectors fell short of full precision".to_owned());
        }
        notes.push(format!(
            "domains: {count}, contiguity {contiguity:.3}, variance explained {explained:.3}"
        ));
        notes
    }

    /// Writes the [`FILES`](Self::FILES). `domains.csv` is `table` with a `domain` column, which counts from 1.
    ///
    /// # Errors
    /// If a file cannot be written.
    pub fn write(&self, table: &Table, title: &str, folder: impl AsRef<Path>) -> Result<(), Error> {
        let html = self.report(title)?.to_html()?;
        let mut labels = vec![None; table.row_count()];
        for (&row, &label) in self.samples.rows.iter().zip(&self.domains.labels) {
            labels.get_mut(row).into_iter().for_each(|cell| *cell = label);
        }
        let folder = AtomicFolder::create(folder)?;
        let [rows, model, report] = Self::FILES;
        write_beside(table, vec![("domain", domain_cells(&labels))], &folder.path().join(rows))?;
        Model::Domains(Box::new(self.saved())).save(folder.path().join(model))?;
        folder.write(report, html)?;
        Ok(folder.commit()?)
    }
}
