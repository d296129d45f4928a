use orelab_spectra::Quantity;

/// The result of fitting on a table, or of predicting from one.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a table could not be fitted or predicted.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A column is missing, or a cell is not a number.
    #[error(transparent)]
    Table(#[from] orelab_table::Error),
    /// The spectra cannot be brought to the model's unit or bands.
    #[error(transparent)]
    Spectra(#[from] orelab_spectra::Error),
    /// The estimator failed.
    #[error(transparent)]
    Core(#[from] orelab_core::Error),
    /// A name, key or value of a [`Recipe`](super::Recipe) is not one that is known.
    #[error("{0}")]
    Recipe(String),
    /// The chosen columns cannot be learnt from.
    #[error("{file}: {problem}")]
    Columns {
        /// The table.
        file: String,
        /// What is wrong, and what to do.
        problem: String,
    },
    /// Spectra were given to a model of other columns.
    #[error("this model reads named columns, not spectra")]
    NotSpectral,
    /// The spectra do not reach all of the model's bands, or are too coarse for them.
    #[error(
        "the spectra lack {count} of the model's bands, or are too coarse there; the first is at \
         {first_nm} nm"
    )]
    NotCovered {
        /// The bands that they lack.
        count: usize,
        /// The first of them.
        first_nm: f64,
    },
    /// The spectra measure something other than the training spectra did.
    #[error("the model was fitted on {fitted}, but these spectra are {given}")]
    OtherQuantity {
        /// What the training spectra were.
        fitted: Quantity,
        /// What these are.
        given: Quantity,
    },
    /// One of the training spectra and these could be fractions, and the other could not.
    #[error(
        "these spectra are on another scale than the model's: give `fit` and `predict` a --unit"
    )]
    OtherScale,
}
