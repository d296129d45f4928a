//! The files of a calibration.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use ndarray::aview2;
use orelab_table::{AtomicFolder, Cells, TableWriter};

use super::{Findings, Result};
use crate::model_file::Model;

const TABLES_AND_PAGE: [&str; 3] = ["scores.csv", "predictions.csv", "report.html"];
const SCORES: [&str; 11] = [
    "target",
    "model",
    "r2",
    "rmse",
    "verdict",
    "samples",
    "outliers",
    "threshold",
    "cut",
    "precision",
    "balanced_accuracy",
];
const PREDICTIONS: [&str; 5] = ["target", "name", "observed", "predicted", "outlier"];
/// Characters of a target's name in a file name, which must stay under 255 bytes.
const LONGEST_STEM: usize = 60;

impl Findings {
    /// The files that [`write`](Self::write) makes for these targets: two tables, the report, and
    /// `TARGET.orelab` for each. A character that a file name cannot hold becomes `_`, and names
    /// that would then clash are numbered.
    pub fn files(folder: impl AsRef<Path>, targets: &[impl AsRef<str>]) -> Vec<PathBuf> {
        let mut taken = HashSet::new();
        let model_file = |target: &str| {
            let safe =
                |it: char| if it.is_control() || r#"/\:*?"<>|"#.contains(it) { '_' } else { it };
            let stem: String = target.chars().take(LONGEST_STEM).map(safe).collect();
            let (mut name, mut number) = (format!("{stem}.orelab"), 1);
            while !taken.insert(name.to_lowercase()) {
                number += 1;
                name = format!("{stem}_{number}.orelab");
            }
            name
        };
        let models = targets.iter().map(AsRef::as_ref).map(model_file);
        let names = TABLES_AND_PAGE.map(String::from).into_iter().chain(models);
        names.map(|name| folder.as_ref().join(name)).collect()
    }

    /// Writes into `folder`, which is made if need be. No file appears until all are ready. The
    /// models move into their files, so this takes the findings.
    ///
    /// | File | Holds |
    /// |---|---|
    /// | `scores.csv` | `target, model, r2, rmse, verdict, samples, outliers, threshold, cut, precision, balanced_accuracy`. `r2` and `rmse` are the regression's under any verdict, and the last three the classifier's |
    /// | `predictions.csv` | `target, name, observed, predicted, outlier`, for every held-out spectrum |
    /// | `report.html` | The [`report`](Self::report) |
    /// | `TARGET.orelab` | The model. With the verdict `none` it refuses to predict, and says why |
    ///
    /// # Errors
    /// If a file cannot be written.
    pub fn write(self, folder: impl AsRef<Path>) -> Result<()> {
        let targets: Vec<&str> = self.outcomes.iter().map(|it| it.model.target()).collect();
        let folder = AtomicFolder::create(folder)?;
        let paths = Self::files(folder.path(), &targets);
        self.scores(&paths[0])?.finish()?;
        self.predictions(&paths[1])?.finish()?;
        folder.write(TABLES_AND_PAGE[2], self.report().to_html()?)?;
        for (outcome, path) in self.outcomes.into_iter().zip(&paths[3..]) {
            Model::Calibration(Box::new(outcome.model)).save(path)?;
        }
        Ok(folder.commit()?)
    }

    fn scores(&self, path: &Path) -> Result<TableWriter> {
        let mut table = TableWriter::create(path, SCORES)?;
        for it in &self.outcomes {
            let errors = [[it.score(|it| it.r2), it.score(|it| it.rmse)]];
            let details = [[
                it.samples as f64,
                it.outliers.len() as f64,
                self.parameters.r2_threshold(),
                it.class_score(|it| it.cut),
                it.class_score(|it| it.precision),
                it.class_score(|it| it.balanced_accuracy),
            ]];
            table.write(&[
                Cells::text(&[it.model.target()]),
                Cells::text(&[it.model.name()]),
                Cells::matrix(aview2(&errors)),
                Cells::text(&[it.model.verdict()]),
                Cells::matrix(aview2(&details)),
            ])?;
        }
        Ok(table)
    }

    fn predictions(&self, path: &Path) -> Result<TableWriter> {
        let mut table = TableWriter::create(path, PREDICTIONS)?;
        for outcome in &self.outcomes {
            let Some(held_out) = &outcome.regression else { continue };
            let (rows, target) = (&held_out.rows, outcome.model.target());
            table.write(&[
                Cells::from_fn(rows.len(), |_| target),
                Cells::from_fn(rows.len(), |at| &self.names[rows[at]]),
                Cells::numbers(&held_out.observed),
                Cells::numbers(&held_out.predicted),
                Cells::from_fn(rows.len(), |at| u8::from(outcome.outliers.contains(&rows[at]))),
            ])?;
        }
        Ok(table)
    }
}
