//! What the fuzz targets share: their seeds, their files, and the use made of what they read.

pub mod images;
pub mod spectra;

use std::path::{Path, PathBuf};

pub use libfuzzer_sys::fuzz_target;

/// Whether an input was accepted. Only a panic, a hang or a flood of memory is a finding.
pub type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// Stands between the files of an input that is several.
const BOUNDARY: &[u8] = b"\n--next file--\n";

/// Declares a target from a function that makes its seeds and one that tries an input.
#[macro_export]
macro_rules! target {
    ($seeds:expr, $attempt:expr) => {
        $crate::fuzz_target!(
            init: $crate::start(env!("CARGO_BIN_NAME"), $seeds, $attempt),
            |input: &[u8]| {
                let attempt: fn(&[u8]) -> $crate::Outcome = $attempt;
                // A message is built from the input too.
                std::hint::black_box(attempt(input).map_err(|error| error.to_string())).ok();
            }
        );
    };
}

/// Keeps all work on this thread, and gives an empty corpus its seeds, which must be sound.
pub fn start(target: &str, seeds: fn() -> Outcome<Vec<Vec<u8>>>, attempt: fn(&[u8]) -> Outcome) {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(target);
    std::fs::create_dir_all(&corpus).unwrap();
    if corpus.read_dir().unwrap().next().is_some() {
        return;
    }
    let seeds = seeds().unwrap();
    for (index, seed) in seeds.iter().enumerate() {
        attempt(seed).unwrap_or_else(|error| panic!("seed {index} is refused: {error}"));
    }
    for (index, seed) in seeds.iter().enumerate() {
        std::fs::write(corpus.join(format!("seed-{index}")), seed).unwrap();
    }
}

/// Seeds that are texts.
pub fn texts(seeds: &[impl AsRef<str>]) -> Outcome<Vec<Vec<u8>>> {
    Ok(seeds.iter().map(|seed| seed.as_ref().into()).collect())
}

/// Several files as one input.
pub fn joined(files: &[&[u8]]) -> Vec<u8> {
    files.join(BOUNDARY)
}

/// The files of an input.
pub fn parts(input: &[u8]) -> impl Iterator<Item = &[u8]> {
    let ends = memchr::memmem::find_iter(input, BOUNDARY).chain([input.len()]);
    ends.scan(0, |start, end| Some(&input[std::mem::replace(start, end + BOUNDARY.len())..end]))
}

/// A temporary folder.
pub struct Folder(tempfile::TempDir);

impl Folder {
    /// Holds the files of `input` under `names`. An empty one is left out.
    pub fn with(names: &[&str], input: &[u8]) -> Self {
        let folder = Self::empty();
        for (name, content) in names.iter().zip(parts(input)).filter(|file| !file.1.is_empty()) {
            let path = folder.path(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, content).unwrap();
        }
        folder
    }

    pub fn empty() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// The files of these names as one input.
    pub fn gather(&self, names: &[&str]) -> Outcome<Vec<u8>> {
        let files = names.iter().map(|name| std::fs::read(self.path(name)));
        Ok(files.collect::<Result<Vec<_>, _>>()?.join(BOUNDARY))
    }
}

/// Reads a table's columns in each of the ways that a command does.
pub fn use_table(table: &orelab_table::Table) {
    use orelab_table::{AssayRules, ColumnNames, Role};
    for role in Role::ALL {
        _ = ColumnNames::default().require(table, role).map(|column| column.numbers());
    }
    _ = table.column("Cuu");
    for column in table.columns().take(12) {
        _ = (column.labels(), column.optional_numbers(), column.assays(&AssayRules::default()));
        let respelled = column.respelled();
        (0..table.row_count()).for_each(|row| _ = (respelled(row), table.line(row)));
    }
}
