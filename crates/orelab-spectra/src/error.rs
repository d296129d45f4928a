use std::path::PathBuf;

use crate::Quantity;

/// The result of reading, converting or resampling spectra.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why spectra could not be read, converted or resampled. Lines count from 1, and bands from 0.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The operating system refused to read or write a file.
    #[error("{}: {cause}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// The refusal.
        cause: std::io::Error,
    },
    /// A file or folder holds something other than spectra.
    #[error("{} holds no spectra: {reason}", path.display())]
    NotSpectra {
        /// The file or folder.
        path: PathBuf,
        /// What was looked for.
        reason: String,
    },
    /// A file breaks the rules of its format.
    #[error("{}{}: {reason}", path.display(), line.map_or(String::new(), |n| format!(", line {n}")))]
    Format {
        /// The file.
        path: PathBuf,
        /// The line, in a text file.
        line: Option<usize>,
        /// What is wrong.
        reason: String,
    },
    /// A file holds less than its header claims.
    #[error(
        "{} is cut short: it should hold {expected} {what}, but holds {found}. Copy or export it again",
        path.display()
    )]
    Truncated {
        /// The file.
        path: PathBuf,
        /// What was counted, such as `"bytes"`.
        what: &'static str,
        /// The count that the header gives.
        expected: u64,
        /// The count in the file.
        found: u64,
    },
    /// The job is past a stated limit, and was refused before allocating.
    #[error("{what} is {size}, over the limit of {limit}: {advice}")]
    TooLarge {
        /// What was counted.
        what: String,
        /// The count.
        size: u64,
        /// The most allowed.
        limit: u64,
        /// What to do instead.
        advice: &'static str,
    },
    /// A name or a depth range picks no spectrum.
    #[error("{} has no spectrum that matches #{selector}: {available}", path.display())]
    NoMatch {
        /// The file or folder.
        path: PathBuf,
        /// The text after `#`.
        selector: String,
        /// What there is to pick from.
        available: String,
    },
    /// Arrays that describe the same spectra differ in length.
    #[error("there are {found} {what}, but {expected} are needed")]
    Length {
        /// The array at fault.
        what: &'static str,
        /// The length that the other arrays imply.
        expected: usize,
        /// Its length.
        found: usize,
    },
    /// A wavelength or a band width is not a positive number.
    #[error("the {what} of band {band} is {value}, but must be a positive number of nanometres")]
    NotPositive {
        /// `"wavelength"` or `"width"`.
        what: &'static str,
        /// The band.
        band: usize,
        /// The value.
        value: f64,
    },
    /// The call needs wavelengths that rise from band to band.
    #[error(
        "band {band} is at {wavelength} nm, not above the {previous} nm before it: \
         merge the overlapping detectors first"
    )]
    UnorderedBands {
        /// The first band that does not rise.
        band: usize,
        /// Its wavelength.
        wavelength: f64,
        /// The wavelength before it.
        previous: f64,
    },
    /// One set of spectra is needed, but the input has several axes or quantities.
    #[error(
        "the spectra do not form one set: {first}, but {second}. \
         Bring them to the same bands first, as `orelab convert --grid` does"
    )]
    Mixed {
        /// The first set, described.
        first: String,
        /// The first that differs from it.
        second: String,
    },
    /// The unit is not stated, and the values are too large to be fractions.
    #[error(
        "{name} reaches {value}, which cannot be reflectance as a fraction, and its file states \
         no unit: give --unit percent, absorbance, counts or radiance, or the value that stands \
         for 100%, such as --unit 10000"
    )]
    UnitNeeded {
        /// The first such spectrum.
        name: String,
        /// Its largest value.
        value: f64,
    },
    /// Reflectance is needed, and the values are something else.
    #[error(
        "{name} is not reflectance (its quantity is {quantity}): measure or export it against a white reference"
    )]
    NotReflectance {
        /// The first spectrum.
        name: String,
        /// What the values are.
        quantity: Quantity,
    },
    /// An argument is outside its range.
    #[error("{name} is {value}, but must be {requirement}")]
    Parameter {
        /// The argument.
        name: &'static str,
        /// The value given.
        value: String,
        /// What is allowed.
        requirement: &'static str,
    },
    /// A table or an ENVI header could not be read or written. Downcast it for the details.
    #[error(transparent)]
    Other(Box<dyn std::error::Error + Send + Sync>),
}

impl Error {
    pub(crate) fn require_length(what: &'static str, expected: usize, found: usize) -> Result<()> {
        if found == expected { Ok(()) } else { Err(Self::Length { what, expected, found }) }
    }

    pub(crate) fn parameter(
        name: &'static str,
        value: impl ToString,
        requirement: &'static str,
    ) -> Self {
        Self::Parameter { name, value: value.to_string(), requirement }
    }
}
