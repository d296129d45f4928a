use crate::Window;

/// The result of preparing or measuring spectra.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What stops a whole batch. One bad spectrum gets NaN or a status instead. Bands count from 0.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A wavelength is not finite, or is not above the one before it.
    #[error(
        "band {band} is at {wavelength} nm, but wavelengths must be finite and increase: sort the \
         bands, and merge detectors that overlap"
    )]
    UnorderedBands {
        /// The first such band.
        band: usize,
        /// Its wavelength.
        wavelength: f64,
    },
    /// An array does not have one value per wavelength.
    #[error("there are {expected} wavelengths, but {found} bands in the {what}")]
    BandCount {
        /// The array at fault.
        what: &'static str,
        /// The number of wavelengths.
        expected: usize,
        /// The bands in that array.
        found: usize,
    },
    /// The instrument's bands stop well short of the window.
    #[error("the bands span {bands}, which does not cover {window}: choose a window inside them")]
    WindowNotCovered {
        /// The window asked for.
        window: Window,
        /// From the first band to the last.
        bands: Window,
    },
    /// The window holds too few bands for the fit.
    #[error("{window} holds {found} bands, but {needed} are needed: choose a wider window")]
    TooFewBands {
        /// The window asked for.
        window: Window,
        /// The least that would do.
        needed: usize,
        /// The bands inside it.
        found: usize,
    },
    /// A parameter is out of range, or a saved chain is damaged.
    #[error(transparent)]
    Core(#[from] orelab_core::Error),
}

impl Error {
    /// Whether the instrument is at fault: it does not reach the window, or has too few bands there.
    pub fn is_lack_of_bands(&self) -> bool {
        matches!(self, Self::WindowNotCovered { .. } | Self::TooFewBands { .. })
    }
}

impl From<Error> for orelab_core::Error {
    fn from(error: Error) -> Self {
        match error {
            Error::Core(error) => error,
            error => Self::other(error),
        }
    }
}
