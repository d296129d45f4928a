//! The USGS library: version 6, and version 7 with its files of wavelengths and widths.
#![no_main]

use orelab_fuzz::spectra::{attempt, lines};
use orelab_fuzz::{Outcome, joined};

const FILES: [&str; 3] = [
    "minerals/splib07a_Clay_BECKb_AREF.txt",
    "splib07a_Wavelengths_BECK.txt",
    "splib07a_Bandpass_BECK.txt",
];

orelab_fuzz::target!(seeds, |input| attempt(&FILES, input));

fn seeds() -> Outcome<Vec<Vec<u8>>> {
    let record = |title: &str, value: fn(f64, f64) -> f64| {
        let values = lines(|nm, percent| format!(" {:e}", value(nm, percent)));
        format!(" splib07a Record=1: {title}\n{values}")
    };
    let seventh = joined(&[
        record("Clay BECKb AREF", |_, percent| percent / 100.0).as_bytes(),
        record("Wavelengths BECK", |nm, _| nm / 1e3).as_bytes(),
        record("Bandpass (FWHM)", |_, _| 0.01).as_bytes(),
    ]);
    let sixth = format!(
        "USGS Digital Spectral Library splib06a\n------\nClay  AREF\ncopy\n{}\
         -1.23e34***************0\n",
        lines(|nm, percent| format!("{} 0.{percent} 0", nm / 1e3))
    );
    Ok(vec![sixth.into(), seventh])
}
