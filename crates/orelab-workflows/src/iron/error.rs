use super::{IronStatus, Mineral};

/// The result of fitting or applying an iron model.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What stops an iron model. One bad spectrum in a batch gets an [`IronStatus`] instead.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A mineral has no spectrum.
    #[error("there is no usable {mineral} endmember: give at least one spectrum of each mineral")]
    NoEndmember {
        /// The mineral.
        mineral: Mineral,
    },
    /// An endmember's own metrics cannot be taken.
    #[error(
        "the {mineral} endmember {name:?} cannot be measured ({status}): it needs positive \
         reflectance over 740-1360 and 1550-1850 nm, and an absorption in the first"
    )]
    BadEndmember {
        /// The mineral that it stands for.
        mineral: Mineral,
        /// The spectrum's name.
        name: String,
        /// What is wrong with it.
        status: IronStatus,
    },
    /// One spectrum is given as two minerals.
    #[error("the spectrum {name:?} is the same as a {mineral} endmember: give it as one mineral")]
    SharedEndmember {
        /// The mineral that already has it.
        mineral: Mineral,
        /// Its name the second time.
        name: String,
    },
    /// The spectrum of another mineral does not cover the two windows.
    #[error(
        "the endmember {name:?} cannot be used ({status}): it needs positive reflectance over \
         740-1360 and 1550-1850 nm"
    )]
    BadOther {
        /// The spectrum's name.
        name: String,
        /// What is wrong with it.
        status: IronStatus,
    },
    /// A log's report could not be drawn.
    #[error(transparent)]
    Report(#[from] orelab_report::Error),
    /// The instrument does not reach, or does not resolve, one of the two windows.
    #[error(
        "iron oxides are measured over 740-1360 and 1550-1850 nm, with at least three bands in \
         each, but these spectra have {count} bands from {first} to {last} nm"
    )]
    Bands {
        /// The number of bands.
        count: usize,
        /// The first wavelength.
        first: f64,
        /// The last.
        last: f64,
    },
    /// The spectra are not reflectance, or cannot be resampled.
    #[error(transparent)]
    Spectra(#[from] orelab_spectra::Error),
    /// The wavelengths are out of order, or do not match the spectra.
    #[error(transparent)]
    Features(#[from] orelab_features::Error),
    /// The endmembers cannot be mixed as asked.
    #[error(transparent)]
    Mixing(#[from] orelab_mixing::Error),
    /// The table of proportions could not be written.
    #[error(transparent)]
    Table(#[from] orelab_table::Error),
    /// A parameter is out of range, the model is damaged, or fitting was cancelled.
    #[error(transparent)]
    Core(#[from] orelab_core::Error),
}
