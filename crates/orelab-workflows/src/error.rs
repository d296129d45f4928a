/// The result of a job on samples.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why domains, a comparison or a block model could not be made or written. The jobs on spectra
/// have errors of their own.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The samples or the parameters do not suit the method, or the work was cancelled.
    #[error(transparent)]
    Core(#[from] orelab_core::Error),
    /// A table could not be read, or a file written.
    #[error(transparent)]
    Table(#[from] orelab_table::Error),
    /// The report could not be drawn.
    #[error(transparent)]
    Report(#[from] orelab_report::Error),
    /// A model could not be saved.
    #[error(transparent)]
    ModelFile(#[from] crate::model_file::Error),
}
