use std::fmt;

use ndarray::{Array2, ArrayView1};
use serde::{Deserialize, Serialize};

/// What became of one predicted row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    /// Estimated.
    Ok,
    /// Estimated, but the row lies far outside the training data.
    OutsideTrainingRange,
    /// Not estimated: the row holds NaN or an infinity.
    MissingInput,
    /// Not estimated: the search found too few samples.
    TooFewNeighbours,
    /// Not estimated: the row's linear system cannot be solved reliably.
    IllConditioned,
    /// Not estimated: the arithmetic overflowed.
    Overflow,
}

impl Status {
    /// The word written in a `status` column.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::OutsideTrainingRange => "outside_training_range",
            Self::MissingInput => "missing_input",
            Self::TooFewNeighbours => "too_few_neighbours",
            Self::IllConditioned => "ill_conditioned",
            Self::Overflow => "overflow",
        }
    }

    /// Whether the row has a value.
    pub fn is_estimated(self) -> bool {
        matches!(self, Self::Ok | Self::OutsideTrainingRange)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// A regressor's answers. A row that was not estimated holds NaN, and its status says why.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Prediction {
    /// A row per sample and a column per target.
    pub values: Array2<f64>,
    /// The variance of each value's error, from models that have one.
    pub variances: Option<Array2<f64>>,
    /// One per row.
    pub statuses: Vec<Status>,
}

impl Prediction {
    /// Values without variances, every row [`Status::Ok`].
    pub fn new(values: Array2<f64>) -> Self {
        Self { statuses: vec![Status::Ok; values.nrows()], values, variances: None }
    }

    /// Adds variances, shaped as the values are.
    pub fn with_variances(self, variances: Array2<f64>) -> Self {
        Self { variances: Some(variances), ..self }
    }

    /// Replaces the statuses, one per row.
    pub fn with_statuses(self, statuses: Vec<Status>) -> Self {
        Self { statuses, ..self }
    }

    /// The values of the first target, which is the only one in most models.
    pub fn estimates(&self) -> ArrayView1<'_, f64> {
        self.values.columns().into_iter().next().unwrap_or_else(|| ArrayView1::from(&[]))
    }

    /// The number of rows without a value.
    pub fn unestimated(&self) -> usize {
        self.statuses.iter().filter(|status| !status.is_estimated()).count()
    }
}

/// A classifier's answers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Classification {
    /// Each row's most probable class, the lowest on a tie; `None` if it was not classified.
    pub classes: Vec<Option<usize>>,
    /// A row per sample and a column per class. Each row sums to 1, or is NaN.
    pub probabilities: Array2<f64>,
    /// One per row.
    pub statuses: Vec<Status>,
}

impl From<Prediction> for Classification {
    /// Reads each row of values as the probabilities of the classes.
    fn from(Prediction { values, statuses, .. }: Prediction) -> Self {
        let most_probable = |(row, status): (ArrayView1<'_, f64>, &Status)| {
            let best = (0..row.len()).reduce(|a, b| if row[b] > row[a] { b } else { a });
            best.filter(|_| status.is_estimated())
        };
        let classes = values.rows().into_iter().zip(&statuses).map(most_probable).collect();
        Self { classes, probabilities: values, statuses }
    }
}
