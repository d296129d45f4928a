//! Makes a doc test of each Rust sample in the README and the manual.
//!
//! Samples that read files are marked `no_run`. Where `ORELAB_TEST_DATA` is set, they run too.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

const AMONG_FILES: &str = "```rust\n# let _files = orelab_tests::enter_stand_ins();";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=../README.md\ncargo::rerun-if-changed=../docs");
    println!("cargo::rerun-if-env-changed=ORELAB_TEST_DATA");
    // A packaged copy of this crate has no manual beside it.
    let manual = fs::read_dir("../docs").into_iter().flatten().flatten().map(|entry| entry.path());
    let is_page = |path: &PathBuf| path.is_file() && path.extension() == Some("md".as_ref());
    let mut modules = String::new();
    for page in manual.chain(["../README.md".into()]).filter(is_page) {
        let mut text = fs::read_to_string(&page)?;
        if env::var_os("ORELAB_TEST_DATA").is_some() {
            text = text.replace("```rust,no_run", AMONG_FILES);
        }
        let name = page.file_stem().unwrap_or_default().to_string_lossy().replace('-', "_");
        modules +=
            &format!("#[cfg(doctest)]\n#[doc = {text:?}]\nmod {} {{}}\n", name.to_lowercase());
    }
    let folder = env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?;
    fs::write(Path::new(&folder).join("manual.rs"), modules)
}
