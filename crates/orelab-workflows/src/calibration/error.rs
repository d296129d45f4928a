/// The result of calibrating, or of applying a calibration.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What stops a calibration. One bad spectrum in a batch gets an
/// [`EstimateStatus`](super::EstimateStatus) instead, and one hopeless target the verdict `none`.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The spectra lack some of the model's bands.
    #[error(
        "the model of {target} needs {missing}, which these {count} bands do not cover finely \
         enough: calibrate on the bands at hand, with --sensor or --drop"
    )]
    NotCovered {
        /// What the model estimates.
        target: String,
        /// The wavelengths, as ranges.
        missing: String,
        /// The number of bands offered.
        count: usize,
    },
    /// The model's verdict is `none`, so it estimates nothing.
    #[error("the verdict on {target} is none, so its model gives no estimates: {reason}")]
    NoModel {
        /// What was calibrated.
        target: String,
        /// Why it failed.
        reason: String,
    },
    /// Nothing is left of the training spectra.
    #[error("no band is left to calibrate on: {0}")]
    NoBands(&'static str),
    /// No spectrum has a row of assays.
    #[error("no spectrum is named in {file}: the spectra are {spectra}, and its rows are {rows}")]
    NoMatch {
        /// The table of assays.
        file: String,
        /// The first names of the spectra.
        spectra: String,
        /// The first names in the table.
        rows: String,
    },
    /// No row of the assays lies on a usable pixel.
    #[error(
        "no row of {file} is on bare ground; x and y must be in the image's own system: {rows}"
    )]
    OffImage {
        /// The table of assays.
        file: String,
        /// The first rows, each with the reason.
        rows: String,
    },
    /// An image could not be sampled.
    #[error(transparent)]
    Image(#[from] crate::mapping::Error),
    /// A column was asked for that the spectra do not carry.
    #[error("the spectra have no column {name:?}{advice}")]
    NoColumn {
        /// The name asked for.
        name: String,
        /// The columns that there are, or where else to look.
        advice: String,
    },
    /// The given folds divide a sample, or leave one out.
    #[error("the sample {sample:?} {problem}: give all its spectra one fold")]
    Fold {
        /// A name of the sample.
        sample: String,
        /// What is wrong.
        problem: &'static str,
    },
    /// A model could not be saved.
    #[error(transparent)]
    ModelFile(#[from] crate::model_file::Error),
    /// The report could not be drawn.
    #[error(transparent)]
    Report(#[from] orelab_report::Error),
    /// The spectra are not reflectance, or their bands are out of order.
    #[error(transparent)]
    Spectra(#[from] orelab_spectra::Error),
    /// A table could not be read or written.
    #[error(transparent)]
    Table(#[from] orelab_table::Error),
    /// A parameter or a size is out of range, or the work was cancelled.
    #[error(transparent)]
    Core(#[from] orelab_core::Error),
}
