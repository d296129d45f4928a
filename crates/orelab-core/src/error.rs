use std::fmt::Display;

use crate::Cancelled;

/// The result of fitting, predicting or transforming.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an estimator could not fit or predict. Rows and columns count from 0.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There are no rows, or no columns, to learn from.
    #[error("the {what} are empty: fitting needs at least one row and one column")]
    Empty {
        /// The array at fault.
        what: &'static str,
    },
    /// Two arrays that describe the same samples differ in length.
    #[error("the {what} have {found} rows, but there are {expected} samples")]
    RowCount {
        /// The array at fault.
        what: &'static str,
        /// The number of samples.
        expected: usize,
        /// The rows in that array.
        found: usize,
    },
    /// An array has the wrong number of columns for this estimator.
    #[error("the {what} have {found} columns, but this estimator takes {expected}")]
    ColumnCount {
        /// The array at fault.
        what: &'static str,
        /// The columns that the estimator takes.
        expected: usize,
        /// The columns given.
        found: usize,
    },
    /// Training data hold NaN or an infinity.
    #[error("the {what} hold {value} at row {row}, column {column}: drop or fill that row")]
    NotFinite {
        /// The array at fault.
        what: &'static str,
        /// The row of the first such value.
        row: usize,
        /// Its column.
        column: usize,
        /// The value.
        value: f64,
    },
    /// The method needs more samples.
    #[error("{what} needs at least {needed} samples, but has {found}")]
    TooFewRows {
        /// The method or step.
        what: &'static str,
        /// The least that would do.
        needed: usize,
        /// The samples given.
        found: usize,
    },
    /// Every training label is the same.
    #[error("every sample is of class {class}: a classifier needs at least two classes")]
    SingleClass {
        /// The one class.
        class: usize,
    },
    /// A parameter is outside its range.
    #[error("{name} is {value}, but must be {requirement}")]
    Parameter {
        /// The parameter's name in the API.
        name: &'static str,
        /// The value given.
        value: String,
        /// What is allowed.
        requirement: String,
    },
    /// The job is past a stated limit, and was refused before allocating.
    #[error("{what} is {size}, over the limit of {limit}: {advice}")]
    TooLarge {
        /// What was counted.
        what: &'static str,
        /// The count.
        size: usize,
        /// The most allowed.
        limit: usize,
        /// What to do instead.
        advice: &'static str,
    },
    /// The arithmetic overflowed or a factorisation broke down.
    #[error("{what} failed: {reason}")]
    Numerical {
        /// The step that failed.
        what: &'static str,
        /// The cause, and what to try.
        reason: String,
    },
    /// A loaded model contradicts itself.
    #[error("the model is damaged: {reason}")]
    Damaged {
        /// What is inconsistent.
        reason: String,
    },
    /// The [`Monitor`](crate::Monitor) asked to stop.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
    /// An error particular to one estimator. Downcast it for the details.
    #[error(transparent)]
    Other(Box<dyn std::error::Error + Send + Sync>),
}

impl Error {
    /// Wraps an estimator's own error.
    pub fn other(error: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::Other(error.into())
    }

    /// Checks a parameter.
    ///
    /// # Errors
    /// [`Error::Parameter`] unless `valid`.
    ///
    /// ```
    /// let error = orelab_core::Error::require(false, "trees", 0, "at least 1").unwrap_err();
    /// assert_eq!(error.to_string(), "trees is 0, but must be at least 1");
    /// ```
    pub fn require(
        valid: bool,
        name: &'static str,
        value: impl Display,
        requirement: impl Display,
    ) -> Result<()> {
        if valid {
            return Ok(());
        }
        let (value, requirement) = (value.to_string(), requirement.to_string());
        Err(Self::Parameter { name, value, requirement })
    }

    /// Checks the width of the array that `what` names.
    ///
    /// # Errors
    /// [`Error::ColumnCount`] if it is not as expected.
    pub fn require_columns(what: &'static str, expected: usize, found: usize) -> Result<()> {
        if expected == found { Ok(()) } else { Err(Self::ColumnCount { what, expected, found }) }
    }

    /// Checks the length of the array that `what` names.
    ///
    /// # Errors
    /// [`Error::RowCount`] if it is not as expected.
    pub fn require_rows(what: &'static str, expected: usize, found: usize) -> Result<()> {
        if expected == found { Ok(()) } else { Err(Self::RowCount { what, expected, found }) }
    }

    /// Checks that `what` has the rows that it needs.
    ///
    /// # Errors
    /// [`Error::TooFewRows`] if it has fewer.
    pub fn require_enough(what: &'static str, needed: usize, found: usize) -> Result<()> {
        if found >= needed { Ok(()) } else { Err(Self::TooFewRows { what, needed, found }) }
    }

    /// Checks a size against its limit.
    ///
    /// # Errors
    /// [`Error::TooLarge`], with `advice`, if it is above.
    pub fn require_within(
        what: &'static str,
        size: usize,
        limit: usize,
        advice: &'static str,
    ) -> Result<()> {
        if size <= limit { Ok(()) } else { Err(Self::TooLarge { what, size, limit, advice }) }
    }

    /// Checks one invariant of a loaded model.
    ///
    /// # Errors
    /// [`Error::Damaged`], with `reason`, unless `intact`.
    pub fn require_intact(intact: bool, reason: &str) -> Result<()> {
        if intact { Ok(()) } else { Err(Self::Damaged { reason: reason.to_owned() }) }
    }
}
