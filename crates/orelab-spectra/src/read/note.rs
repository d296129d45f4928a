use std::fmt;
use std::path::PathBuf;

use crate::Quantity;

/// Something that a reader did to one or more files, which their user should know.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Note {
    /// The files, in order.
    pub files: Vec<PathBuf>,
    /// What was done to each.
    pub repair: Repair,
}

/// What a [`Note`] reports.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Repair {
    /// Overlapping detectors were cut at these wavelengths, and repeated bands dropped.
    OverlapsMerged {
        /// The cuts, in nanometres.
        cuts: Vec<f64>,
        /// How many bands were dropped.
        dropped: usize,
    },
    /// This many cells of a table held a no-data marker, and are missing.
    NoData(usize),
    /// A table's band positions had no unit, and were small enough to be micrometres.
    TakenAsMicrometres,
    /// The caller gave a unit, but the file states that it holds this.
    UnitIgnored(Quantity),
    /// What the table reader reports.
    Table(String),
    /// A file in a folder holds no spectra.
    Skipped,
    /// A file in a folder could not be read, for this reason. Its spectrum is all missing.
    Unreadable(String),
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Repair::Unreadable(reason) = &self.repair {
            return write!(f, "{reason} (its row is left empty)");
        }
        let named: Vec<_> = self.files.iter().take(2).map(|file| file.to_string_lossy()).collect();
        f.write_str(&named.join(", "))?;
        if self.files.len() > named.len() {
            write!(f, " and {} more", self.files.len() - named.len())?;
        }
        match &self.repair {
            Repair::OverlapsMerged { cuts, dropped } if !(1..=4).contains(&cuts.len()) => {
                write!(f, ": dropped {dropped} band(s) whose wavelength repeats")
            }
            Repair::OverlapsMerged { cuts, dropped } => {
                let cuts: Vec<_> = cuts.iter().map(|cut| format!("{cut:.1}")).collect();
                let cuts = cuts.join(" and ");
                write!(f, ": merged overlapping detectors at {cuts} nm, dropping {dropped} band(s)")
            }
            Repair::NoData(cells) => write!(f, ": read {cells} no-data marker(s) as missing"),
            Repair::TakenAsMicrometres => f.write_str(": read the wavelengths as micrometres"),
            Repair::UnitIgnored(quantity) => {
                write!(f, ": --unit does not apply, as the file states its own ({quantity})")
            }
            Repair::Table(note) | Repair::Unreadable(note) => write!(f, ": {note}"),
            Repair::Skipped => f.write_str(": skipped, as not spectra"),
        }
    }
}
