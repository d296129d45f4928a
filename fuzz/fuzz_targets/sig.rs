//! Spectra Vista files.
#![no_main]

use orelab_fuzz::spectra::{attempt, lines};
use orelab_fuzz::{Outcome, texts};

orelab_fuzz::target!(seeds, |input| attempt(&["a.sig"], input));

fn seeds() -> Outcome<Vec<Vec<u8>>> {
    let start = "/*** Spectra Vista SIG Data ***/\nname= a.sig\nexternal data set1= 0\n\
        factors= 1, 1 [Overlap: Remove @ 920,1900, Matching Type: None]\ndata= \n";
    let detector = |shift: f64| lines(|nm, percent| format!("{} 99 5 {percent:.2}", nm + shift));
    texts(&[format!("{start}{}{}", detector(0.0), detector(35.0))])
}
