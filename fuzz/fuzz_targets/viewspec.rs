//! ViewSpec's text exports.
#![no_main]

use orelab_fuzz::spectra::{attempt, lines};
use orelab_fuzz::{Outcome, texts};

orelab_fuzz::target!(seeds, |input| attempt(&["a.txt"], input));

fn seeds() -> Outcome<Vec<Vec<u8>>> {
    let header = "Text conversion of header file a\nxmin = 900 xmax= 950\n\
        Join between VNIR and SWIR1 was 920 nm\nData is compared to a white reference\n\n";
    let rows = lines(|nm, percent| format!("{nm}\t0.{percent} \t0.5"));
    let unreferenced = header.replace("is compared", "is not compared");
    texts(&[format!("{header}{unreferenced}Wavelength\ta.asd\tb.asd\n{rows}")])
}
