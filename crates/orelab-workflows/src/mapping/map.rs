//! Streaming an image through a model.

use std::path::{Path, PathBuf};

use ndarray::{Array2, ArrayViewMut2};
use orelab_core::{Monitor, Status};
use orelab_raster::{Output, Tile};
use orelab_table::AtomicFolder;
use serde::Serialize;

use super::pixel_model::PixelModel;
use super::report::{Overview, Pixel};
use super::{Cover, Error, Ground, Result};
use crate::calibration::EstimateStatus;
use crate::model_file::Model;
use crate::tally::Tally;

/// What a map holds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct MapSummary {
    /// The names of its bands. The first is the estimate.
    pub bands: Vec<String>,
    /// The pixels by [`Cover`] or, where they show ground, by the model's status.
    pub statuses: Tally,
    /// The covers that were not looked for in the spectra, for want of the bands.
    pub untested: Vec<Cover>,
}

impl MapSummary {
    /// Lines for the user: the covers that could not be masked, and whether most estimates are of
    /// pixels unlike the training data.
    pub fn notes(&self) -> Vec<String> {
        let names: Vec<_> = self.untested.iter().map(|cover| cover.as_str()).collect();
        let untested = (!names.is_empty()).then(|| {
            format!("Not masked, for want of the bands that show it: {}.", names.join(", "))
        });
        let unlike = self.statuses.count(EstimateStatus::UnlikeTraining.as_str())
            + self.statuses.count(Status::OutsideTrainingRange.as_str());
        let unlike = (unlike > self.statuses.count(Status::Ok.as_str())).then(|| {
            "Most estimates are of pixels unlike the training data, where the model's score does \
             not apply."
                .to_owned()
        });
        untested.into_iter().chain(unlike).collect()
    }
}

/// The picture and the report that are written beside a map: its name with `.png` and `.html` added.
pub fn companions_of(map: &Path) -> [PathBuf; 2] {
    ["png", "html"].map(|extension| map.with_added_extension(extension))
}

impl Ground {
    /// Writes a model's answer for each pixel of ground, as a georeferenced GeoTIFF or ENVI image,
    /// with its [companions](companions_of). Other pixels are no-data.
    ///
    /// Tiles are streamed on all threads. A pixel gets what the model gives for its spectrum alone,
    /// rounded to 32 bits. A model of named columns reads the bands of those names as they are, and
    /// only fill and a quality band mask it. If all that it learnt from lay from 0 to 1, the image's
    /// unit and scale count as they do for reflectance.
    ///
    /// # Errors
    /// If the image does not cover the model's bands or is not reflectance in its stated unit; if a
    /// file cannot be read or written; or if the monitor cancels. Nothing is then written.
    pub fn map(
        &self,
        model: &Model,
        output: impl AsRef<Path>,
        monitor: Monitor<'_>,
    ) -> Result<MapSummary> {
        let reader = match model {
            Model::Table(model) if model.wavelengths().is_none() => self.named(model)?,
            Model::Domains(_) => return Err(Error::Domains),
            _ => self.reflectance()?,
        };
        let (image, output) = (&reader.image, output.as_ref());
        let unsuited = |cause| Error::Model { path: image.path().into(), cause };
        let model = match model {
            Model::Table(model) => PixelModel::of_table(model, &reader.wavelengths),
            Model::Iron(model) => PixelModel::of_iron(model, &reader.wavelengths),
            Model::Calibration(model) => {
                PixelModel::of_calibration(model, &reader.wavelengths).map_err(unsuited)?
            }
            Model::Domains(_) => return Err(Error::Domains),
        };
        // Tried on no pixels, so that unsuitable bands are refused even if all is masked.
        (model.predict)(Array2::zeros((0, image.bands().len()))).map_err(unsuited)?;

        let mut overview = Overview::new(image);
        let map_tile = |tile: &Tile, mut mapped: ArrayViewMut2<'_, f64>| {
            let (covers, rows) = reader.read(tile);
            let mut statuses: Vec<_> = covers.iter().map(|cover| cover.as_str()).collect();
            if !rows.is_empty() {
                let (values, found) = (model.predict)(rows).map_err(unsuited)?;
                let ground = (0..covers.len()).filter(|&pixel| covers[pixel] == Cover::Ground);
                for ((pixel, answer), status) in ground.zip(values.outer_iter()).zip(found) {
                    mapped.row_mut(pixel).assign(&answer);
                    statuses[pixel] = status;
                }
            }
            let shown = tile.window.thinned(overview.step).map(|(cell, pixel)| {
                (cell, Pixel { estimate: mapped[[pixel, 0]], status: statuses[pixel] })
            });
            Ok::<(Vec<_>, Tally), Error>((shown.collect(), statuses.into_iter().collect()))
        };
        let target = Output::new(output, model.bands.iter().map(String::as_str));
        let (tiles, map) = image.stage_tiles(&target, monitor, map_tile)?;
        let (shown, tallies): (Vec<_>, Vec<_>) = tiles.into_iter().unzip();
        let statuses = tallies.into_iter().sum();
        reader.check_scale(&statuses)?;

        shown.into_iter().flatten().for_each(|(cell, pixel)| overview.pixels[cell] = pixel);
        let summary = MapSummary { bands: model.bands, statuses, untested: reader.untested() };
        let page = overview.page(image, &summary, &model.classes).to_html()?;
        let folder = AtomicFolder::create(output.with_file_name("."))?;
        let [picture, report] = companions_of(output.file_name().unwrap_or_default().as_ref());
        folder.write(picture, overview.png()?)?;
        folder.write(report, page)?;
        map.commit()?;
        folder.commit()?;
        Ok(summary)
    }
}
