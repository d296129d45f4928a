//! An image, read as the reflectance of bare ground.

use ndarray::{Array2, aview1};
use orelab_raster::{Image, Scale, Tile};
use orelab_spectra::{OverlapMerge, Quantity, Sensor, Unit, could_be_fractions};

use super::cover::CoverTests;
use super::{Cover, Error, Masking, Result};
use crate::tabular::TableModel;
use crate::tally::Tally;

/// The shares of an image's pixels past which the fault lies in its scale, not in the pixels.
const MOST_TOO_BRIGHT: f64 = 0.05;
const MOST_TOO_DARK: f64 = 0.95;

/// An image, and how to read it as the reflectance of bare ground.
///
/// Bad bands are left out, and overlapping detectors merged by [`OverlapMerge`].
#[derive(Clone, Debug)]
#[must_use]
pub struct Ground {
    image: Image,
    unit: Option<Unit>,
    sensor: Option<Sensor>,
    masking: Masking,
}

impl Ground {
    /// With the default [`Masking`]. Values of no stated scale are taken as fractions, and refused
    /// if they cannot be.
    pub fn new(image: Image) -> Self {
        Self { image, unit: None, sensor: None, masking: Masking::new() }
    }

    /// The unit of an image that states no reflectance scale of its own.
    pub fn unit(self, unit: impl Into<Option<Unit>>) -> Self {
        Self { unit: unit.into(), ..self }
    }

    /// The bands, in order, of an image that gives no wavelengths of its own.
    pub fn sensor(self, sensor: impl Into<Option<Sensor>>) -> Self {
        Self { sensor: sensor.into(), ..self }
    }

    /// Which pixels are masked.
    pub fn masking(self, masking: Masking) -> Self {
        Self { masking, ..self }
    }

    /// The image.
    pub fn image(&self) -> &Image {
        &self.image
    }

    /// The good bands in ascending order, to calibrate on.
    ///
    /// They are a Landsat scene's published bands; otherwise Gaussians of the file's widths, or
    /// points where it gives none.
    ///
    /// # Errors
    /// If the image has no wavelengths, or no good band.
    pub fn bands(&self) -> Result<Sensor> {
        Ok(self.good_bands()?.1)
    }

    fn good_bands(&self) -> Result<(Vec<usize>, Sensor)> {
        let (image, path) = (&self.image, self.image.path().to_owned());
        let published = image.sensor().filter(|name| name.starts_with("landsat"));
        let published = published.and_then(|name| name.parse::<Sensor>().ok());
        let found = image.bands().len();
        let all = match (image.wavelengths(), image.fwhm(), &self.sensor) {
            (Some(_), ..) if let Some(same) = published.filter(|s| s.bands.len() == found) => same,
            (Some(centres), Some(widths), _) if widths.iter().all(|&width| width > 0.0) => {
                Sensor::gaussian(&centres, &widths)?
            }
            (Some(centres), ..) => Sensor::points(&centres),
            (None, _, Some(named)) if named.bands.len() == found => named.clone(),
            (None, _, Some(named)) => {
                return Err(Error::OtherSensor { path, found, expected: named.bands.len() });
            }
            (None, _, None) => return Err(Error::NoWavelengths { path }),
        };
        let good: Vec<usize> = (0..found).filter(|&band| image.bands()[band].good).collect();
        let centres: Vec<f64> = good.iter().map(|&band| all.bands[band].centre).collect();
        let kept: Vec<usize> =
            OverlapMerge::of(&centres).bands.iter().map(|&at| good[at]).collect();
        let bands = kept.iter().map(|&band| all.bands[band].clone()).collect();
        Ok((kept, Sensor { bands }))
    }

    /// The value that stands for 100%.
    fn white(&self) -> Result<f64> {
        let unit = self.unit.filter(|_| self.image.scale() != Scale::Reflectance);
        match unit.unwrap_or(Unit::Fraction).quantity_and_divisor() {
            (Quantity::Reflectance, white) => Ok(white),
            _ => Err(Error::NotReflectance),
        }
    }

    /// Reads the good bands as fractions.
    pub(super) fn reflectance(&self) -> Result<Reader<'_>> {
        let (kept, sensor) = self.good_bands()?;
        let wavelengths = sensor.centres();
        Ok(Reader {
            image: self.image.select_bands(&kept)?,
            tests: CoverTests::new(&self.masking, &wavelengths)?,
            white: Some(self.white()?),
            wavelengths,
        })
    }

    /// Reads the bands that a model names. They need not be reflectance, so they have a scale only
    /// if it learnt from fractions.
    pub(super) fn named(&self, model: &TableModel) -> Result<Reader<'_>> {
        let bands = self.image.bands();
        let find = |name: &String| {
            bands.iter().position(|band| band.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
                let first: Vec<_> = bands.iter().take(12).map(|band| band.name.as_str()).collect();
                let bands = first.join(", ") + if bands.len() > first.len() { " ..." } else { "" };
                Error::NoBand { path: self.image.path().into(), name: name.clone(), bands }
            })
        };
        let kept = model.features().iter().map(find).collect::<Result<Vec<_>>>()?;
        let are_fractions = model.ranges().iter().flatten().all(|end| (0.0..=1.0).contains(end));
        Ok(Reader {
            image: self.image.select_bands(&kept)?,
            tests: CoverTests::new(&self.masking, &[])?,
            white: are_fractions.then(|| self.white()).transpose()?,
            wavelengths: Vec::new(),
        })
    }
}

/// Turns tiles into a model's rows.
pub(super) struct Reader<'a> {
    pub image: Image,
    /// None if the bands are read by name.
    pub wavelengths: Vec<f64>,
    tests: CoverTests<'a>,
    /// The value that stands for 100%, if the bands are to be fractions.
    white: Option<f64>,
}

impl Reader<'_> {
    /// Each pixel's cover, and a row for each that is ground.
    pub fn read(&self, tile: &Tile) -> (Vec<Cover>, Array2<f64>) {
        let width = tile.values.ncols();
        let values = tile.values.as_slice().expect("a tile is in standard layout");
        let mut rows = Vec::with_capacity(values.len());
        let read_pixel = |(index, pixel): (usize, &[f64])| {
            let (start, quality) = (rows.len(), tile.quality.as_ref().map(|all| all[index]));
            rows.extend_from_slice(pixel);
            let row = &mut rows[start..];
            if let Some(white) = self.white.filter(|&white| white != 1.0) {
                row.iter_mut().for_each(|value| *value /= white);
            }
            let cover = if !self.wavelengths.is_empty() {
                self.tests.cover_of(row, quality)
            } else if row.iter().all(|value| value.is_nan()) {
                Cover::Fill
            } else if self.white.is_some() && !could_be_fractions(aview1(row)) {
                self.tests.marked(quality).unwrap_or(Cover::TooBright)
            } else {
                self.tests.marked(quality).unwrap_or(Cover::Ground)
            };
            if cover != Cover::Ground {
                rows.truncate(start);
            }
            cover
        };
        let covers = values.chunks_exact(width).enumerate().map(read_pixel).collect();
        (covers, Array2::from_shape_vec((rows.len() / width, width), rows).expect("whole rows"))
    }

    /// The covers that are to be masked, but that these bands cannot show.
    pub fn untested(&self) -> Vec<Cover> {
        if self.wavelengths.is_empty() { Vec::new() } else { self.tests.untested() }
    }

    /// Refuses an image on another scale, in which even the pixels that look right are wrong.
    pub fn check_scale(&self, statuses: &Tally) -> Result<()> {
        let count_of = |cover: Cover| statuses.count(cover.as_str());
        let pixels = statuses.total() - count_of(Cover::Fill);
        let limits = [
            (Cover::TooBright, MOST_TOO_BRIGHT, "bright"),
            (Cover::TooDark, MOST_TOO_DARK, "dark"),
        ];
        for (cover, most, excess) in limits {
            let count = count_of(cover);
            if count as f64 > most * pixels as f64 {
                let advice = match self.image.scale() {
                    Scale::Reflectance => "the scale that the file states must be wrong",
                    _ => {
                        "state its true unit (--unit percent, or --unit 10000 for scaled integers)"
                    }
                };
                let path = self.image.path().into();
                return Err(Error::Scale { path, count, pixels, excess, advice });
            }
        }
        Ok(())
    }
}
