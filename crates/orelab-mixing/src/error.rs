use crate::MAX_VALUES;

/// The result of mixing or unmixing.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What stops a whole batch. Rows and bands count from 0.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A reflectance has no absorbance.
    #[error(
        "endmember {endmember} is {value} at band {band}, but mixing in absorbance needs positive \
         reflectance: mask that band"
    )]
    NotPositive {
        /// Its row, counted through all classes.
        endmember: usize,
        /// Its column.
        band: usize,
        /// The reflectance.
        value: f64,
    },
    /// A row of proportions is not a mixture.
    #[error("row {row} of the proportions must be non-negative and sum to 1")]
    NotProportions {
        /// The first such row.
        row: usize,
    },
    /// An array is empty, too large, or of the wrong shape.
    #[error(transparent)]
    Core(#[from] orelab_core::Error),
}

impl From<Error> for orelab_core::Error {
    fn from(error: Error) -> Self {
        match error {
            Error::Core(error) => error,
            error => Self::other(error),
        }
    }
}

pub(crate) fn check_size(what: &'static str, size: usize, advice: &'static str) -> Result<()> {
    Ok(orelab_core::Error::require_within(what, size, MAX_VALUES, advice)?)
}
