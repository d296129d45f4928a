//! Spectral Evolution files.
#![no_main]

use orelab_fuzz::spectra::{attempt, lines};
use orelab_fuzz::{Outcome, texts};

orelab_fuzz::target!(seeds, |input| attempt(&["a.sed"], input));

fn seeds() -> Outcome<Vec<Vec<u8>>> {
    let start = "Comment: rock\nVersion: 2.0\nChannels: 6\nData:\nWvl\t";
    let counts = lines(|nm, percent| format!("{nm:.1}\t400\t{percent}\t{percent:.3}"));
    let radiance = lines(|nm, percent| format!("{nm},0\t{percent},5\r"));
    texts(&[
        format!("{start}Norm. DN (Ref.)\tNorm. DN (Target)\tReflect. %\n{counts}"),
        format!("{start}Rad. (Target)\r\n{radiance}"),
    ])
}
