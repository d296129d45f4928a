//! What a calibration found.

use std::fmt;

use ndarray::{Array1, Array2};
use orelab_core::Result;
use orelab_numeric::order::{quantile, sorted};
use orelab_report::format_number;
use orelab_validation::metrics::{ConfusionMatrix, Scores};
use serde::{Deserialize, Serialize};

use super::average::Average;
use super::chance::{classifier_beats_chance, distinct};
use super::{CalibratedModel, Method, NetworkScores, Study, Verdict};

/// The result of a [`Study`]. It prints as a table of verdicts or, for the paper's method, as
/// that paper's Table 3.
#[derive(Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Findings {
    /// How it was run.
    pub parameters: Study,
    /// One per target, in the order given.
    pub outcomes: Vec<Outcome>,
    /// The name of each spectrum. Rows everywhere count in this list.
    pub names: Vec<String>,
    /// The centres of the models' bands, in nm.
    pub wavelengths: Vec<f64>,
    /// The mean training reflectance in each.
    pub mean_spectrum: Vec<f64>,
    /// Pearson's correlation of each pair of targets.
    pub correlations: Array2<f64>,
    /// What was left out or mended.
    pub notes: Vec<String>,
    /// A line for the head of the report, such as that the data are simulated.
    pub notice: Option<String>,
}

/// What was found for one target.
#[derive(Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Outcome {
    /// The delivered model, which holds the target's name and verdict.
    pub model: CalibratedModel,
    /// The samples that have this assay, counting replicates once.
    pub samples: usize,
    /// How the regression did, whatever the verdict; `None` if there was too little to try one.
    pub regression: Option<Regression>,
    /// How the classifier did, if one was tried.
    pub classes: Option<HighOrLow>,
    /// The rows that the delivered regression did not learn from.
    pub outliers: Vec<usize>,
    /// Wavelengths, each with its variable importance in a PLS model of the target.
    pub importance: Vec<[f64; 2]>,
    /// The comparison of networks, if it was asked for.
    pub networks: Vec<NetworkScores>,
}

/// A regression's predictions of spectra that it had not seen.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Regression {
    /// Its learners, as in `kernel-ridge+svr`.
    pub model: String,
    /// Each member of the average fitted on all the samples, with its weight.
    pub members: Vec<(String, f64)>,
    /// The spectrum behind each prediction.
    pub rows: Vec<usize>,
    /// Its assay.
    pub observed: Array1<f64>,
    /// What was predicted.
    pub predicted: Array1<f64>,
    /// Pooled over them all.
    pub scores: Scores,
}

impl Regression {
    pub(super) fn new(
        model: &Average,
        rows: Vec<usize>,
        observed: Array1<f64>,
        predicted: Array1<f64>,
    ) -> Result<Self> {
        let members = model.members.iter().map(|it| (it.description(), it.weight)).collect();
        let scores = Scores::new(&observed, &predicted)?;
        Ok(Self { model: model.name(), members, rows, observed, predicted, scores })
    }
}

/// How a classifier told high from low in spectra that it had not seen.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct HighOrLow {
    /// The classifier. The paper's method names all that tie, as in `svm/knn`.
    pub model: String,
    /// High is above this: the median.
    pub cut: f64,
    /// Low is class 0, and high is 1.
    pub confusion: ConfusionMatrix,
    /// The mean precision of the two classes.
    pub precision: f64,
    /// Their mean recall, which is a half by chance.
    pub balanced_accuracy: f64,
    /// Whether that is above a half by more than luck explains.
    pub beats_chance: bool,
}

impl HighOrLow {
    pub(super) fn new(
        model: &str,
        cut: f64,
        observed: &[usize],
        predicted: &[usize],
        samples: &[usize],
    ) -> Result<Self> {
        let confusion = ConfusionMatrix::new(observed, predicted)?;
        let balanced_accuracy = (confusion.recall(0) + confusion.recall(1)) / 2.0;
        let samples_of = |class: usize| {
            distinct(samples.iter().zip(observed).filter(|it| *it.1 == class).map(|it| *it.0))
        };
        Ok(Self {
            model: model.to_owned(),
            cut,
            precision: (confusion.precision(0) + confusion.precision(1)) / 2.0,
            beats_chance: classifier_beats_chance(balanced_accuracy, [0, 1].map(samples_of)),
            balanced_accuracy,
            confusion,
        })
    }
}

impl Outcome {
    /// A score of the regression, or NaN if there was none.
    pub(super) fn score(&self, score: fn(&Scores) -> f64) -> f64 {
        self.regression.as_ref().map_or(f64::NAN, |it| score(&it.scores))
    }

    /// A figure of the classifier, or NaN if there was none.
    pub(super) fn class_score(&self, score: fn(&HighOrLow) -> f64) -> f64 {
        self.classes.as_ref().map_or(f64::NAN, score)
    }
}

/// Columns of text, each under its heading.
pub(super) type Columns = Vec<(&'static str, Vec<String>)>;

fn decimals(value: f64, count: usize) -> String {
    if value.is_nan() { String::new() } else { format!("{value:.count$}") }
}

impl Findings {
    /// The table of verdicts.
    pub(super) fn verdicts(&self) -> Columns {
        let column = |cell: &dyn Fn(&Outcome) -> String| self.outcomes.iter().map(cell).collect();
        let (targets, verdicts) = (
            column(&|it| it.model.target().to_owned()),
            column(&|it| it.model.verdict().to_string()),
        );
        let precision = column(&|it| decimals(it.class_score(|it| it.precision), 2));
        if self.parameters.method == Method::Paper {
            let kept = |it: &Outcome, cell: fn(&Regression) -> String| {
                let is_kept = it.model.verdict() == Verdict::Regression;
                it.regression.as_ref().filter(|_| is_kept).map(cell).unwrap_or_default()
            };
            let classifier = |it: &Outcome| it.classes.as_ref().map(|it| it.model.clone());
            return vec![
                ("Parameter", targets),
                ("Regression", column(&|it| kept(it, |it| it.model.clone()))),
                (
                    self.parameters.r2_heading(),
                    column(&|it| kept(it, |it| decimals(it.scores.r2, 2))),
                ),
                ("Classification", column(&|it| classifier(it).unwrap_or_default())),
                ("Precision", precision),
                ("Verdict", verdicts),
            ];
        }
        let rmse = |it: &Outcome| it.regression.as_ref().map(|it| format_number(it.scores.rmse));
        vec![
            ("Target", targets),
            ("Verdict", verdicts),
            ("Samples", column(&|it| it.samples.to_string())),
            ("R²", column(&|it| decimals(it.score(|it| it.r2), 3))),
            ("RMSE", column(&|it| rmse(it).unwrap_or_default())),
            ("Precision", precision),
            ("Model", column(&|it| it.model.name())),
        ]
    }

    /// The table of networks, which may have no rows.
    pub(super) fn networks(&self) -> Columns {
        let rows = || {
            self.outcomes
                .iter()
                .flat_map(|it| it.networks.iter().map(|net| (it.model.target(), net)))
        };
        let at = |level: f64, score: fn(&Scores) -> f64| {
            rows().map(move |(_, it)| quantile(&sorted(it.repeats.iter().map(score)), level))
        };
        let r2_at = |level| at(level, |it| it.r2).map(|it| decimals(it, 3)).collect();
        vec![
            ("Target", rows().map(|(target, _)| target.to_owned()).collect()),
            ("Network", rows().map(|(_, it)| it.name.clone()).collect()),
            ("Median R²", r2_at(0.5)),
            ("Worst", r2_at(0.0)),
            ("Best", r2_at(1.0)),
            ("Median RMSE", at(0.5, |it| it.rmse).map(format_number).collect()),
        ]
    }
}

fn print(f: &mut fmt::Formatter<'_>, columns: &Columns) -> fmt::Result {
    let mut lines = vec![String::new(); columns[0].1.len() + 1];
    for (heading, cells) in columns {
        let cells = || std::iter::once(*heading).chain(cells.iter().map(String::as_str));
        let width = cells().map(|cell| cell.chars().count()).max().unwrap_or(0) + 2;
        lines.iter_mut().zip(cells()).for_each(|(line, cell)| *line += &format!("{cell:width$}"));
    }
    lines.iter().try_for_each(|line| writeln!(f, "{}", line.trim_end()))
}

impl fmt::Display for Findings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (scale, threshold) = (self.parameters.scale, self.parameters.r2_threshold());
        writeln!(f, "At the {scale} scale, a regression needs a held-out R² of {threshold:.2}.")?;
        print(f, &self.verdicts())?;
        if self.outcomes.iter().any(|it| !it.networks.is_empty()) {
            writeln!(f)?;
            print(f, &self.networks())?;
        }
        Ok(())
    }
}
