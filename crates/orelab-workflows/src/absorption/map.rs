use std::path::Path;

use orelab_core::Monitor;
use orelab_features::Absorption;
use orelab_raster::{Image, Output};
use orelab_spectra::{OverlapMerge, could_be_fractions};

use super::{Detail, Error, metrics};
use crate::tally::Tally;

/// Maps the deepest feature of each pixel, with a band per metric, and counts the statuses.
///
/// The image is streamed, and only the window's bands are decoded. Overlapping detectors are merged
/// by [`OverlapMerge`]. What cannot be measured is no-data.
///
/// # Errors
/// If the image has no wavelengths or they do not suit the window, a file cannot be read or
/// written, or the monitor cancels.
pub fn map_features(
    image: &Image,
    absorption: Absorption,
    detail: Detail,
    output: &Path,
    monitor: Monitor<'_>,
) -> Result<Tally, Error> {
    let stored =
        image.wavelengths().ok_or_else(|| Error::NoWavelengths { path: image.path().into() })?;
    let ordered = OverlapMerge::of(&stored).bands;
    let wavelengths: Vec<f64> = ordered.iter().map(|&band| stored[band]).collect();
    // Tried on the whole axis first, so that an error describes the image.
    absorption.finder(&wavelengths)?;
    // A band beyond each end shows that the window is covered.
    let inside = absorption.window().bands(&wavelengths);
    let read = inside.start.saturating_sub(1)..wavelengths.len().min(inside.end + 1);

    let output = Output::new(output, detail.names().iter().copied());
    let tallies = image.select_bands(&ordered[read.clone()])?.map_tiles(
        &output,
        monitor,
        |tile, mut mapped| {
            if absorption.depends_on_scale() && !tile.values.outer_iter().all(could_be_fractions) {
                return Err(Error::NotQuotients { path: image.path().into() });
            }
            let features = absorption.measure(&wavelengths[read.clone()], &tile.values)?;
            for (mut pixel, feature) in mapped.outer_iter_mut().zip(&features) {
                pixel.iter_mut().zip(metrics(feature)).for_each(|(band, value)| *band = value);
            }
            Ok::<Tally, Error>(features.iter().map(|feature| feature.status.as_str()).collect())
        },
    )?;
    Ok(tallies.into_iter().sum())
}
