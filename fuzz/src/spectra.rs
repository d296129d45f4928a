//! Spectra to start from, and the use made of those that are read.

use ndarray::Array2;
use orelab_spectra::{Column, Reader, Sensor, Source, Spectra};

use crate::{Folder, Outcome};

/// Three simulated spectra of six bands, with every kind of metadata.
pub fn simulated() -> Outcome<Spectra> {
    let values = Array2::from_shape_fn((3, 6), |(row, band)| (20 + 7 * row + band) as f64 / 100.0);
    Ok(Spectra::new((0..6).map(|band| f64::from(900 + 10 * band)).collect(), values)?
        .with_names(["a", "b c", "=1"])?
        .with_depths(vec![0.5, 1.5, 2.5])?
        .with_fwhm(vec![8.0; 6])?
        .with_column(Column::of_text("hole", vec!["DH 1".into(); 3]))?)
}

/// A line for each band, from its wavelength in nm and its reflectance in per cent.
pub fn lines(line: impl Fn(f64, f64) -> String) -> String {
    (0..6).map(|band| line(f64::from(900 + 10 * band), f64::from(20 + 3 * band)) + "\n").collect()
}

/// Reads the first of the input's files as the commands do, and resamples what it holds.
pub fn attempt(names: &[&str], input: &[u8]) -> Outcome {
    /// JCAMP-DX can pack millions of points in a line, and they are only slow.
    const MOST_BANDS: usize = 100_000;
    let folder = Folder::with(names, input);
    let (reader, source) = (Reader::new().merge_overlaps(true), Source::new(folder.path(names[0])));
    let collection = reader.logs(true).read([source])?;
    collection.notes.iter().for_each(|note| _ = note.to_string());
    for set in collection.sets.into_iter().filter(|set| set.wavelengths().len() < MOST_BANDS) {
        _ = set.to_string();
        set.filter(|row| row == 0).resample(&Sensor::gaussian(&[920.0], &[20.0])?)?;
        _ = set.into_reflectance();
    }
    Ok(())
}
