//! JCAMP-DX, plain and compressed.
#![no_main]

use orelab_fuzz::spectra::{attempt, lines};
use orelab_fuzz::{Outcome, texts};

orelab_fuzz::target!(seeds, |input| attempt(&["a.jdx"], input));

fn seeds() -> Outcome<Vec<Vec<u8>>> {
    let block = |units: &str, data: &str| {
        format!(
            "##TITLE=clay\n##XUNITS={units}\n##YUNITS=REFLECTANCE\n##YFACTOR=0.5 $$ halves\n\
             ##FIRSTX=900\n##LASTX=950\n##NPOINTS=6\n{data}##END=\n"
        )
    };
    let even = |data| block("NANOMETERS", &format!("##XYDATA=(X++(Y..Y))\n{data}"));
    let pairs = lines(|nm, percent| format!("{nm}, {percent};"));
    let pairs = block("1/CM", &format!("##XFACTOR=2\n##XYPOINTS=(XY..XY)\n{pairs}"));
    let (plain, compressed) = (even("900 10 1.4E+01 ?\n930+3-5+7\n"), even("900A0KT%\n930A4Tc\n"));
    texts(&[format!("##TITLE=all\n##BLOCKS=2\n{plain}{pairs}##END=\n"), compressed])
}
