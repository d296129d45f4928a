//! The files of a study.

use std::path::Path;

use ndarray::aview2;
use orelab_table::{AtomicFolder, Cells, TableWriter};

use super::Findings;
use crate::Result;

const SCORES: [&str; 8] =
    ["model", "folds", "r2", "rmse", "mae", "unestimated", "bias", "coverage"];
const PREDICTIONS: [&str; 7] = ["row", "model", "folds", "observed", "predicted", "lower", "upper"];

impl Findings {
    /// The files that [`write`](Self::write) puts in its folder.
    pub const FILES: [&str; 3] = ["scores.csv", "predictions.csv", "report.html"];

    /// Writes into `folder`, which is made if need be. No file appears until all are ready.
    ///
    /// | File | Columns |
    /// |---|---|
    /// | `scores.csv` | `model, folds, r2, rmse, mae, unestimated, bias, coverage` |
    /// | `predictions.csv` | `row, model, folds, observed, predicted, lower, upper`; `row` counts the input's rows from 0 |
    /// | `report.html` | The [`report`](Self::report) |
    ///
    /// # Errors
    /// If a file cannot be written.
    pub fn write(&self, folder: impl AsRef<Path>) -> Result<()> {
        let html = self.report().to_html()?;
        let ([scores, predictions, report], folder) = (Self::FILES, AtomicFolder::create(folder)?);
        folder.write(report, html)?;
        self.write_tables(&folder.path().join(scores), &folder.path().join(predictions))?;
        Ok(folder.commit()?)
    }

    fn write_tables(&self, scores: &Path, predictions: &Path) -> Result<()> {
        let mut scores = TableWriter::create(scores, SCORES)?;
        let mut predictions = TableWriter::create(predictions, PREDICTIONS)?;
        for run in &self.compared.runs {
            for (entry, intervals) in run.comparison.entries.iter().zip(&run.intervals) {
                let labels = |rows| {
                    [Cells::from_fn(rows, |_| &entry.name), Cells::from_fn(rows, |_| run.folds)]
                };
                let (it, held_out) = (&entry.scores, &entry.held_out);
                let row =
                    [[it.r2, it.rmse, it.mae, it.unestimated as f64, it.bias, intervals.coverage]];
                let [model, folds] = labels(1);
                scores.write(&[model, folds, Cells::matrix(aview2(&row))])?;

                let mut order: Vec<usize> = (0..held_out.rows.len()).collect();
                order.sort_by_key(|&at| held_out.rows[at]);
                let numbers = |&at: &usize| {
                    let estimate = held_out.predicted.values[[at, 0]];
                    [held_out.observed[[at, 0]], estimate, intervals.lower[at], intervals.upper[at]]
                };
                let numbers: Vec<[f64; 4]> = order.iter().map(numbers).collect();
                let rows =
                    Cells::from_fn(order.len(), |at| self.samples.rows[held_out.rows[order[at]]]);
                let [model, folds] = labels(order.len());
                predictions.write(&[rows, model, folds, Cells::matrix(aview2(&numbers))])?;
            }
        }
        predictions.finish()?;
        Ok(scores.finish()?)
    }
}
