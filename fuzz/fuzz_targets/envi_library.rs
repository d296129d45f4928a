//! An ENVI header and its spectral library.
#![no_main]

use orelab_fuzz::spectra::{attempt, simulated};
use orelab_fuzz::{Folder, Outcome, joined};

const FILES: [&str; 2] = ["a.hdr", "a.sli"];

orelab_fuzz::target!(seeds, |input| attempt(&FILES, input));

fn seeds() -> Outcome<Vec<Vec<u8>>> {
    let folder = Folder::empty();
    orelab_spectra::write_library(folder.path("a.sli"), &simulated()?)?;
    let scaled = b"ENVI\n; remark\nFile Type = ENVI Spectral Library\nsamples = 3\nlines = 1\n\
        bands = 1\ndata type = 2\nbyte order = 1\nreflectance scale factor = 10000\n\
        data ignore value = -1\nwavelength =\n{0.9, 1.0,\n 1.1}\nbbl = {1, 1.0, 0}\n";
    Ok(vec![folder.gather(&FILES)?, joined(&[scaled, &[19, 136, 255, 255, 0, 1]])])
}
