//! An ENVI header, with its map information, and its cube.
#![no_main]

use orelab_fuzz::images::{attempt, written};
use orelab_fuzz::{Folder, Outcome, joined};

const FILES: [&str; 2] = ["a.hdr", "a.img"];

orelab_fuzz::target!(seeds, |input| attempt(&Folder::with(&FILES, input), FILES[0]));

fn seeds() -> Outcome<Vec<Vec<u8>>> {
    let calibrated = |interleave| {
        let header = format!(
            "ENVI\nsamples = 3\nlines = 2\nbands = 2\nheader offset = 2\ndata type = 12\n\
             interleave = {interleave}\ndata gain values = {{2, 3}}\ndata offset values = {{0, 1}}\n\
             band names = {{a (0.45 Micrometers), b (0.55 Micrometers)}}\n\
             map info = {{UTM, 1, 1, 5e5, 7e6, 30, 30, 50, South, WGS-84, units=Meters}}\n"
        );
        joined(&[header.as_bytes(), &[7; 26]])
    };
    Ok(vec![
        written(&FILES, [5e5, 30.0, 0.0, 7e6, 0.0, -30.0], Some(32750))?,
        written(&FILES, [0.0, 3.0, 4.0, 0.0, 4.0, -3.0], None)?,
        calibrated("bsq"),
        calibrated("bil"),
    ])
}
