//! Model files: one fitted model, with all that it needs to predict.
//!
//! | Bytes | Content |
//! |---|---|
//! | 0-7 | `ORELAB\r\n` |
//! | 8-11 | The format version, [`FORMAT_VERSION`] |
//! | 12-15 | The CRC-32 of the rest |
//! | 16- | The [`Model`], as [`orelab_core::encoding`] writes it |
//!
//! Both numbers are unsigned and little-endian.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use orelab_core::encoding;
use orelab_table::AtomicFile;
use serde::{Deserialize, Serialize};

use crate::calibration::CalibratedModel;
use crate::domaining::SavedDomains;
use crate::iron::IronModel;
use crate::tabular::TableModel;

/// The format that this release writes, and the newest that it reads.
pub const FORMAT_VERSION: u32 = 1;

/// The size past which a model is neither saved nor loaded: 8 GiB.
pub const MAX_BYTES: u64 = 8 << 30;

const SIGNATURE: &[u8; 8] = b"ORELAB\r\n";
const HEADER_BYTES: usize = 16;

/// Anything that a model file can hold.
///
/// ```
/// use orelab_core::Regressor;
/// use orelab_learn::RandomForest;
/// use orelab_table::Table;
/// use orelab_workflows::{model_file::Model, tabular::TableFit};
///
/// let table = Table::from_bytes("assays.csv", "depth,Fe\n1,60\n2,61\n3,62\n")?;
/// let fitted = TableFit::new(["Fe"]).regress(&table, &RandomForest::new())?;
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("fe.orelab");
/// Model::Table(fitted.model.into()).save(&path)?;
/// assert!(matches!(Model::load(&path)?, Model::Table(model) if model.targets() == ["Fe"]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Model {
    /// Any regressor or classifier, on named columns or wavelengths.
    Table(Box<TableModel>),
    /// Ore-body domains, for new samples and blocks.
    Domains(Box<SavedDomains>),
    /// Proportions of hematite and goethites, from spectra on any bands.
    Iron(Box<IronModel>),
    /// One assay, from spectra or pixels that cover its bands.
    Calibration(Box<CalibratedModel>),
}

/// A model file could not be saved or loaded.
#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", path.display())]
#[non_exhaustive]
pub struct Error {
    /// The file.
    pub path: PathBuf,
    /// What went wrong.
    pub problem: Problem,
}

/// What is wrong with a model file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Problem {
    /// It could not be read or written.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// It does not start as a model file does.
    #[error("this is not an orelab model file")]
    NotAModel,
    /// It was written in a format that this release does not know.
    #[error("its format is version {0}, and this orelab reads {FORMAT_VERSION}: upgrade orelab")]
    Version(u32),
    /// Its bytes are not those that were saved.
    #[error("the model is damaged or cut short: its checksum does not match")]
    Checksum,
    /// It is larger than [`MAX_BYTES`].
    #[error("the model takes {0} bytes, over the limit of {MAX_BYTES}")]
    TooLarge(u64),
    /// Its content is not a sound model, or is of a kind that this program has not registered.
    #[error(transparent)]
    Content(#[from] orelab_core::Error),
}

impl Model {
    /// Writes the file, whole or not at all.
    ///
    /// # Errors
    /// If it cannot be written, or would exceed [`MAX_BYTES`].
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let save = || {
            let mut file = AtomicFile::create(&path)?;
            self.write(&mut file)?;
            Ok(file.commit()?)
        };
        save().map_err(|problem| Error { path: path.as_ref().to_owned(), problem })
    }

    /// Reads a file, and checks that the model in it is sound.
    ///
    /// # Errors
    /// Any [`Problem`].
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let load = || {
            let file = File::open(&path)?;
            check_size(file.metadata()?.len())?;
            Self::read(file)
        };
        load().map_err(|problem| Error { path: path.as_ref().to_owned(), problem })
    }

    /// [`save`](Self::save), to any writer.
    ///
    /// # Errors
    /// As [`save`](Self::save).
    pub fn write(&self, mut writer: impl Write) -> Result<(), Problem> {
        let payload = encoding::to_bytes(self)?;
        check_size((HEADER_BYTES + payload.len()) as u64)?;
        let numbers = [FORMAT_VERSION, crc32fast::hash(&payload)].map(u32::to_le_bytes);
        writer.write_all(&[SIGNATURE, numbers.as_flattened()].concat())?;
        Ok(writer.write_all(&payload)?)
    }

    /// [`load`](Self::load), from any reader.
    ///
    /// # Errors
    /// Any [`Problem`].
    pub fn read(reader: impl Read) -> Result<Self, Problem> {
        let (mut reader, mut header, mut payload) = (reader.take(MAX_BYTES), vec![], vec![]);
        reader.by_ref().take(HEADER_BYTES as u64).read_to_end(&mut header)?;
        let numbers = header.strip_prefix(SIGNATURE).ok_or(Problem::NotAModel)?;
        let &[version, checksum] = numbers.as_chunks().0 else { return Err(Problem::Checksum) };
        if u32::from_le_bytes(version) != FORMAT_VERSION {
            return Err(Problem::Version(u32::from_le_bytes(version)));
        }
        reader.read_to_end(&mut payload)?;
        if crc32fast::hash(&payload) != u32::from_le_bytes(checksum) {
            return Err(Problem::Checksum);
        }
        let model: Self = encoding::from_bytes(&payload)?;
        model.validate()?;
        Ok(model)
    }

    fn validate(&self) -> orelab_core::Result<()> {
        match self {
            Self::Table(model) => model.validate(),
            Self::Domains(model) => model.validate(),
            Self::Iron(model) => model.validate(),
            Self::Calibration(model) => model.validate(),
        }
    }
}

fn check_size(bytes: u64) -> Result<(), Problem> {
    if bytes <= MAX_BYTES { Ok(()) } else { Err(Problem::TooLarge(bytes)) }
}
