//! The ECOSTRESS and ASTER libraries.
#![no_main]

use orelab_fuzz::spectra::{attempt, lines};
use orelab_fuzz::{Outcome, texts};

orelab_fuzz::target!(seeds, |input| attempt(&["a.txt"], input));

fn seeds() -> Outcome<Vec<Vec<u8>>> {
    let header = "Name: Ochre\nSample No.: X-1\nParticle Size: N/A\nOrigin: A hill,\nand its foot\n\
        X Units: Wavelength (micrometers)\nY Units:Reflectance (percent)\nNumber of X Values: 6\n\n";
    texts(&[header.to_owned() + &lines(|nm, percent| format!("{:.4}\t{percent:.4}", nm / 1e3))])
}
