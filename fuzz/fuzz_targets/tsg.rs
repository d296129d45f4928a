//! A TSG header and its data.
#![no_main]

use orelab_fuzz::{Outcome, joined};

orelab_fuzz::target!(seeds, |input| orelab_fuzz::spectra::attempt(&["a.tsg", "a.bip"], input));

fn seeds() -> Outcome<Vec<Vec<u8>>> {
    let samples = (0..2).map(|n| format!("{n}:DH 7_{n}  T=1 D={n}.5 H=DH 7\n"));
    let header = format!(
        "[dimensions]\nsamples = 2\nbands = 3\n[structure]\ndatatype = float\ndataheader = 0\n\
         [band headers]\n0:Flags\n1:Final Mask;0;1;2;-1\n2:Mineral;0;1;2;0\n[sample headers]\n{}\
         [class 0]\n0:Hematite\n[wavelength specs]\n910.0 930.0 nm\n",
        samples.collect::<String>()
    );
    let values = [0.2, 0.3, f32::MIN, 0.4, 0.5, 0.6, 9.0, 1.0, 0.0, 9.0, 0.0, -1.0];
    Ok(vec![joined(&[header.as_bytes(), &values.map(f32::to_le_bytes).concat()])])
}
