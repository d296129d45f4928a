//! Tables of spectra: along rows, down columns, and a row per value.
#![no_main]

use orelab_fuzz::spectra::{attempt, lines, simulated};
use orelab_fuzz::{Folder, Outcome, texts};

orelab_fuzz::target!(seeds, |input| attempt(&["a.csv"], input));

fn seeds() -> Outcome<Vec<Vec<u8>>> {
    let long = |name| lines(|nm, percent| format!("{name},1.5,{nm},{percent}"));
    let mut seeds = texts(&[
        "Wavelength (um);a (%);FWHM;b\n".to_owned()
            + &lines(|nm, percent| format!("{};{percent};0.01;-999", nm / 1e3)),
        "wavelength,a,wavenumber,Absorbance\n".to_owned()
            + &lines(|nm, percent| format!("{nm},{percent},{},0.{percent}", 5.0 * nm)),
        format!("sample,depth,wavelength,reflectance %\n{}{}", long("a"), long("b")),
        "id,from_ft,to_ft,usable,quantity,X400,X410\n1,0,2,true,counts,5,6\n".to_owned(),
    ])?;
    let folder = Folder::empty();
    orelab_spectra::write_table(folder.path("a.csv"), &[simulated()?])?;
    seeds.push(folder.gather(&["a.csv"])?);
    Ok(seeds)
}
