use std::fmt;

use orelab_core::{BoxedRegressor, Error, Result, Training};
use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::metrics::Scores;
use crate::statistics::mean;
use crate::{CrossValidation, Fold, cross_validate, renumber};

/// Several regressors, scored on the same folds. `Display` prints it as a table.
///
/// They are ranked on the rows that all of them estimated, so that none gains by skipping the hard
/// ones. A model that estimated nothing is left out of that rule, and comes last.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Comparison {
    /// One per model, in the order given.
    pub entries: Vec<Entry>,
    /// The place of the one with the lowest RMSE.
    pub best: usize,
}

/// One model of a [`Comparison`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Entry {
    /// The name that it was given.
    pub name: String,
    /// Pooled over all the held-out rows that it estimated.
    pub scores: Scores,
    /// How far its RMSE is above the best model's.
    pub behind_best: Difference,
    /// Its held-out predictions.
    pub held_out: CrossValidation,
}

/// A difference in RMSE between two models, with a paired 95% confidence interval.
///
/// The interval is Student's t on the differences of squared errors, row by row, with each group
/// counted as one observation, since errors in one hole are not independent. It describes the
/// held-out samples' chance, not that of refitting. With a single group it is NaN.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Difference {
    /// The difference, in the target's unit.
    pub rmse: f64,
    /// The interval's lower end. Above 0, the best model is significantly better.
    pub lower: f64,
    /// Its upper end.
    pub upper: f64,
}

/// Cross-validates each named regressor on the same `folds`, and compares them on the one target.
///
/// # Errors
/// If there are no models or several targets, or a model fails; the message then names it.
pub fn compare(
    models: &[(impl AsRef<str>, BoxedRegressor)],
    training: &Training<'_>,
    folds: &[Fold],
) -> Result<Comparison> {
    training.single_target()?;
    let run = |(name, model): &(_, BoxedRegressor)| {
        let name: &str = AsRef::as_ref(name);
        match cross_validate(model, training, folds) {
            Ok(held_out) => Ok((name.to_owned(), held_out)),
            Err(Error::Cancelled(cancelled)) => Err(cancelled.into()),
            Err(error) => Err(Error::other(format!("{name}: {error}"))),
        }
    };
    Comparison::new(models.iter().map(run).collect::<Result<_>>()?, training.groups())
}

impl Comparison {
    /// Compares runs already made on the same folds, by their first target. `groups` has a number
    /// for each sample.
    ///
    /// # Errors
    /// If there are no runs, they held out different rows, or `groups` is too short.
    pub fn new(runs: Vec<(String, CrossValidation)>, groups: Option<&[usize]>) -> Result<Self> {
        let rows = &runs.first().ok_or(Error::Empty { what: "models" })?.1.rows;
        let scores = runs.iter().map(|run| run.1.scores(0)).collect::<Result<Vec<_>>>()?;
        let paired =
            runs.iter().all(|run| run.1.rows == *rows && run.1.observed.nrows() == rows.len());
        Error::require(paired, "a model's held-out rows", "different", "the same for all")?;
        let unit_of = |&row: &usize| groups.map_or(Some(row), |groups| groups.get(row).copied());
        let units: Vec<usize> = (rows.iter().map(unit_of).collect::<Option<_>>())
            .ok_or_else(|| Error::other("a held-out row has no group"))?;

        let squared_errors = |(_, run): &(String, CrossValidation)| {
            (&run.predicted.estimates() - &run.observed.column(0)).pow2().to_vec()
        };
        let errors: Vec<Vec<f64>> = runs.iter().map(squared_errors).collect();
        let ranked: Vec<usize> = (0..runs.len()).filter(|&model| scores[model].count > 0).collect();
        let is_common = |&i: &usize| ranked.iter().all(|&model| !errors[model][i].is_nan());
        let common: Vec<usize> = (0..rows.len()).filter(is_common).collect();
        let on_common = |model: usize| common.iter().map(|&i| errors[model][i]).collect::<Vec<_>>();
        let by_error = ranked.iter().map(|&model| (model, mean(on_common(model))));
        let best = by_error.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(model, _)| model);

        let units: Vec<usize> = common.iter().map(|&i| units[i]).collect();
        let entry = |(model, ((name, held_out), scores))| {
            let behind_best = Difference::between(&on_common(model), &on_common(best), &units);
            Entry { name, scores, behind_best, held_out }
        };
        Ok(Self { entries: runs.into_iter().zip(scores).enumerate().map(entry).collect(), best })
    }
}

impl Difference {
    /// From the two models' squared errors, and the independent unit of each row.
    fn between(model: &[f64], best: &[f64], units: &[usize]) -> Self {
        let (model_mse, best_mse) = (mean(model.iter().copied()), mean(best.iter().copied()));
        let (units, count) = renumber(units);
        let mut residuals = vec![0.0; count];
        for ((a, b), unit) in model.iter().zip(best).zip(units) {
            residuals[unit] += (a - b) - (model_mse - best_mse);
        }
        let freedom = count as f64 - 1.0;
        let squares: f64 = residuals.iter().map(|residual| residual * residual).sum();
        let error = (squares * count as f64 / freedom).sqrt() / model.len() as f64;
        // Past this, Student's t is the normal distribution, and much slower to invert.
        let t =
            StudentsT::new(0.0, 1.0, freedom.min(1e5)).map_or(f64::NAN, |t| t.inverse_cdf(0.975));
        // a - b = (a² - b²) / (a + b) turns a difference of mean squares into one of their roots.
        let margin = t * error / (model_mse.sqrt() + best_mse.sqrt()).max(f64::MIN_POSITIVE);
        let rmse = model_mse.sqrt() - best_mse.sqrt();
        Self { rmse, lower: rmse - margin, upper: rmse + margin }
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.entries.iter().map(|entry| entry.name.chars().count()).fold(5, usize::max);
        writeln!(
            f,
            "{:width$}      R²       RMSE        MAE  unestimated  behind the best (95%)",
            "model"
        )?;
        for (place, Entry { name, scores, behind_best, .. }) in self.entries.iter().enumerate() {
            let Scores { r2, rmse, mae, unestimated, .. } = scores;
            write!(f, "{name:width$} {r2:7.3} {rmse:10.4} {mae:10.4} {unestimated:12}  ")?;
            let Difference { rmse, lower, upper } = behind_best;
            if place == self.best {
                writeln!(f, "best")?;
            } else {
                writeln!(f, "{rmse:.4} ({lower:.4} to {upper:.4})")?;
            }
        }
        Ok(())
    }
}
