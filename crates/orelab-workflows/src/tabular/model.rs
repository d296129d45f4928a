use orelab_core::ndarray::{ArrayRef2, Axis, concatenate};
use orelab_core::{Classification, FittedClassifier, FittedRegressor, Prediction, Status};
use orelab_spectra::{Spectra, Unit};
use orelab_table::{AssayRules, Cells, ColumnNames, Repairs, Table};
use serde::{Deserialize, Serialize};

use super::bands::Bands;
use super::columns::{matched, read_assays, read_spectra};
use super::{Error, Result};

/// How far past its training range a feature may lie, as a share of that range, and still be `ok`.
const MARGIN: f64 = 0.25;

/// The name of each column in which codes or detection limits were replaced, and their counts.
pub type ColumnRepairs = Vec<(String, Repairs)>;

/// A fitted estimator, with the names and the ranges of the columns that it learnt from.
///
/// A row with a feature more than a quarter of its training range outside that range is still
/// predicted, but gets [`Status::OutsideTrainingRange`].
#[derive(Debug, Serialize, Deserialize)]
pub struct TableModel {
    pub(super) features: Vec<String>,
    /// Each feature's least and greatest training value.
    pub(super) ranges: Vec<[f64; 2]>,
    pub(super) bands: Option<Bands>,
    pub(super) rules: AssayRules,
    #[serde(default)]
    pub(super) names: ColumnNames,
    pub(super) targets: Vec<String>,
    pub(super) predictor: Predictor,
}

/// The estimator inside a [`TableModel`].
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Predictor {
    /// One model for all the targets, or one for each.
    Regressors(Vec<Box<dyn FittedRegressor>>),
    /// A model of one target's classes.
    Classifier {
        /// The model.
        model: Box<dyn FittedClassifier>,
        /// The name of each class, in the order of its number.
        classes: Vec<String>,
    },
}

/// What a [`TableModel`] says of some rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Answers {
    /// A column per target; for a classifier, the probability of each class.
    pub prediction: Prediction,
    /// A classifier's choice for each row, which is empty text where it made none.
    pub classes: Option<Vec<String>>,
    /// The feature columns in which codes or detection limits were replaced.
    pub repairs: ColumnRepairs,
}

impl TableModel {
    /// The names of the columns that it reads.
    pub fn features(&self) -> &[String] {
        &self.features
    }

    /// The wavelengths that it reads, in nm, if every feature is one.
    pub fn wavelengths(&self) -> Option<&[f64]> {
        self.bands.as_ref().map(|bands| bands.wavelengths.as_slice())
    }

    /// Each feature's least and greatest training value.
    pub fn ranges(&self) -> &[[f64; 2]] {
        &self.ranges
    }

    /// The names of what it predicts.
    pub fn targets(&self) -> &[String] {
        &self.targets
    }

    /// The estimator.
    pub fn predictor(&self) -> &Predictor {
        &self.predictor
    }

    /// What the estimator has to say about its fit.
    pub fn warnings(&self) -> Vec<String> {
        match &self.predictor {
            Predictor::Regressors(models) => models.iter().flat_map(|m| m.warnings()).collect(),
            Predictor::Classifier { model, .. } => model.warnings(),
        }
    }

    /// Predicts each row of a table, whose columns are matched by name, in any order or case.
    /// `unit` is that of the table's spectra, if the features are wavelengths.
    ///
    /// # Errors
    /// If a column is missing or holds text; or as [`predict_spectra`](Self::predict_spectra).
    pub fn predict_table(&self, table: &Table, unit: Option<Unit>) -> Result<Answers> {
        let columns = matched(table, &self.features)?;
        if let Some(bands) = &self.bands {
            return self.predict_spectra(read_spectra(table, &columns, &bands.wavelengths, unit)?);
        }
        let (rows, repairs) = read_assays(&columns, &self.rules, &self.names, &self.ranges)?;
        Ok(Answers { repairs, ..self.predict_rows(&rows)? })
    }

    /// Predicts each spectrum, after interpolating it to the model's wavelengths.
    ///
    /// # Errors
    /// If the features are not wavelengths, or the spectra do not cover them, or are on another
    /// scale or of another quantity than the training spectra.
    pub fn predict_spectra(&self, spectra: Spectra) -> Result<Answers> {
        self.predict_rows(&self.bands.as_ref().ok_or(Error::NotSpectral)?.conform(spectra)?)
    }

    /// Predicts rows whose columns are already in the order of [`features`](Self::features).
    ///
    /// # Errors
    /// If they are of another width.
    pub fn predict_rows(&self, rows: &ArrayRef2<f64>) -> Result<Answers> {
        let (mut prediction, classes) = match &self.predictor {
            Predictor::Regressors(models) => {
                let parts = models.iter().map(|model| model.predict(rows));
                (side_by_side(parts.collect::<Result<_, _>>()?)?, None)
            }
            Predictor::Classifier { model, classes: names } => {
                let Classification { classes, probabilities, statuses, .. } =
                    model.classify(rows)?;
                let name = |class: Option<usize>| names.get(class?).cloned();
                let chosen = classes.into_iter().map(|class| name(class).unwrap_or_default());
                (Prediction::new(probabilities).with_statuses(statuses), Some(chosen.collect()))
            }
        };
        let is_far = |(value, &[least, most]): (&f64, &[f64; 2])| {
            (least - value).max(value - most) > MARGIN * (most - least)
        };
        for (row, status) in rows.outer_iter().zip(&mut prediction.statuses) {
            if *status == Status::Ok && row.iter().zip(&self.ranges).any(is_far) {
                *status = Status::OutsideTrainingRange;
            }
        }
        Ok(Answers { prediction, classes, repairs: Vec::new() })
    }

    /// The names of the columns that [`Answers::cells`] gives.
    pub fn column_names(&self, answers: &Answers) -> Vec<String> {
        let mut names = self.targets.clone();
        if let Predictor::Classifier { classes, .. } = &self.predictor {
            names.extend(classes.iter().map(|class| format!("probability_{class}")));
        }
        if answers.prediction.variances.is_some() {
            names.extend(self.targets.iter().map(|target| format!("{target}_variance")));
        }
        names.push("status".to_owned());
        names
    }

    /// Checks a model that was just loaded.
    ///
    /// # Errors
    /// [`orelab_core::Error::Damaged`] if its parts do not fit each other.
    pub fn validate(&self) -> orelab_core::Result<()> {
        let width = self.features.len();
        let fits = match &self.predictor {
            Predictor::Regressors(models) => {
                models.iter().try_for_each(|model| model.validate())?;
                let outputs = models.iter().map(|model| model.target_count());
                outputs.fold(0, usize::saturating_add) == self.targets.len()
                    && models.iter().all(|model| model.feature_count() == width)
            }
            Predictor::Classifier { model, classes } => {
                model.validate()?;
                (model.feature_count(), model.class_count(), self.targets.len())
                    == (width, classes.len(), 1)
            }
        };
        let described = self.ranges.len() == width
            && self.wavelengths().is_none_or(|wavelengths| wavelengths.len() == width);
        let sound = fits && described && width > 0 && !self.targets.is_empty();
        orelab_core::Error::require_intact(sound, "its columns do not match its estimator")
    }
}

impl Answers {
    /// The answers as columns for a table writer, named by [`TableModel::column_names`].
    pub fn cells(&self) -> Vec<Cells<'_>> {
        let Prediction { values, variances, statuses, .. } = &self.prediction;
        let numbers = std::iter::once(values).chain(variances).map(Cells::matrix);
        let classes = self.classes.iter().map(|classes| Cells::text(classes));
        classes.chain(numbers).chain([Cells::text(statuses)]).collect()
    }
}

/// Joins the models of separate targets. A row's status is the gravest that any gave it.
fn side_by_side(mut parts: Vec<Prediction>) -> Result<Prediction> {
    if parts.len() == 1 {
        return Ok(parts.swap_remove(0));
    }
    let join = |views: Vec<_>| concatenate(Axis(1), &views).map_err(orelab_core::Error::other);
    let mut joined = Prediction::new(join(parts.iter().map(|part| part.values.view()).collect())?);
    let variances = parts.iter().map(|part| Some(part.variances.as_ref()?.view()));
    joined.variances = variances.collect::<Option<_>>().map(join).transpose()?;
    for part in &parts {
        joined.statuses.iter_mut().zip(&part.statuses).for_each(|(all, &own)| *all = own.max(*all));
    }
    Ok(joined)
}
