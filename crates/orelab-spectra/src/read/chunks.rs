use std::collections::{HashSet, VecDeque};
use std::path::{Path, PathBuf};

use ndarray::Array2;
use rayon::prelude::*;

use super::source::Selection;
use super::{Collection, Note, Reader, Repair, Source};
use crate::formats::{self, Opened, Opener, Part};
use crate::{Column, Error, Quantity, Result, Spectra};

/// Files are opened side by side, until there are this many a thread or they are this large
/// together. A small batch reuses the memory of the last.
const BATCH_FILES: usize = 16;
const BATCH_BYTES: u64 = 32 << 20;
/// After this many files of one spectrum each, the rest of a folder is expected to be alike.
const LIKE_FILES: usize = 16;
/// Under a selector, a large file is sifted this many spectra at a time.
const SIFTED_ROWS: usize = 4096;

/// The sets of spectra in some sources, read as they are asked for. It ends at its first error.
///
/// [`Reader::chunks`] makes one.
pub struct Chunks {
    opener: Opener,
    rows: usize,
    sources: VecDeque<Source>,
    current: Option<Current>,
    /// A set that did not fit the chunk before it.
    held: Option<Spectra>,
    log: Log,
}

/// The source that is being read.
struct Current {
    path: PathBuf,
    is_folder: bool,
    selection: Option<Selection>,
    unopened: VecDeque<PathBuf>,
    opened: VecDeque<(PathBuf, Result<Opened>)>,
    parts: VecDeque<(PathBuf, Part)>,
    /// Damaged files that wait for a good one to lend them its axis.
    damaged: Vec<(PathBuf, Error)>,
    /// The axis and quantity of the last good file, with no rows.
    last_good: Option<Spectra>,
    taken: usize,
}

#[derive(Default)]
struct Log {
    files: Vec<PathBuf>,
    seen: HashSet<PathBuf>,
    notes: Vec<Note>,
    skipped: Vec<PathBuf>,
}

impl Chunks {
    pub(super) fn new(reader: Reader, sources: VecDeque<Source>, rows: usize) -> Self {
        let (opener, log) = (Opener::new(reader), Log::default());
        Self { opener, rows, sources, current: None, held: None, log }
    }

    /// Every file read so far, headers and wavelength files included.
    pub fn files(&self) -> &[PathBuf] {
        &self.log.files
    }

    /// What has been repaired or passed over so far.
    pub fn notes(&self) -> Vec<Note> {
        let unused = |file: &&PathBuf| !self.log.seen.contains(*file);
        let files: Vec<_> = self.log.skipped.iter().filter(unused).cloned().collect();
        let skipped = (!files.is_empty()).then_some(Note { files, repair: Repair::Skipped });
        self.log.notes.iter().cloned().chain(skipped).collect()
    }

    fn next_chunk(&mut self) -> Result<Option<Spectra>> {
        let Some(mut chunk) = self.next_set()? else { return Ok(None) };
        while chunk.len() < self.rows
            && let Some(set) = self.next_set()?
        {
            if !chunk.matches(&set) || chunk.len() + set.len() > self.rows {
                self.held = Some(set);
                break;
            }
            if let Some(current) = self.current.as_ref().filter(|_| chunk.len() == LIKE_FILES) {
                let files = set.len() + current.opened.len() + current.unopened.len();
                chunk.reserve(files.min(self.rows - chunk.len()));
            }
            chunk.append(set)?;
        }
        Ok(Some(chunk))
    }

    fn next_set(&mut self) -> Result<Option<Spectra>> {
        if self.held.is_some() {
            return Ok(self.held.take());
        }
        loop {
            if let Some(mut current) = self.current.take() {
                if let Some(set) = current.next_set(&self.opener, self.rows, &mut self.log)? {
                    self.current = Some(current);
                    return Ok(Some(set));
                }
                current.finish()?;
            }
            let Some(source) = self.sources.pop_front() else { return Ok(None) };
            self.current = Some(Current::new(source.resolve_sheet())?);
        }
    }
}

impl Iterator for Chunks {
    type Item = Result<Spectra>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_chunk().inspect_err(|_| self.sources.clear()).transpose()
    }
}

impl Current {
    fn new(source: Source) -> Result<Self> {
        Ok(Self {
            unopened: source.files()?.into(),
            is_folder: source.path.is_dir(),
            path: source.path,
            selection: source.selector.map(Selection::new),
            opened: VecDeque::new(),
            parts: VecDeque::new(),
            damaged: Vec::new(),
            last_good: None,
            taken: 0,
        })
    }

    /// The next set that is not empty.
    fn next_set(&mut self, opener: &Opener, rows: usize, log: &mut Log) -> Result<Option<Spectra>> {
        let rows = if self.selection.is_some() { rows.min(SIFTED_ROWS) } else { rows };
        while let Some(mut set) = self.next_unselected(opener, rows, log)? {
            if let Some(selection) = &mut self.selection {
                set = selection.apply(&set);
            }
            if !set.is_empty() {
                self.taken += set.len();
                return Ok(Some(set));
            }
        }
        Ok(None)
    }

    fn next_unselected(
        &mut self,
        opener: &Opener,
        rows: usize,
        log: &mut Log,
    ) -> Result<Option<Spectra>> {
        loop {
            if let Some(like) = self.last_good.as_ref().filter(|_| !self.damaged.is_empty()) {
                return placeholders(std::mem::take(&mut self.damaged), like, log).map(Some);
            }
            if let Some((path, part)) = self.parts.pop_front() {
                let (set, rest) = part.split_off(rows)?;
                let set = prepare(set, &opener.reader, &path, log);
                self.parts.extend(rest.map(|rest| (path.clone(), rest)));
                if !self.last_good.as_ref().is_some_and(|last| last.matches(&set)) {
                    self.last_good = Some(set.select(&[]));
                }
                if self.damaged.is_empty() {
                    return Ok(Some(set));
                }
                let mut rows = placeholders(std::mem::take(&mut self.damaged), &set, log)?;
                return rows.append(set).map(|()| Some(rows));
            }
            if self.opened.is_empty() {
                self.open_batch(opener);
            }
            let Some((path, opened)) = self.opened.pop_front() else { return Ok(None) };
            match opened {
                Ok(Opened { parts, companions, repairs }) => {
                    companions.iter().chain([&path]).for_each(|file| log.add_file(file));
                    repairs.into_iter().for_each(|repair| log.add_note(&path, repair));
                    self.parts.extend(parts.into_iter().map(|part| (path.clone(), part)));
                }
                Err(error) if !self.is_folder => return Err(error),
                Err(Error::NotSpectra { .. }) => log.skipped.push(path),
                Err(error) => self.damaged.push((path, error)),
            }
        }
    }

    fn open_batch(&mut self, opener: &Opener) {
        let (mut batch, mut bytes) = (Vec::new(), 0);
        while batch.len() < BATCH_FILES * rayon::current_num_threads()
            && bytes < BATCH_BYTES
            && let Some(path) = self.unopened.pop_front()
        {
            bytes += path.metadata().map_or(0, |metadata| metadata.len());
            batch.push(path);
        }
        let is_folder = self.is_folder;
        self.opened.par_extend(batch.into_par_iter().map(|path| {
            let opened = opener.open(&path, is_folder);
            (path, opened)
        }));
    }

    /// Explains a source that gave nothing.
    fn finish(mut self) -> Result<()> {
        if self.taken > 0 {
            return Ok(());
        }
        if !self.damaged.is_empty() {
            return Err(self.damaged.swap_remove(0).1);
        }
        Err(match self.selection {
            Some(selection) if self.last_good.is_some() => selection.into_miss(self.path),
            _ if self.is_folder => formats::not_spectra(&self.path, formats::SUPPORTED),
            _ => formats::not_spectra(&self.path, "it has a header and nothing else"),
        })
    }
}

/// The spectra of a table that is already in memory.
pub(super) fn of_table(reader: &Reader, table: &orelab_table::Table) -> Result<Collection> {
    let (path, mut log) = (Path::new(table.file()), Log::default());
    let (sets, repairs) = formats::interpret_table(table, path, reader)?;
    repairs.into_iter().for_each(|repair| log.add_note(path, repair));
    let sets = sets.into_iter().filter(|set| !set.is_empty());
    let sets = sets.map(|set| prepare(set, reader, path, &mut log)).collect();
    Ok(Collection { sets, files: Vec::new(), notes: log.notes })
}

/// Applies the reader's unit and its rule for overlaps.
fn prepare(mut set: Spectra, reader: &Reader, path: &Path, log: &mut Log) -> Spectra {
    if let Some(unit) = reader.unit {
        if ![Quantity::Unstated, unit.quantity_and_divisor().0].contains(&set.quantity) {
            log.add_note(path, Repair::UnitIgnored(set.quantity));
        }
        set = set.with_unit(unit);
    }
    if reader.logs {
        set = super::logs::place_in_holes(set, path);
    }
    let bands = set.wavelengths.len();
    if reader.merge_overlaps
        && let Some(merge) = set.merge_overlaps()
    {
        let dropped = bands - merge.bands.len();
        log.add_note(path, Repair::OverlapsMerged { cuts: merge.cuts, dropped });
    }
    set
}

/// A row of missing values for each damaged file, so that it shows in every output.
fn placeholders(damaged: Vec<(PathBuf, Error)>, like: &Spectra, log: &mut Log) -> Result<Spectra> {
    let (mut names, mut reasons) = (Vec::new(), Vec::new());
    for (path, error) in damaged {
        log.add_file(&path);
        log.add_note(&path, Repair::Unreadable(error.to_string()));
        names.push(formats::name_of(&path));
        reasons.push(error.to_string());
    }
    let values = Array2::from_elem((names.len(), like.wavelengths.len()), f64::NAN);
    let rows = Spectra::named(like.wavelengths.clone(), values, names)?;
    Spectra { fwhm: like.fwhm.clone(), splices: like.splices.clone(), ..rows }
        .with_quantity(like.quantity)
        .with_column(Column::of_text("read_error", reasons))
}

impl Log {
    fn add_file(&mut self, path: &Path) {
        if self.seen.insert(path.to_owned()) {
            self.files.push(path.to_owned());
        }
    }

    fn add_note(&mut self, path: &Path, repair: Repair) {
        match self.notes.iter_mut().find(|note| note.repair == repair) {
            Some(note) if note.files.last().is_some_and(|last| last == path) => {}
            Some(note) => note.files.push(path.to_owned()),
            None => self.notes.push(Note { files: vec![path.to_owned()], repair }),
        }
    }
}
