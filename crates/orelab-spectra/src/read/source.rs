use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use crate::{Error, Result, Spectra};

/// A file or folder, and perhaps which of its spectra to take. Any path converts into one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    pub(super) path: PathBuf,
    pub(super) selector: Option<String>,
}

impl Source {
    /// All the spectra of a file or folder.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), selector: None }
    }

    /// Reads `FILE`, `FILE#NAME` or `FILE#FROM-TO`. A `#` in the name of an existing file is part
    /// of that name.
    pub fn parse(text: impl AsRef<OsStr>) -> Self {
        let whole = Self::new(text.as_ref());
        let Some(text) = text.as_ref().to_str().filter(|_| !whole.path.exists()) else {
            return whole;
        };
        (text.rmatch_indices('#').map(|(at, _)| (&text[..at], &text[at + 1..])))
            .find(|(path, _)| Path::new(path).exists())
            .map_or(whole, |(path, selector)| Self::new(path).select(selector))
    }

    /// Takes only the spectra of this name or, given `FROM-TO`, those at these depths, both ends
    /// included.
    pub fn select(self, selector: impl Into<String>) -> Self {
        Self { selector: Some(selector.into()), ..self }
    }

    /// The file or folder.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// For a workbook, a selector that names a sheet picks that sheet.
    pub(super) fn resolve_sheet(self) -> Self {
        let is_workbook = self.path.extension().is_some_and(|e| e.eq_ignore_ascii_case("xlsx"));
        let sheet = self.selector.as_ref().filter(|_| is_workbook);
        (sheet.map(|sheet| format!("{}#{sheet}", self.path.display())))
            .filter(|path| orelab_table::Table::read(path).is_ok())
            .map_or(self, Self::new)
    }

    /// The file itself, or each file of the folder and its subfolders in order of name.
    pub(super) fn files(&self) -> Result<Vec<PathBuf>> {
        if !self.path.is_dir() {
            return Ok(vec![self.path.clone()]);
        }
        let (mut files, mut folders) = (Vec::new(), vec![self.path.clone()]);
        while let Some(folder) = folders.pop() {
            let failed = |cause| Error::Io { path: folder.clone(), cause };
            for entry in folder.read_dir().map_err(failed)? {
                let entry = entry.map_err(failed)?;
                if entry.file_name().as_encoded_bytes().starts_with(b".") {
                    continue;
                }
                // Links to folders are not followed, as they can form a loop.
                let kind = entry.file_type().map_err(failed)?;
                if kind.is_dir() {
                    folders.push(entry.path());
                } else if kind.is_file() || entry.path().is_file() {
                    files.push(entry.path());
                }
            }
        }
        files.sort();
        Ok(files)
    }
}

impl<P: AsRef<Path>> From<P> for Source {
    fn from(path: P) -> Self {
        Self::new(path.as_ref())
    }
}

/// Applies the text after `#`, and remembers enough of what it saw to explain a miss.
#[derive(Debug)]
pub(super) struct Selection {
    selector: String,
    range: Option<(f64, f64)>,
    names_seen: Vec<String>,
    depths_seen: Option<(f64, f64)>,
}

impl Selection {
    const NAMES_SHOWN: usize = 5;

    pub fn new(selector: String) -> Self {
        let range = selector.match_indices('-').find_map(|(at, _)| {
            selector[..at].trim().parse().ok().zip(selector[at + 1..].trim().parse().ok())
        });
        Self { selector, range, names_seen: Vec::new(), depths_seen: None }
    }

    pub fn apply(&mut self, spectra: &Spectra) -> Spectra {
        let names = spectra.names();
        let room = Self::NAMES_SHOWN - self.names_seen.len();
        self.names_seen.extend(names.iter().take(room).map(|name| format!("{name:?}")));
        for &depth in spectra.depths().unwrap_or_default() {
            let (top, bottom) = self.depths_seen.unwrap_or((depth, depth));
            self.depths_seen = Some((top.min(depth), bottom.max(depth)));
        }
        match self.range.zip(spectra.depths()) {
            Some(((from, to), depths)) if !names.contains(&self.selector) => {
                spectra.filter(|row| (from..=to).contains(&depths[row]))
            }
            _ => spectra.filter(|row| names[row] == self.selector),
        }
    }

    pub fn into_miss(self, path: PathBuf) -> Error {
        let names = format!("its first names are {}", self.names_seen.join(", "));
        let available = match (self.range, self.depths_seen) {
            (Some(_), Some((top, bottom))) => format!("its depths run from {top} to {bottom}"),
            (Some(_), None) => format!("it has no depths, and {names}"),
            (None, _) => names,
        };
        Error::NoMatch { path, selector: self.selector, available }
    }
}
