//! Spectra with their assays.

use std::collections::HashMap;

use ndarray::{Array2, ArrayView2};
use orelab_core::Error as Core;
use orelab_spectra::{Spectra, could_be_fractions};

use super::{Error, Result};

/// Reflectance spectra, each with its assays and the sample that it was measured on.
///
/// Spectra of one name are replicates of one sample. To take the assays from a table, use
/// [`Join`](super::Join).
#[derive(Clone, Debug)]
pub struct Assayed {
    pub(super) spectra: Spectra,
    pub(super) targets: Vec<String>,
    pub(super) assays: Array2<f64>,
    pub(super) samples: Vec<usize>,
    pub(super) folds: Option<Vec<usize>>,
    pub(super) notes: Vec<String>,
}

impl Assayed {
    /// `assays` has a row per spectrum and a column per target, with NaN where there is none.
    ///
    /// # Errors
    /// If the spectra are not reflectance as fractions, the shapes disagree, or two targets share
    /// a name.
    pub fn new(
        spectra: Spectra,
        targets: impl IntoIterator<Item: Into<String>>,
        assays: Array2<f64>,
    ) -> Result<Self> {
        let spectra = spectra.into_reflectance()?;
        if !spectra.values().outer_iter().any(could_be_fractions) {
            let requirement = "reflectance as a fraction: check the unit that their file states";
            Core::require(spectra.is_empty(), "the spectra's level", "over 2", requirement)?;
        }
        let targets: Vec<String> = targets.into_iter().map(Into::into).collect();
        Core::require(!targets.is_empty(), "the number of targets", 0, "at least 1")?;
        for (at, target) in targets.iter().enumerate() {
            Core::require(!targets[..at].contains(target), "a target", target, "named once")?;
        }
        Core::require_rows("assays", spectra.len(), assays.nrows())?;
        Core::require_columns("assays", targets.len(), assays.ncols())?;
        let assays = assays.mapv_into(|value| if value.is_finite() { value } else { f64::NAN });
        let samples = (0..spectra.len()).collect();
        let names = spectra.names().to_vec();
        Self { spectra, targets, assays, samples, folds: None, notes: Vec::new() }
            .with_samples(&names)
    }

    /// Makes the spectra that share a label replicates too. An empty label joins nothing.
    ///
    /// # Errors
    /// Unless there is a label per spectrum, or if a sample then spans two given folds.
    pub fn with_samples(mut self, labels: &[impl AsRef<str>]) -> Result<Self> {
        Core::require_rows("sample labels", self.spectra.len(), labels.len())?;
        let labels = labels.iter().map(|label| Some(label.as_ref()).filter(|it| !it.is_empty()));
        merge_alike(&mut self.samples, labels);
        self.with_whole_samples()
    }

    /// Holds out these folds, a number per spectrum, instead of random ones.
    ///
    /// # Errors
    /// Unless there is a number per spectrum, the same for all of a sample's.
    pub fn with_folds(self, folds: Vec<usize>) -> Result<Self> {
        Core::require_rows("folds", self.spectra.len(), folds.len())?;
        Self { folds: Some(folds), ..self }.with_whole_samples()
    }

    /// The spectra, as fractions.
    pub fn spectra(&self) -> &Spectra {
        &self.spectra
    }

    /// The names of the targets.
    pub fn targets(&self) -> &[String] {
        &self.targets
    }

    /// A row per spectrum and a column per target, with NaN where there is none.
    pub fn assays(&self) -> ArrayView2<'_, f64> {
        self.assays.view()
    }

    /// What did not match, and what was mended, in joining.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    fn with_whole_samples(self) -> Result<Self> {
        let is_astray = |folds: &Vec<usize>| {
            (0..folds.len()).find(|&row| folds[row] != folds[self.samples[row]])
        };
        let Some(row) = self.folds.as_ref().and_then(is_astray) else { return Ok(self) };
        Err(Error::Fold { sample: self.spectra.names()[row].clone(), problem: "is in two folds" })
    }
}

/// Joins the samples of rows that share a key. A sample's number is its first row, before and after.
pub(super) fn merge_alike<K: std::hash::Hash + Eq>(
    samples: &mut [usize],
    keys: impl IntoIterator<Item = Option<K>>,
) {
    fn first_of(samples: &[usize], mut row: usize) -> usize {
        while samples[row] != row {
            row = samples[row];
        }
        row
    }

    let mut seen = HashMap::new();
    for (row, key) in keys.into_iter().enumerate() {
        let Some(key) = key else { continue };
        let earlier = *seen.entry(key).or_insert(row);
        let (a, b) = (first_of(samples, earlier), first_of(samples, row));
        samples[a.max(b)] = a.min(b);
    }
    (0..samples.len()).for_each(|row| samples[row] = samples[samples[row]]);
}
